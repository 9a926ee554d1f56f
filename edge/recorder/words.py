"""The words and phones that a person typed or confirmed, and what they teach of the language."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from edge.analysis.language import Language
from edge.dsp.gateway import Floats
from edge.phonology import ipa
from edge.phonology.aligned_words import word_runs
from edge.phonology.word import Word
from edge.recorder.marks import Mark, Stretch, marks_by_take, painted
from edge.recorder.project import Project
from edge.recorder.stored import findings_of, recipe_of
from edge.recorder.takes import Take, list_takes, path_of

MOST_CORRECTIONS = 5000
SLIVER_S = 0.02  # A guess so short is only what a moved boundary left over.

_WORD_TIERS = ("gloss", "words")
_UNKNOWN = "\0"


def words_in(project: Project, take: Take, tiers: Mapping[str, Sequence[Stretch]]) -> Iterator[Word]:
    """The take's typed form, or else its phones, cut at a tier of glosses or at pauses."""
    path, origin = path_of(project, take), f"take {take.number}"
    if take.form:
        yield Word(take.gloss, take.form, path, origin=origin)
        return
    phones = [s[:3] for s in tiers.get("phones", ()) if s.by_person or s.end_s - s.start_s >= SLIVER_S]
    glosses = next(([s[:3] for s in tiers[name]] for name in _WORD_TIERS if tiers.get(name)), [])
    for gloss, run in word_runs(phones, glosses):
        form, start_s = " ".join(label for _, _, label in run), run[0][0]
        yield Word(gloss or take.gloss, form, path, start_s, run[-1][1], f"{origin} at {start_s:.2f} s", spaced=True)


def confirmed_words(project: Project) -> list[Word]:
    """A word with one phone that is only the machine's guess is left out."""
    marks, words = marks_by_take(project), list[Word]()
    for take in list_takes(project, "form != '' OR takes.id IN (SELECT take FROM marks WHERE tier = 'phones')"):
        own = marks.get(take.id, [])
        tiers = {name: painted([], _on(name, own)) for name in _WORD_TIERS}
        parts = () if take.form else findings_of(project, take.id)
        guesses = [(a, b, _UNKNOWN) for found in parts for a, b in found.segments[["start_s", "end_s"]].tolist()]
        tiers["phones"] = painted(guesses, _on("phones", own))
        words += [word for word in words_in(project, take, tiers) if _UNKNOWN not in word.form]
    return words


def _on(tier: str, marks: Sequence[Mark]) -> list[Mark]:
    return [mark for mark in marks if mark.tier == tier]


def adapted(language: Language, project: Project) -> Language:
    """The language, with the project's confirmed words counted in, and adapted to how its corrected phones sound."""
    words = []
    for word in confirmed_words(project):
        with suppress(ipa.UnknownSymbolError):  # `phonemes` names it
            spaced = bool(word.spaced or ipa.looks_spaced(word.form))
            for form in ipa.variants(word.form):
                words += [[segment.phone for segment in part] for part in ipa.parse_form(form, spaced=spaced)]
    own = Language.of_words(words, spoken=True)
    if sum(own.counts.values()) > sum(language.counts.values()) and language.level != "phone inventory":
        language = own
    elif own.counts:
        language = replace(language, counts={**own.counts, **language.counts})
    tokens = list(_corrections(project))[-MOST_CORRECTIONS:]
    return language.corrected(*zip(*tokens, strict=True)) if tokens else language


def _corrections(project: Project) -> Iterator[tuple[Floats, str]]:
    """Each corrected phone, with the traits of the stored segments under it."""
    if not (marks := marks_by_take(project, "tier = 'phones'")):
        return
    for take in project.db.column("SELECT id FROM takes WHERE analysis = ? ORDER BY number", recipe_of(project).key):
        if not (phones := painted([], marks.get(take, []))):
            continue
        for found in findings_of(project, take, phones[0].start_s, phones[-1].end_s):
            starts, ends = found.segments["start_s"], found.segments["end_s"]
            for start_s, end_s, label, _ in phones if found.traits is not None else ():
                under = slice(ends.searchsorted(start_s, "right"), starts.searchsorted(end_s))
                shares = np.minimum(ends[under], end_s) - np.maximum(starts[under], start_s)
                with suppress(ipa.UnknownSymbolError):
                    if shares.sum() > (end_s - start_s) / 2 and len(said := ipa.phones(label, spaced=True)) == 1:
                        yield (shares @ found.traits[under] / shares.sum()).astype(np.float32), said[0]  # type: ignore[index]
