"""What `--language X` names: a bundled language, or the user's own list, inventory, TextGrids or project."""

import json
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from edge.analysis.language import Language
from edge.analysis.listener import traits_of_intervals
from edge.analysis.network import FOLDER
from edge.analysis.spectra import RATE_HZ
from edge.annotations.spreadsheet_reading import read_table
from edge.annotations.textgrid import Interval, pick_tier, read_textgrid
from edge.audio.files import SUFFIXES
from edge.errors import PhonotomeError
from edge.phonology import ipa
from edge.phonology.word import Word
from edge.phonology.wordlist import read_wordlist
from edge.pipeline import Reading
from edge.recorder.project import Project, is_project

MOST_CORRECTIONS = 5000

_NAMES = (
    "ar ara arabic,as asm assamese,ca cat catalan,cs ces czech,cv chv chuvash,cy cym welsh,de deu german,el ell greek,"
    "en eng english,eo epo esperanto,es spa spanish,et est estonian,eu eus basque,fi fin finnish,fr fra french,"
    "fy-NL fry frisian,hi hin hindi,hu hun hungarian,ia ina interlingua,id ind indonesian,it ita italian,"
    "ka kat georgian,kab kabyle,ky kir kyrgyz,lg lug luganda,lt lit lithuanian,mn mon mongolian,nl nld dutch,"
    "or ori odia,pa-IN pan punjabi,pl pol polish,pt por portuguese,ro ron romanian,ru rus russian,rw kin kinyarwanda,"
    "sl slv slovene,sv-SE swe swedish,ta tam tamil,tr tur turkish,tt tat tatar,vi vie vietnamese,zh-CN cmn mandarin"
)


def load_language(name: str | None) -> Language:
    """The strongest statistics that the name offers."""
    if not name:
        return Language()
    path = Path(name)
    # A folder that happens to share a code's name, as one of recordings may, is not meant unless it holds labels.
    if path.is_file() or (
        path.is_dir() and (_bundled(name) is None or is_project(path) or any(path.rglob("*.TextGrid")))
    ):
        return _from_path(path)
    if (language := _bundled(name)) is None:
        raise PhonotomeError(f"“{name}” is no file, and no language that Phonotome knows: {', '.join(_known())}")
    return language


@cache
def _known() -> dict[str, dict[str, str]]:
    return dict(json.loads((FOLDER / "languages.json").read_text(encoding="utf-8"))["languages"])


def _bundled(name: str) -> Language | None:
    known = _known()
    codes = {code.lower(): code for code in known}
    for code, *others in map(str.split, _NAMES.split(",")):
        codes |= dict.fromkeys([code.split("-")[0], *others], code)
    if (entry := known.get(codes.get(name.strip().lower(), ""))) is None:
        return None
    cells = entry["pairs"].split()
    pairs = dict(zip(zip(cells[::3], cells[1::3], strict=True), map(int, cells[2::3]), strict=True))
    return Language.of_pairs(pairs, spoken=bool(entry["spoken"]))


def _from_path(path: Path) -> Language:
    if is_project(path):
        from edge.recorder.words import adapted

        with Project(path) as project:
            return adapted(Language(), project)
    if path.is_file() and (listed := _listed_phones(path)):
        return listed
    words = read_wordlist(path)
    spoken = path.suffix.lower() == ".textgrid" or (path.is_dir() and all(word.start_s is not None for word in words))
    language = Language.of_words(_phones_of(words), spoken=spoken)
    if not language.counts:
        raise PhonotomeError(f"{path}: there are no phones in it")
    return _with_corrections(language, path) if spoken else language


def _phones_of(words: list[Word]) -> list[list[str]]:
    looks = Counter(ipa.looks_spaced(word.form) for word in words[:500] if _is_ipa(word.form))
    found = []
    for word in words:
        spaced = looks[True] > looks[False] if word.spaced is None else word.spaced
        try:
            for form in ipa.variants(word.form):
                found += [[segment.phone for segment in part] for part in ipa.parse_form(form, spaced=spaced)]
        except ipa.UnknownSymbolError as error:
            raise PhonotomeError(f"{word.origin}: {error}") from error
    return found


def _is_ipa(form: str) -> bool:
    try:
        return bool(ipa.phones(form))
    except ipa.UnknownSymbolError:
        return False


def _listed_phones(path: Path) -> Language | None:
    """An inventory or counts: a table with a `phone` column, or a text of nothing but phones."""
    aliases = {"phone": ("phones", "phoneme", "phonemes", "segment", "sound"), "count": ("frequency", "tokens")}
    try:
        rows = [(line, c["phone"], c["count"]) for line, c in read_table(path, ["phone"], ["count"], aliases=aliases)]
    except PhonotomeError:
        rows = []
    if not rows or not all(map(_is_one_phone, (cell for _, cell, _ in rows))):
        if path.stat().st_size > 20_000:
            return None
        cells = path.read_text(encoding="utf-8-sig", errors="replace").replace(",", " ").replace(";", " ").split()
        if rows and not all(_is_ipa(cell) for _, cell, _ in rows):
            _phones_of([Word("", cell, origin=f"{path}, line {line}") for line, cell, _ in rows])
        if not cells or not all(map(_is_one_phone, cells)):
            return None
        rows = [(0, cell, "") for cell in cells]
    counts: dict[str, float] = defaultdict(float)
    for line, cell, count in rows:
        if count and not re.fullmatch(r"\d{1,12}([.,]\d+)?([eE][-+]?0*\d)?", count):
            raise PhonotomeError(f"{path}, line {line}: the count “{count}” is not a number")
        counts[ipa.phones(cell, spaced=True)[0]] += float(count.replace(",", ".") or 0)
    if 0 < (total := sum(counts.values())) < 1.5:  # shares, which are taken as coming from ample speech
        counts = {phone: 10_000 * share / total for phone, share in counts.items()}
    return Language("phone unigrams", counts) if any(counts.values()) else Language.of_inventory(counts)


def _is_one_phone(cell: str) -> bool:
    return _is_ipa(cell) and ipa.looks_spaced(cell) is None and len(ipa.phones(cell, spaced=True)) == 1


def _with_corrections(language: Language, path: Path) -> Language:
    """Where a sound file lies beside a TextGrid, its labels show how each phone sounds."""
    folder, room = path if path.is_dir() else path.parent, MOST_CORRECTIONS
    for sound in sorted(file for file in folder.rglob("*") if file.suffix.lower() in SUFFIXES):
        grid = sound.with_suffix(".TextGrid")
        if room > 0 and grid.is_file() and path in (grid, folder) and not sound.name.startswith("."):
            labelled = pick_tier(grid, read_textgrid(grid), None)
            known = [i for i in labelled if _is_one_phone(i.label)][:room]
            language, room = corrected_by(language, sound, known), room - len(known)
    return language


def corrected_by(language: Language, sound: Path, phones: list[Interval]) -> Language:
    """The language, adapted to a person's phone labels for a recording."""
    traits = traits_of_intervals(Reading(sound).samples(RATE_HZ), phones)
    heard = np.isfinite(traits[:, 0])
    labels = [ipa.phones(phone.label, spaced=True)[0] for phone, ok in zip(phones, heard, strict=True) if ok]
    return language.corrected(traits[heard], labels)
