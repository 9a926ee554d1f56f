"""Word lists as people keep them: tables, CLDF forms tables, LIFT exports and folders of TextGrids."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from edge.annotations.spreadsheet_reading import LARGEST_FILE_BYTES, read_table
from edge.errors import PhonotomeError
from edge.phonology.word import Word

_ALIASES = {
    "form": ("ipa", "phonetic", "transcription", "pronunciation"),
    "gloss": ("meaning", "english", "concept", "translation", "parameter_id"),
    "audio": ("sound", "recording"),
    "segments": ("tokens",),
    "language_id": ("doculect",),
}
_OPTIONAL = ("gloss", "audio", "start_s", "end_s", "segments", "language_id", "parameter_id")


def read_wordlist(path: Path, *, language: str | None = None, tier: str | None = None) -> list[Word]:
    """The words of a file or folder. `language` picks one of a CLDF table's, and `tier` names the phone tier."""
    if path.is_dir():
        cldf = next((table for table in (path / "forms.csv", path / "cldf" / "forms.csv") if table.is_file()), None)
        if cldf:
            return _table(cldf, language)
    if path.is_dir() or path.suffix.lower() == ".textgrid":
        from edge.phonology.aligned_words import read_aligned_words

        return read_aligned_words(path, tier)
    if path.suffix.lower() == ".lift":
        return list(_lift(path))
    return _table(path, language)


def _table(path: Path, language: str | None) -> list[Word]:
    words = []
    languages = set()
    concepts: dict[str, str] | None = None
    for line, cells in read_table(path, ["form"], _OPTIONAL, aliases=_ALIASES):
        languages.add(cells["language_id"])
        if language and cells["language_id"].casefold() != language.casefold():
            continue
        origin = f"{path.name}, line {line}"
        gloss = cells["gloss"]
        if gloss and gloss == cells["parameter_id"]:
            concepts = _concepts(path.with_name("parameters.csv")) if concepts is None else concepts
            gloss = concepts.get(gloss, gloss)
        # In CLDF, `a/b` is a segment written a and meaning b.
        segments = " ".join(segment.rpartition("/")[2] for segment in cells["segments"].split())
        audio = path.parent / cells["audio"].replace("\\", "/") if cells["audio"] else None
        times = (_seconds(cells["start_s"], origin), _seconds(cells["end_s"], origin))
        words.append(Word(gloss, segments or cells["form"], audio, *times, origin, True if segments else None))
    languages.discard("")
    if (language and not words) or (not language and len(languages) > 1):
        listed = ", ".join(sorted(languages)[:30]) or "none named"
        raise PhonotomeError(f"{path}: choose one of this table's languages with --language ({listed})")
    return words


def _concepts(path: Path) -> dict[str, str]:
    return {cells["id"]: cells["name"] for _, cells in read_table(path, ["id", "name"])} if path.is_file() else {}


def _seconds(cell: str, origin: str) -> float | None:
    try:
        seconds = float(cell.replace(",", ".")) if cell else None
    except ValueError:
        seconds = -1
    if seconds is not None and not 0 <= seconds < 1e7:
        raise PhonotomeError(f"{origin}: “{cell}” is not a time in seconds")
    return seconds


def _lift(path: Path) -> Iterator[Word]:
    try:
        if path.stat().st_size > LARGEST_FILE_BYTES:
            raise PhonotomeError(f"{path}: a LIFT file may have at most {LARGEST_FILE_BYTES // 10**6} MB")
        entries: list[tuple[Word, str]] = []
        with path.open("rb") as file:
            for _, element in ElementTree.iterparse(file):
                if element.tag == "entry":
                    if not element.get("dateDeleted"):
                        entries.append(_lift_entry(element, path, len(entries) + 1))
                    element.clear()
    except OSError as error:
        raise PhonotomeError(f"{path}: {error.strerror}") from error
    except ElementTree.ParseError as error:
        raise PhonotomeError(f"{path}: not a readable LIFT file ({error})") from error
    # Spelling is never mixed with phonetic forms: it stands in only where the lexicon has none at all.
    transcribed = any(phonetic for _, phonetic in entries)
    for word, phonetic in entries:
        yield word._replace(form=phonetic) if transcribed else word


def _lift_entry(entry: ElementTree.Element, path: Path, number: int) -> tuple[Word, str]:
    """The entry with its headword as the form, and its phonetic form if it has one."""

    def texts(where: str) -> list[tuple[str, str]]:
        found = [(form.get("lang", "").lower(), form.find("text")) for form in entry.iterfind(where)]
        return [(lang, "".join(text.itertext()).strip()) for lang, text in found if text is not None]

    spoken, written = texts("pronunciation/form"), texts("lexical-unit/form")
    sounds = [media.get("href", "") for media in entry.iterfind("pronunciation/media")]
    sounds += [text for lang, text in spoken + written if lang.endswith("-audio")]
    spoken, written = ([form for form in forms if not form[0].endswith("-audio")] for forms in (spoken, written))
    candidates = [form for form in spoken + written if "fonipa" in form[0] and form[1]] or spoken
    # FLEx marks a phonetic writing system `-x-etic`, and a phonemic one `-x-emic`.
    candidates.sort(key=lambda form: ("emic" in form[0], "etic" not in form[0]))
    phonetic = ", ".join(dict.fromkeys(text for lang, text in candidates if lang == candidates[0][0]))
    glosses = texts("sense/gloss") or texts("sense/definition/form")
    gloss = next((text for lang, text in glosses if lang == "en"), glosses[0][1] if glosses else "")
    headword = written[0][1] if written else ""
    audio = path.parent / "audio" / sounds[0].replace("\\", "/") if sounds else None
    return Word(gloss, headword, audio, origin=f"{path.name}, entry {number} ({headword})"), phonetic
