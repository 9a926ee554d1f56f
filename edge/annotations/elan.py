"""ELAN files (EAF 3.0). pympi cannot read ids that hold no digit, and builds a whole document in memory to write it."""

import os
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice, pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np

from edge.annotations.textgrid import Interval
from edge.annotations.textgrid_reading import LARGEST_BYTES, LONGEST_S
from edge.errors import PhonotomeError

DEEPEST_TIER = 100
NO_DATE = "1970-01-01T00:00:00Z"

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ESCAPES = str.maketrans(
    {character: f"&#{ord(character)};" for character in '\t\n\r"'} | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
)

_Span = tuple[float, float]


class Media(NamedTuple):
    url: str
    relative_url: str
    origin_s: float = 0
    """The time in the sound at which the annotations' clock starts."""

    def places(self, beside: Path) -> list[Path]:
        """Where the sound may be, likeliest first. ELAN leaves addresses unquoted, and other programs quote them."""
        urls = [re.sub("^file:(//)?", "", url).replace("\\", "/") for url in (self.relative_url, self.url) if url]
        relative = [Path(text) for url in urls for text in (url, unquote(url)) if "\0" not in text]
        return [beside.parent / path for own in relative for path in (own, own.name)]


class Elan(NamedTuple):
    tiers: dict[str, list[Interval]]
    """On the annotations' clock. An annotation that is still empty is kept."""
    media: list[Media]


def media_at(sound: Path, folder: Path) -> Media:
    """The link to a sound from an ELAN file in `folder`, spelt as ELAN spells it."""
    relative = Path(os.path.relpath(sound.resolve(), folder.resolve())).as_posix()
    return Media(f"file://{sound.resolve().as_posix()}", relative if relative.startswith("../") else f"./{relative}")


def xml_text(text: str) -> str:
    """With a replacement for each character that XML cannot hold."""
    return _NOT_XML.sub("\ufffd", text)


def _escaped(text: str) -> str:
    return xml_text(text).translate(_ESCAPES)


class ElanTier:
    """A tier that is being written, in whole milliseconds. Overlaps are trimmed, and nothing is shorter than 1 ms."""

    def __init__(self, duration_s: float, intervals: Iterable[tuple[float, float, str]] = ()) -> None:
        self._last_ms = round(round(duration_s, 6) * 1000)
        self.times_ms = array("q")
        self.labels: list[str] = []
        self.extend(intervals)

    def extend(self, intervals: Iterable[tuple[float, float, str]]) -> None:
        """Add intervals, in order of time."""
        for start_s, end_s, label in intervals:
            start_ms = min(round(round(start_s, 6) * 1000), self._last_ms - 1)
            start_ms = max(start_ms, self.times_ms[-1] if self.times_ms else 0)
            end_ms = min(max(round(round(end_s, 6) * 1000), start_ms + 1), self._last_ms)
            if end_ms > start_ms:
                self.times_ms.extend((start_ms, end_ms))
                self.labels.append(label.strip())


def elan_text(
    tiers: Mapping[str, ElanTier], media: Media | None, date: str = "", speakers: str = ""
) -> Iterator[bytes]:
    """An EAF document, as pieces of UTF-8."""
    lines = _lines(tiers, media, date or NO_DATE, speakers)
    while piece := "".join(islice(lines, 5000)):
        yield piece.encode()


def _lines(tiers: Mapping[str, ElanTier], media: Media | None, date: str, speakers: str) -> Iterator[str]:
    times_ms = np.concatenate([np.empty(0, np.int64), *(np.asarray(tier.times_ms) for tier in tiers.values())])
    order = times_ms.argsort(kind="stable")
    yield (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT AUTHOR="" DATE="{date}" FORMAT="3.0" '
        'VERSION="3.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
        'xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">\n'
        '  <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">\n'
    )
    if media:
        kinds = {".wav": "audio/x-wav", ".mp4": "video/mp4", ".mov": "video/quicktime"}
        yield (
            f'    <MEDIA_DESCRIPTOR MEDIA_URL="{_escaped(media.url)}" '
            f'MIME_TYPE="{kinds.get(Path(media.url).suffix.lower(), "audio/*")}" '
            f'RELATIVE_MEDIA_URL="{_escaped(media.relative_url)}"/>\n'
        )
    yield f'    <PROPERTY NAME="lastUsedAnnotationId">{len(order) // 2}</PROPERTY>\n  </HEADER>\n  <TIME_ORDER>\n'
    for slot, time_ms in enumerate(times_ms[order], 1):
        yield f'    <TIME_SLOT TIME_SLOT_ID="ts{slot}" TIME_VALUE="{time_ms}"/>\n'
    yield "  </TIME_ORDER>\n"
    slots, numbers = iter(order.argsort() + 1), count(1)
    participant = f' PARTICIPANT="{_escaped(speakers)}"' if speakers else ""
    for name, tier in tiers.items():
        yield f'  <TIER LINGUISTIC_TYPE_REF="default-lt"{participant} TIER_ID="{_escaped(name)}">\n'
        for label in tier.labels:
            yield (
                f'    <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{next(numbers)}" '
                f'TIME_SLOT_REF1="ts{next(slots)}" TIME_SLOT_REF2="ts{next(slots)}">'
                f"<ANNOTATION_VALUE>{_escaped(label)}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>\n"
            )
        yield "  </TIER>\n"
    yield (
        '  <LINGUISTIC_TYPE GRAPHIC_REFERENCES="false" LINGUISTIC_TYPE_ID="default-lt" TIME_ALIGNABLE="true"/>\n'
        "</ANNOTATION_DOCUMENT>\n"
    )


