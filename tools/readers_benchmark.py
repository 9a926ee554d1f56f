"""Times `phonemes`, `evaluate`, `measure` and `model` on one word, 10,000 clips and ten hours, and each reader alone.

python -m tools.readers_benchmark FOLDER [commands|readers] [--only TEXT]

Its inputs take 1.5 GB in FOLDER, and are kept for the next run.
"""

import argparse
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

import edge
from edge.annotations.elan import ElanTier, elan_text
from edge.annotations.spreadsheet import write_table
from edge.annotations.textgrid import Tier, textgrid_text
from edge.clusters.formant_model import MOST_CLUSTERS, FormantModel
from edge.clusters.labels import to_records
from edge.clusters.phonotype import save_model

EXAMPLE = Path(__file__).parent.parent / "examples/spanish.flac"
SIZES = {"one word": (1, 1.0), "10,000 clips": (10_000, 1.0), "ten hours": (1, 36_000.0)}
CONSONANTS, VOWELS = "p t k b d ɡ m n ŋ s ʃ h l r w j pʰ tʰ kʰ t͡ʃ ʔ f v z".split(), "a e i o u ə aː iː ã".split()  # noqa: SIM905

# The parent's own memory would count towards a child's peak, so a small process stands between them.
_TIMED = """import os, subprocess, sys
child = subprocess.Popen([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, used = os.wait4(child.pid, 0)
print(f"{used.ru_utime + used.ru_stime:7.2f} s {used.ru_maxrss // 1024:5} MB" + " refused" * bool(status))"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("part", nargs="?", choices=["commands", "readers"], default="commands")
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows whose name holds this")
    args = parser.parse_args()
    for name, arguments in (_commands if args.part == "commands" else _readers)(args.folder.resolve()):
        if args.only in name:
            print(f"{name:<48}", end="", flush=True)
            subprocess.run([sys.executable, "-c", _TIMED, *map(str, arguments)], check=True)


def _phones(duration_s: float, chance: random.Random) -> list[tuple[float, float, str]]:
    """Words of two or three syllables, with pauses between them."""
    phones, at_s = [], 0.1
    while at_s < duration_s - 0.85:
        for kind in [CONSONANTS, VOWELS] * chance.choice([2, 3]):
            phones.append((at_s, at_s := at_s + chance.uniform(0.05, 0.13), chance.choice(kind)))
        at_s += 0.16
    return phones


def _save_grid(path: Path, duration_s: float, **tiers: list[tuple[float, float, str]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(textgrid_text({name: Tier(duration_s, tier) for name, tier in tiers.items()}, duration_s))


def _make_corpus(folder: Path, clips: int, duration_s: float) -> None:
    chance, (samples, rate_hz) = random.Random(0), soundfile.read(EXAMPLE, dtype="int16")
    (folder / "gold").mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(first := folder / "gold/0.wav", "w", rate_hz, 1) as sound:
        for start in range(0, length := round(duration_s * rate_hz), len(samples)):
            sound.write(samples[: length - start])
    for number in range(clips):
        if not (path := first.with_stem(str(number))).exists():
            os.link(first, path)
        phones = _phones(duration_s, chance)
        guesses = [(a + 0.015, b + 0.015, f"c{(ord(label[0]) + chance.randrange(4)) % 96}") for a, b, label in phones]
        _save_grid(path.with_suffix(".TextGrid"), duration_s, phones=phones)
        _save_grid(folder / f"guessed/{number}.TextGrid", duration_s, clusters=guesses, phones=guesses)
    (folder / "made").touch()


def _commands(root: Path) -> Iterator[tuple[str, list[object]]]:
    def both(name: str, command: list[object], call: str) -> Iterator[tuple[str, list[object]]]:
        yield f"{name}, command", ["-m", "edge", *command]
        yield f"{name}, Python", ["-c", f"import edge; edge.{call}"]

    yield "import numpy", ["-c", "import numpy"]
    for size, (clips, duration_s) in SIZES.items():
        if not ((folder := root / size) / "made").exists():
            _make_corpus(folder, clips, duration_s)
        gold, guessed, out = (str(folder / name) for name in ("gold", "guessed", "out"))
        yield from both(f"evaluate, {size}", ["evaluate", gold, guessed], f"evaluate({gold!r}, {guessed!r})")
        for name in ("phonemes", "measure"):
            yield from both(f"{name}, {size}", [name, gold, "-o", out], f"{name}({gold!r}, {out!r})")
    # A model's size is bounded, so the largest of the paper's stands for any length of speech.
    models = {"one sentence": root / "model.phonotype", "largest": root / "largest.phonotype"}
    if not models["largest"].exists():
        edge.segment(EXAMPLE, root, tiers=["clusters"])
        hz = np.sort(np.random.default_rng(0).uniform(100, 8000, (MOST_CLUSTERS, 4)))
        moments = np.hstack([np.full((len(hz), 1), 10), hz, np.full_like(hz, 4000)])
        save_model(FormantModel({"method": "paper"}, to_records(moments)), models["largest"])
    for size, path in models.items():
        model, merged = str(path), root / "merged.phonotype"
        yield from both(f"model show, {size}", ["model", "show", model], f"show_model({model!r})")
        call = f"merge_models([{model!r}] * 2, {str(merged)!r})"
        for row in both(f"model merge, {size}", ["model", "merge", model, model, "-o", merged], call):
            merged.unlink(missing_ok=True)
            yield row


def _readers(root: Path) -> Iterator[tuple[str, list[object]]]:
    """Each at two sizes, ten times apart, and just past its limit."""
    readers = {
        ".TextGrid": ("annotations.textgrid_reading", "read_grid", 500),
        ".eaf": ("annotations.elan_reading", "read_elan", 500),
        ".tsv": ("phonology.wordlist", "read_wordlist", 200),
        ".xlsx": ("phonology.wordlist", "read_wordlist", 200),
        ".lift": ("phonology.wordlist", "read_wordlist", 200),
    }
    root.mkdir(parents=True, exist_ok=True)
    for suffix, (module, function, limit_mb) in readers.items():
        for items in (40_000, 400_000, 0):
            if not (path := root / f"{items}{suffix}").exists():
                if items:
                    _make_file(path, items)
                else:
                    path.touch()
                    os.truncate(path, limit_mb * 10**6 + 1)
            code = f"import pathlib, edge.{module} as own; own.{function}(pathlib.Path({str(path)!r}))"
            size = f"{items:,} items" if items else "past the limit"
            yield f"{suffix}, {size}, {path.stat().st_size / 1e6:.0f} MB", ["-c", code]


def _make_file(path: Path, items: int) -> None:
    chance = random.Random(0)
    phones = [(i / 10, (i + 1) / 10, chance.choice(CONSONANTS)) for i in range(items)]
    rows = [(f"meaning {i}", "".join(chance.choice(kind) for kind in [CONSONANTS, VOWELS] * 3)) for i in range(items)]
    if path.suffix == ".TextGrid":
        _save_grid(path, items / 10, phones=phones)
    elif path.suffix == ".eaf":
        path.write_bytes(b"".join(elan_text({"phones": ElanTier(items / 10, phones)}, None)))
    elif path.suffix == ".tsv":
        write_table(path, ["gloss", "form"], rows)
    elif path.suffix == ".xlsx":
        import openpyxl

        sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
        for row in [("gloss", "form"), *rows]:
            sheet.append(row)
        book.save(path)
    else:
        entry = '<entry><lexical-unit><form lang="x-fonipa"><text>{1}</text></form></lexical-unit>'
        entry += '<sense><gloss lang="en"><text>{0}</text></gloss></sense></entry>\n'
        path.write_text(f"<lift>{''.join(entry.format(*row) for row in rows)}</lift>", encoding="utf-8")


if __name__ == "__main__":
    main()
