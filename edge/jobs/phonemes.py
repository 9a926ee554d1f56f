"""From a word list to `pairs.tsv`, `report.html` and `prompts.tsv`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from edge.annotations.spreadsheet import write_table
from edge.errors import PhonotomeError
from edge.phonology.analysis import Analysis, Pair, analyse
from edge.phonology.lexicon import build_lexicon
from edge.phonology.prompts import Prompt, choose_prompts
from edge.phonology.report import write_report
from edge.phonology.slips import Slip, find_slips
from edge.phonology.word import Word
from edge.phonology.wordlist import read_wordlist
from edge.recorder.project import Project, is_project

PAIRS, REPORT, PROMPTS = "pairs.tsv", "report.html", "prompts.tsv"


@dataclass(frozen=True)
class PhonemesResult:
    analysis: Analysis
    slips: list[Slip]
    prompts: list[Prompt]
    problems: list[str]
    """One message for each row that could not be read, and so is not in the analysis."""
    missing_audio: list[Path]


def phonemes(
    source: str | PathLike[str] | Sequence[Word],
    output: str | PathLike[str],
    *,
    join: Iterable[str] = (),
    split: Iterable[str] = (),
    language: str | None = None,
    tier: str | None = None,
    prompts: int = 40,
    guesses: bool = False,
) -> PhonemesResult:
    """Rank the pairs of sounds in a word list by the chance that they are allophones, and write the results.

    `source` is a table, a LIFT file, a folder of TextGrids, a project or a list of words. Each sequence in `join` is
    taken as one segment, and each in `split` as several. `prompts` is the most words to propose for recording again.
    Of a project, only what a person typed or confirmed is taken, unless `guesses` is true.
    """
    folder = Path(output)
    if prompts < 0:
        raise PhonotomeError("the number of prompts cannot be negative")
    if isinstance(source, str | PathLike):
        path = Path(source)
        if path.resolve() in [(folder / name).resolve() for name in (PAIRS, REPORT, PROMPTS)]:
            raise PhonotomeError(f"{path}: the results would overwrite this list; choose another output folder")
        title = path.resolve().name
        words = _recorded(path, guesses) if is_project(path) else read_wordlist(path, language=language, tier=tier)
    else:
        title, words = "word list", list(source)
    lexicon = build_lexicon(words, join=join, split=split)
    problems = [f"{word.origin or word.gloss}: {reason}" for word, reason in lexicon.unread]
    if not lexicon.meanings:
        raise PhonotomeError("\n".join([f"{title}: no word has a form that can be read", *problems[:20]]))
    analysis = analyse(lexicon)
    slips = find_slips(analysis)
    chosen = choose_prompts(analysis, slips, prompts)
    try:
        header = [*Pair._fields[:-1], *analysis.evidence.methods]
        write_table(folder / PAIRS, header, map(_cells, analysis.pairs()))
        rows = ([word.gloss or word.form, word.form, reason] for word, reason in chosen)
        write_table(folder / PROMPTS, ["gloss", "form", "reason"], rows)
        clips = write_report(folder / REPORT, title, analysis, slips, chosen)
    except OSError as error:
        raise PhonotomeError(f"{folder}: cannot write the results: {error.strerror}") from error
    return PhonemesResult(analysis, slips, chosen, problems, sorted(clips.missing))


def _recorded(folder: Path, guesses: bool) -> list[Word]:
    from edge.recorder.learning import catch_up_if_free
    from edge.recorder.tiers import Annotator
    from edge.recorder.words import confirmed_words, words_in

    with Project(folder) as project:
        if guesses:
            catch_up_if_free(project)
            annotator = Annotator(project)
            return [word for take in annotator.takes() for word in words_in(project, take, annotator.tiers(take))]
        if not (words := confirmed_words(project)):
            raise PhonotomeError(
                f"{folder}: no form has been typed or confirmed yet. "
                "--guesses takes the machine's phones too, which may invent minimal pairs"
            )
        return words


def _cells(pair: Pair) -> list[object]:
    numbers = (int(value) if value.is_integer() else round(value, 4) for value in pair.methods.values())
    return [pair.phone_a, pair.phone_b, f"{pair.score:.7f}", *pair[3:-1], *numbers]