def read_elan(path: Path) -> Elan:
    """Every tier, flat: an annotation with no times of its own gets its share of its parent's, as ELAN shows it."""
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise PhonotomeError(f"{path}: an ELAN file may have at most {LARGEST_BYTES // 10**6} MB")
        return _Reading(path).result()
    except OSError as error:
        raise PhonotomeError(f"{path}: {error.strerror}") from error
    except KeyError as error:
        raise PhonotomeError(f"{path}: not a readable ELAN file ({error} is missing)") from error
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise PhonotomeError(f"{path}: not a readable ELAN file ({error})") from error


def _seconds(text: str) -> float:
    if not 0 <= (time_s := float(text) / 1000) < LONGEST_S:
        raise ValueError(f"{text} is not a time")
    return time_s


class _Reading:
    def __init__(self, path: Path) -> None:
        self._media: list[Media] = []
        self._times: dict[str, float] = {}
        self._slots: dict[str, tuple[str, str]] = {}
        self._parents: dict[str, tuple[str, str | None]] = {}
        """Of each annotation that refers to another: that one, and its previous sibling."""
        self._tiers: dict[str, dict[str, str]] = {}
        labels: dict[str, str] = {}
        with path.open("rb") as file:
            for _, element in ElementTree.iterparse(file):
                if element.tag == "TIER":
                    self._tiers[element.attrib["TIER_ID"]], labels = labels, {}
                else:
                    self._take(element, labels)
                if element.tag != "ANNOTATION_VALUE":
                    element.clear()
        if element.tag != "ANNOTATION_DOCUMENT":
            raise ValueError("it is another kind of XML")

    def _take(self, element: ElementTree.Element, labels: dict[str, str]) -> None:
        given = element.attrib
        if element.tag == "HEADER" and given.get("TIME_UNITS", "milliseconds") != "milliseconds":
            raise ValueError("its times are not in milliseconds")
        if element.tag == "MEDIA_DESCRIPTOR":
            origin_s = _seconds(given.get("TIME_ORIGIN") or "0")
            self._media.append(Media(given.get("MEDIA_URL", ""), given.get("RELATIVE_MEDIA_URL", ""), origin_s))
        elif element.tag == "TIME_SLOT" and "TIME_VALUE" in given:
            self._times[given["TIME_SLOT_ID"]] = _seconds(given["TIME_VALUE"])
        elif element.tag in ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION"):
            if (own := given["ANNOTATION_ID"]) in self._slots or own in self._parents:
                raise ValueError(f"two annotations have the id {own}")
            labels[own] = element.findtext("ANNOTATION_VALUE", "").strip()
            if element.tag == "REF_ANNOTATION":
                self._parents[own] = given["ANNOTATION_REF"], given.get("PREVIOUS_ANNOTATION")
            else:
                self._slots[own] = given["TIME_SLOT_REF1"], given["TIME_SLOT_REF2"]

    def result(self) -> Elan:
        spans: dict[str, _Span] = {}
        waiting = list(self._tiers.values())
        for _ in range(DEEPEST_TIER):  # A tier may come before the one that it hangs from.
            if len(left := [tier for tier in waiting if not self._place(tier, spans)]) == len(waiting):
                break
            waiting = left
        if waiting:
            name = next(name for name, tier in self._tiers.items() if tier is waiting[0])
            raise ValueError(f"the tier “{name}” has annotations with no time")
        tiers = {name: sorted(Interval(*spans[own], tier[own]) for own in tier) for name, tier in self._tiers.items()}
        if backward := [interval for tier in tiers.values() for interval in tier if interval.end_s < interval.start_s]:
            raise ValueError(f"an annotation at {backward[0].start_s} s ends before it starts")
        return Elan(tiers, self._media)

    def _place(self, tier: Iterable[str], spans: dict[str, _Span]) -> bool:
        """Give times to a tier's annotations, if those that they depend on have theirs."""
        following = dict(self._slots[own] for own in tier if own in self._slots)
        for slot in [slot for slot in following if slot in self._times]:
            chain = [following.pop(slot)]
            while chain[-1] not in self._times and chain[-1] in following:
                chain.append(following.pop(chain[-1]))
            if len(chain) > 1 and chain[-1] in self._times:
                times_s = np.linspace(self._times[slot], self._times[chain[-1]], len(chain) + 1)
                self._times |= zip(chain, times_s[1:].tolist(), strict=True)
        families: dict[str, dict[str | None, str]] = {}
        for own in tier:
            if own in self._parents:
                families.setdefault(self._parents[own][0], {})[self._parents[own][1]] = own
            elif all(slot in self._times for slot in self._slots[own]):
                spans[own] = self._times[self._slots[own][0]], self._times[self._slots[own][1]]
        for parent in families.keys() & spans.keys():
            children: list[str] = []
            while child := families[parent].pop(children[-1] if children else None, None):
                children.append(child)
            edges_s = np.linspace(*spans[parent], len(children) + 1).tolist()
            spans |= zip(children, pairwise(edges_s), strict=True)
        return all(own in spans for own in tier)
