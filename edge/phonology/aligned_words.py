"""Words, with their times and sound, from TextGrids."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path

from edge.annotations.textgrid_reading import SILENCES, pick_tier, read_textgrid
from edge.audio.files import SUFFIXES
from edge.errors import PhonotomeError
from edge.phonology.word import Word

PAUSE_S = 0.15

_GLOSS_TIERS = ("gloss", "glosses", "words", "word")

_Intervals = Sequence[tuple[float, float, str]]


def read_aligned_words(path: Path, tier: str | None = None) -> list[Word]:
    """The words of a TextGrid or a folder of them: cut by the gloss or word tier if there is one, else at pauses."""
    found = sorted(path.rglob("*") if path.is_dir() else path.parent.iterdir() if path.exists() else [])
    files = [file for file in found if not file.name.startswith("._")]
    # Of `a.mp3` and `a.wav`, the later in this order stays, and a WAV is the likelier original.
    sounds = {file.with_suffix(""): file for file in files if file.suffix.lower() in SUFFIXES}
    grids = [file for file in files if file.suffix.lower() == ".textgrid"] if path.is_dir() else [path]
    if not grids:
        raise PhonotomeError(f"{path}: the folder holds no TextGrids")
    words = []
    for grid in grids:
        tiers = {name.casefold(): intervals for name, intervals in read_textgrid(grid).items()}
        labelled = pick_tier(grid, tiers, tier)
        phones = [interval for interval in labelled if interval.label not in SILENCES]
        glosses: _Intervals = next((tiers[name] for name in _GLOSS_TIERS if tiers.get(name)), [])
        for gloss, run in word_runs(phones, glosses):
            start_s, end_s = run[0][0], run[-1][1]
            origin = f"{grid.relative_to(path) if path.is_dir() else grid.name} at {start_s:.2f} s"
            form = " ".join(label for _, _, label in run)
            sound = sounds.get(grid.with_suffix(""))
            words.append(Word(gloss, form, sound, start_s, end_s, origin, spaced=True))
    return words


def word_runs(phones: _Intervals, glosses: _Intervals) -> Iterator[tuple[str, _Intervals]]:
    ends = [end_s for _, end_s, _ in glosses]
    run: list[tuple[float, float, str]] = []
    current = None
    for phone in phones:
        middle_s = (phone[0] + phone[1]) / 2
        index = bisect_left(ends, middle_s)
        owner = index if index < len(glosses) and glosses[index][0] <= middle_s else None
        if run and (owner != current or (owner is None and phone[0] - run[-1][1] >= PAUSE_S)):
            yield ("" if current is None else glosses[current][2]), run
            run = []
        current = owner
        run.append(phone)
    if run:
        yield ("" if current is None else glosses[current][2]), run
