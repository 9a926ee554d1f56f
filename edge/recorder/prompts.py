"""Lists of words to record."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from edge.annotations.spreadsheet import read_table
from edge.errors import PhonotomeError
from edge.recorder.project import Project
from edge.recorder.takes import LONGEST_TEXT

MOST_PROMPTS = 20_000

Words = list[tuple[str, str, str]]
"""The gloss, form and note of each prompt."""

_ALIASES = {
    "gloss": ("prompt", "meaning", "english", "concept", "translation", "word"),
    "form": ("ipa", "phonetic", "transcription", "pronunciation"),
    "note": ("reason", "notes", "comment"),
}


class Prompt(NamedTuple):
    id: int
    gloss: str
    form: str
    """What is expected, which is not yet what was said."""
    note: str
    takes: int


def read_prompts(path: Path) -> Words:
    words: Words = []
    for line, cells in read_table(path, ["gloss"], ["form", "note"], aliases=_ALIASES):
        if len(words) == MOST_PROMPTS or max(map(len, cells.values())) > LONGEST_TEXT:
            limits = f"{MOST_PROMPTS:,} prompts, of {LONGEST_TEXT:,} characters a cell"
            raise PhonotomeError(f"{path}, line {line}: a list may have at most {limits}")
        if cells["gloss"] or cells["form"]:
            words.append((cells["gloss"] or cells["form"], cells["form"], cells["note"]))
    if not words:
        raise PhonotomeError(f"{path}: the list has no prompts")
    return words


def store_prompts(project: Project, name: str, words: Sequence[Sequence[str]]) -> None:
    """Replace the list of this name; with no words, remove it. A gloss that stays keeps its id, and so its takes."""
    db = project.db
    with db.change():
        ids: dict[str, list[int | None]] = {}
        for id_, gloss in db.run("SELECT id, gloss FROM prompts WHERE list = ? ORDER BY place DESC", name):
            ids.setdefault(gloss, []).append(id_)
        db.run("DELETE FROM prompts WHERE list = ?", name)
        rows = [((ids.get(word[0]) or [None]).pop(), name, place, *word) for place, word in enumerate(words)]
        db.run_each("INSERT INTO prompts VALUES (?, ?, ?, ?, ?, ?)", rows)


def prompt_lists(project: Project) -> dict[str, int]:
    """The length of each list."""
    return project.db.mapping("SELECT list, count(*) FROM prompts GROUP BY list")


def prompts_of(project: Project, name: str) -> list[Prompt]:
    counts = project.db.mapping("SELECT prompt, count(*) FROM takes GROUP BY prompt")
    rows = project.db.run("SELECT id, gloss, form, note FROM prompts WHERE list = ? ORDER BY place", name)
    return [Prompt(id_, gloss, form, note, counts.get(id_, 0)) for id_, gloss, form, note in rows]
