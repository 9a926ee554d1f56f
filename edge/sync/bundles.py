"""What is sent of takes, packed tightly: about 20 bytes for a segment, with its vector."""

import hashlib
import lzma
from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta, field
from numpy.typing import ArrayLike, NDArray

from edge.analysis.detector import unit_rows
from edge.analysis.findings import SEGMENT, Findings
from edge.annotations.textgrid import Interval
from edge.clusters.formant_model import FormantModel
from edge.clusters.phonotype import Model
from edge.clusters.vector_model import LONGEST_NAME, Space, VectorModel
from edge.dsp.pyknogram import FORMANTS
from edge.errors import PhonotomeError
from edge.recorder.consent import LONGEST_NAME as LONGEST_SPEAKER
from edge.recorder.consent import MOST_SPEAKERS
from edge.recorder.takes import LONGEST_TEXT
from edge.sync.messages import Count, Id, Record, Stamp, decode, encode

LARGEST_UNPACKED = 1 << 27  # about 40 hours of speech in one take
VECTOR_STEPS = 10  # to a unit. The cosine to the true vector is about 0.99, and the error averages out in a cluster.
CONFIDENCE_STEPS = 7
GAP, TICKS, CONFIDENCE = range(3)
HZ, SPREAD, COLUMNS = slice(3, 3 + FORMANTS), slice(3 + FORMANTS, 3 + 2 * FORMANTS), 3 + 2 * FORMANTS
_XZ = [{"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": 1 << 18, "lc": 4, "pb": 0}]

Text = Annotated[str, Meta(max_length=LONGEST_TEXT)]
Seconds = Annotated[float, Meta(ge=0, le=1e7)]
Cosine = Annotated[float, Meta(ge=-1, le=1)]
Positive = Annotated[int, Meta(ge=1, le=10**6)]
MarkRow = tuple[Count, Id, Text, Seconds, Seconds, Text, bool]
"""Counter, edit, tier, start, end, label, and whether it is undone."""


class Anchored(Record):
    """A naming's tokens in one take."""

    naming: Id
    name: Annotated[str, Meta(max_length=LONGEST_NAME)]
    author: Text
    times_s: Annotated[list[Seconds], Meta(max_length=1000)]
    replaces: list[Id] = field(default_factory=list)
    retired: bool = False


class About(Record):
    """Of two, the one with the higher revision holds."""

    revision: Count
    number: Count
    frames: Annotated[int, Meta(ge=1, le=2**40)]
    rate_hz: Positive
    channels: Count
    bits: Count
    speakers: Annotated[
        list[Annotated[str, Meta(min_length=1, max_length=LONGEST_SPEAKER)]],
        Meta(min_length=1, max_length=MOST_SPEAKERS),
    ]
    started: Annotated[int, Meta(ge=-(10**10), le=10**11)] | None = None
    date_trusted: bool = False
    device: Text = ""
    gain: Count | None = None
    source: Text = ""
    follows: Id | None = None
    gloss: Text = ""
    form: Text = ""
    gaps: list[tuple[Seconds, Seconds]] = field(default_factory=list)
    clipped: Count = 0
    ending: Text = ""


class Notes(Record):
    about: About
    consent: Annotated[int, Meta(ge=1, le=2)]
    seen: list[Id] = field(default_factory=list)
    """The withdrawals that this consent already takes into account."""
    marks: list[MarkRow] = field(default_factory=list)
    anchors: list[Anchored] = field(default_factory=list)


class Kind(Record):
    """Results pool only with their own kind."""

    identity: Annotated[dict[Text, Text | bool | int | float | None], Meta(max_length=32)]
    tick: tuple[Positive, Positive]
    """The unit of time, as samples and a rate."""
    space: tuple[Annotated[int, Meta(ge=1, le=64)], Cosine, Cosine] | None = None

    @property
    def pool(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self, order="sorted")).hexdigest()[:16]

    @property
    def dimensions(self) -> int:
        return self.space[0] if self.space else 0

    @property
    def steps(self) -> tuple[int, int]:
        """Hz to a formant's step, and a spread's steps to the octave. The paper's method clusters by them."""
        return (80, 1) if self.space else (20, 2)

    def new_model(self) -> Model:
        return VectorModel(dict(self.identity), Space(*self.space)) if self.space else FormantModel(dict(self.identity))


