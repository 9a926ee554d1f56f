"""Praat TextGrids: read through praatio, written interval by interval so that any length fits in memory."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from edge.annotations.lines import Lines
from edge.errors import PhonotomeError

LARGEST_BYTES = 500_000_000
PHONE_TIERS = ("phones", "phone", "segments", "segment", "ipa")
SILENCES = ("", "sil", "sp", "spn")  # as aligners label them
SHORTEST_S = 1e-6  # Times are written to the microsecond.


class Interval(NamedTuple):
    start_s: float
    end_s: float
    label: str


class Grid(NamedTuple):
    tiers: dict[str, list[Interval]]
    duration_s: float


def read_grid(path: Path) -> Grid:
    """The labelled intervals of each interval tier, and the length. UTF-8 or UTF-16, long or short form."""
    from praatio import textgrid
    from praatio.utilities.errors import PraatioException

    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise PhonotomeError(f"{path}: a TextGrid may have at most {LARGEST_BYTES // 10**6} MB")
        grid = textgrid.openTextgrid(str(path), False, reportingMode="silence", duplicateNamesMode="rename")
    except OSError as error:
        raise PhonotomeError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise PhonotomeError(f"{path}: not a text file in UTF-8 or UTF-16; save it from Praat as one") from error
    except (PraatioException, ValueError, LookupError, TypeError, AttributeError) as error:
        raise PhonotomeError(f"{path}: not a readable TextGrid ({error})") from error
    tiers = {
        tier.name: [Interval(*entry) for entry in tier.entries if entry.label.strip()]
        for tier in grid.tiers
        if tier.tierType == "IntervalTier"
    }
    return Grid(tiers, grid.maxTimestamp)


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


def _quoted(text: str) -> str:
    return text.replace('"', '""')


class Tier:
    """An interval tier that is being written. Gaps become empty intervals, and overlaps are trimmed."""

    def __init__(self, duration_s: float, intervals: Iterable[tuple[float, float, str]] = ()) -> None:
        self._duration_s = max(round(duration_s, 6), SHORTEST_S)
        self._reached_s, self._lines = 0.0, Lines()
        self.extend(intervals)

    def extend(self, intervals: Iterable[tuple[float, float, str]]) -> None:
        """Add intervals, in order of time."""
        for start_s, end_s, label in intervals:
            start_s = max(round(start_s, 6), self._reached_s)
            end_s = min(max(round(end_s, 6), round(start_s + SHORTEST_S, 6)), self._duration_s)
            if end_s > start_s:
                if start_s > self._reached_s:
                    self._add(start_s, "")
                self._add(end_s, _quoted(label))

    def _add(self, end_s: float, text: str) -> None:
        self._lines.add(
            f"        intervals [{self._lines.count + 1}]:\n            xmin = {self._reached_s:.6f}\n"
            f'            xmax = {end_s:.6f}\n            text = "{text}"\n'
        )
        self._reached_s = end_s

    def text(self, number: int, name: str) -> Iterator[bytes]:
        if self._reached_s < self._duration_s:
            self._add(self._duration_s, "")
        yield (
            f'    item [{number}]:\n        class = "IntervalTier"\n        name = "{_quoted(name)}"\n'
            f"        xmin = 0\n        xmax = {self._duration_s:.6f}\n        intervals: size = {self._lines.count}\n"
        ).encode()
        yield from self._lines.drain()


def textgrid_text(tiers: Mapping[str, Tier], duration_s: float) -> Iterator[bytes]:
    """A TextGrid in Praat's long form, as pieces of UTF-8."""
    yield (
        f'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\nxmax = {max(duration_s, SHORTEST_S):.6f}\n'
        f"tiers? <exists>\nsize = {len(tiers)}\nitem []:\n"
    ).encode()
    for number, (name, tier) in enumerate(tiers.items(), 1):
        yield from tier.text(number, name)
