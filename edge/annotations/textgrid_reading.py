"""Praat TextGrids, read as Praat reads them."""

import codecs
import math
import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

from edge.annotations.textgrid import Interval
from edge.errors import PhonotomeError

LARGEST_BYTES = 500_000_000
LONGEST_S = 10_000_000
PHONE_TIERS = ("phones", "phone", "segments", "segment", "ipa")
SILENCES = ("", "sil", "sp", "spn")  # as aligners label them


class Grid(NamedTuple):
    tiers: dict[str, list[Interval]]
    duration_s: float


class AllTiers(NamedTuple):
    tiers: dict[str, tuple[bool, list[Interval]]]
    """Whether each holds points, which are given as intervals of no length; and its intervals, the empty ones too."""
    start_s: float
    end_s: float


# Praat's manual, "TextGrid file formats": only strings, flags and free-standing numbers count, so the long and the
# short form are one. praatio matches patterns instead, and fails on times such as 5e-05 and on some labels.
_TOKEN = re.compile(r'"((?:[^"]++|"")*+)"|![^\n]*|(?<![^\s=])(<\w+>|[-+]?\.?\d\S*)')


def read_grid(path: Path) -> Grid:
    """The labelled intervals of each interval tier, and the length. A repeated tier name gets `_2`, `_3`, …"""
    tiers, _, end_s = read_all_tiers(path)
    return Grid(
        {name: [i for i in tier if i.label] for name, (is_points, tier) in tiers.items() if not is_points}, end_s
    )


def read_all_tiers(path: Path) -> AllTiers:
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise PhonotomeError(f"{path}: a TextGrid may have at most {LARGEST_BYTES // 10**6} MB")
        data = path.read_bytes()
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
        return _parsed(text.replace("\r\n", "\n").replace("\r", "\n"))
    except OSError as error:
        raise PhonotomeError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise PhonotomeError(f"{path}: not a text file in UTF-8 or UTF-16; save it from Praat as one") from error
    except (ValueError, StopIteration) as error:
        raise PhonotomeError(
            f"{path}: not a readable TextGrid ({error.args[0] if error.args else 'it ends too soon'})"
        ) from error


def _parsed(text: str) -> AllTiers:
    tokens = (match for match in _TOKEN.finditer(text) if match.lastindex)

    def take(group: int, kind: str) -> str:
        if (match := next(tokens)).lastindex != group:
            raise ValueError(f"line {text.count(chr(10), 0, match.start()) + 1} should hold {kind}")
        return match[group].replace('""', '"')

    def number() -> float:
        if not (math.isfinite(value := float(take(2, "a number"))) and abs(value) < LONGEST_S):
            raise ValueError(f"{value} is too large")
        return value

    if not take(1, "the file type").startswith("ooTextFile") or take(1, "the class") != "TextGrid":
        raise ValueError("it is another kind of file")
    span_s = number(), number()
    tiers: dict[str, tuple[bool, list[Interval]]] = {}
    for _ in range(int(number()) if take(2, "<exists>") == "<exists>" else 0):
        is_points, name, _, _ = take(1, "a tier's class") != "IntervalTier", take(1, "a name"), number(), number()
        intervals = []
        for _ in range(int(number())):
            interval = Interval(start_s := number(), start_s if is_points else number(), take(1, "a label").strip())
            if interval.end_s < start_s:
                raise ValueError(f"an interval at {start_s} s ends before it starts")
            if interval.label or is_points or interval.end_s > start_s:
                intervals.append(interval)
        unique = next(own for n in count(1) if (own := f"{name}_{n}" if n > 1 else name) not in tiers)
        tiers[unique] = is_points, sorted(intervals)
    if next(tokens, None):
        raise ValueError("it holds more than its sizes say")
    return AllTiers(tiers, *span_s)


def read_textgrid(path: Path) -> dict[str, list[Interval]]:
    """The tiers of `read_grid`."""
    return read_grid(path).tiers


def find_textgrids(place: Path, *, deep: bool = True) -> list[Path]:
    """The TextGrids in a folder, or the one that is named."""
    if not place.exists():
        raise PhonotomeError(f"{place}: no such file or folder")
    found = [place] if place.is_file() else place.rglob("*") if deep else place.iterdir()
    return sorted(path for path in found if path.suffix.lower() == ".textgrid" and not path.name.startswith("."))


def pick_tier(path: Path, tiers: Mapping[str, list[Interval]], name: str | None) -> list[Interval]:
    """The tier of this name, in any case. With no name: the phone tier, or the only tier."""
    by_name = {own.strip().casefold(): intervals for own, intervals in tiers.items()}
    for wanted in [name.casefold()] if name else PHONE_TIERS:
        if wanted in by_name:
            return by_name[wanted]
    # Aligners put the speaker first: `Ana - phones`.
    likely = [own for own in by_name if own.endswith(PHONE_TIERS[:2])] or list(by_name)
    if not name and len(likely) == 1:
        return by_name[likely[0]]
    raise PhonotomeError(f"{path}: no tier is named {name or 'phones'}; it has {', '.join(tiers) or 'none'}")