class Results(Record):
    stamp: Stamp
    segments: Count
    phones: str | None = None
    """One for each segment, parted by spaces."""
    tiers: dict[Annotated[str, Meta(pattern=r"\A(creak|pitch)\Z")], tuple[list[Count], str]] = field(
        default_factory=dict
    )
    """The gap before each interval and its length in ticks, and the labels."""


class Item(Record):
    secret: Id
    stamp: Stamp
    notes: Notes
    results: Results | None = None


class _Head(Record):
    kind: Kind
    items: list[Item]


class Packed(NamedTuple):
    """An item, with a row for each of its results' segments."""

    item: Item
    table: NDArray[np.uint32]
    vectors: NDArray[np.int8]


def kind_of(model: Model) -> Kind:
    if isinstance(model, VectorModel):
        return Kind(model.identity, (160, 16000), model.space[:])
    return Kind(model.identity, (model.identity["frame_samples"], model.identity["rate_hz"]))


def _steps_between(kind: Kind, times_s: ArrayLike) -> NDArray[np.int64]:
    """For starts and ends in turn, the ticks from each to the next."""
    ticks = np.rint(np.ravel(times_s) * kind.tick[1] / kind.tick[0]).astype(np.int64)
    return np.asarray(np.diff(ticks, prepend=0).clip(0))


def _times(kind: Kind, steps: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.asarray(steps, float).cumsum().reshape(-1, 2) * kind.tick[0] / kind.tick[1])


def quantised(kind: Kind, found: Findings) -> tuple[NDArray[np.uint32], NDArray[np.int8]]:
    segments, (step_hz, per_octave) = found.segments, kind.steps
    table, moments = np.empty((len(segments), COLUMNS), np.uint32), segments["moments"]
    table[:, :2] = _steps_between(kind, np.column_stack([segments["start_s"], segments["end_s"]])).reshape(-1, 2)
    table[:, CONFIDENCE] = np.rint(CONFIDENCE_STEPS * segments["confidence"].clip(0, 1))
    table[:, HZ] = np.rint(moments[:, 1:-FORMANTS].clip(0, 32000) / step_hz)
    spread_hz = np.sqrt(moments[:, -FORMANTS:].clip(0) / moments[:, :1]).clip(0, 8000)
    table[:, SPREAD] = np.rint(per_octave * np.log2(1 + spread_hz / step_hz))
    return table, np.rint(found.vectors * VECTOR_STEPS).astype(np.int8)


def findings_in(kind: Kind, packed: Packed) -> Findings:
    table, (step_hz, per_octave) = packed.table.astype(float), kind.steps
    segments = np.zeros(len(table), SEGMENT)
    segments["start_s"], segments["end_s"] = _times(kind, table[:, :2]).T
    segments["confidence"], frames = table[:, CONFIDENCE] / CONFIDENCE_STEPS, table[:, TICKS, None]
    spread_hz = step_hz * (np.exp2(table[:, SPREAD] / per_octave) - 1)
    segments["moments"] = np.hstack([frames, table[:, HZ] * step_hz, frames * spread_hz**2])
    return Findings(segments, unit_rows(packed.vectors.astype(np.float32)))


def packed_tiers(kind: Kind, tiers: Mapping[str, Sequence[Interval]]) -> dict[str, tuple[list[int], str]]:
    return {
        name: (_steps_between(kind, [span[:2] for span in tier]).tolist(), " ".join(span.label for span in tier))
        for name, tier in tiers.items()
    }


def tiers_in(kind: Kind, packed: Packed) -> dict[str, list[Interval]]:
    """All but the clusters, which are the team's model's to give."""
    results, tiers = packed.item.results, dict[str, list[Interval]]()
    if results and results.phones is not None:
        phones = tiers["phones"] = []
        for (start_s, end_s), phone in zip(
            _times(kind, packed.table[:, :2]).tolist(), results.phones.split(), strict=True
        ):
            joins = phones and phones[-1][1:] == (start_s, phone)
            phones.append(Interval(phones.pop().start_s if joins else start_s, end_s, phone))
    for name, (steps, labels) in results.tiers.items() if results else ():
        tiers[name] = list(map(Interval, *_times(kind, steps).T.tolist(), labels.split()))
    return tiers


def pack(kind: Kind, takes: Sequence[Packed]) -> bytes:
    """Like values lie together, each byte of each column by itself, so that they compress."""
    table = np.concatenate([take.table for take in takes]).astype("<u4")
    body = table.view(np.uint8).T.tobytes() + b"".join(take.vectors.tobytes() for take in takes)
    return lzma.compress(encode(_Head(kind, [take.item for take in takes]), body), filters=_XZ)


def inflate(data: bytes) -> bytes:
    try:
        plain = (inflater := lzma.LZMADecompressor(lzma.FORMAT_XZ, 1 << 27)).decompress(data, LARGEST_UNPACKED)
    except lzma.LZMAError as error:
        raise PhonotomeError(f"malformed: {error}") from error
    if not inflater.eof:
        raise PhonotomeError(f"malformed: cut short, or over {LARGEST_UNPACKED >> 20} MB when unpacked")
    return plain


def unpack(data: bytes) -> tuple[Kind, list[Packed]]:
    """Raises `PhonotomeError` unless all of it is sound."""
    head, body = decode(inflate(data), _Head)
    kind, counts = head.kind, [item.results.segments if item.results else 0 for item in head.items]
    total, method = sum(counts), kind.identity.get("method")
    if not isinstance(method, str) or (method == "paper") != (kind.space is None):
        raise PhonotomeError("incompatible: the method is unknown")
    if len(body) != total * (4 * COLUMNS + kind.dimensions):
        raise PhonotomeError("malformed: the segments are not as many as stated")
    table = np.frombuffer(body, np.uint8, total * 4 * COLUMNS).reshape(4 * COLUMNS, total).T.copy().view("<u4")
    vectors = np.frombuffer(body, np.int8, offset=table.nbytes).reshape(total, kind.dimensions)
    ends = np.cumsum(counts).tolist()
    takes = [
        Packed(item, table[end - count : end], vectors[end - count : end])
        for item, count, end in zip(head.items, counts, ends, strict=True)
    ]
    if not all(_is_possible(kind, take) for take in takes):
        raise PhonotomeError("malformed: a take's segments or marks are impossible")
    return kind, takes


def _is_possible(kind: Kind, take: Packed) -> bool:
    (_, notes, results), table = msgspec.structs.astuple(take.item)[1:], take.table
    ticks = (notes.about.frames / notes.about.rate_hz + 1) * kind.tick[1] / kind.tick[0]
    return bool(
        all(start_s <= end_s for _, _, _, start_s, end_s, _, _ in notes.marks)
        and ticks < 2**32
        and table[:, :2].sum(dtype=float) <= ticks
        and table[:, TICKS].all()
        and (table[:, CONFIDENCE] <= CONFIDENCE_STEPS).all()
        and (table[:, HZ] <= 32000 // kind.steps[0]).all()
        and (table[:, SPREAD] <= 9 * kind.steps[1]).all()
        and (not kind.space or take.vectors.any(axis=1).all())
        and (not results or results.phones is None or len(results.phones.split()) == len(table))
        and (not results or all(len(steps) == 2 * len(labels.split()) for steps, labels in results.tiers.values()))
    )
