"""`.phonotype` files: the paper's format, with everything else in the header that it skips. See docs/formats.md."""

import hashlib
import json
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from edge.atomic import replacing
from edge.clusters.formant_model import MOST_CLUSTERS, FormantModel
from edge.clusters.labels import RECORD
from edge.clusters.vector_model import FRAMES, SEGMENTS, STATISTICS, Cluster, Example, Space, VectorModel
from edge.errors import PhonotomeError
from edge.user_files import read_bytes

SIGNATURE = b".phonotype"
VERSION = (1, 0, 0)
LARGEST_BYTES = 4_000_000
_START = struct.Struct("<10s3HQ")
_DIGEST_BYTES = 32

Model = FormantModel | VectorModel


def to_bytes(model: Model) -> bytes:
    about: dict[str, Any] = {"identity": model.identity}
    sums = b""
    if isinstance(model, VectorModel):
        clusters = [[c.id, c.name, c.former, c.examples] for c in model.clusters]
        about |= {"space": model.space, "next_id": model.next_id, "clusters": clusters}
        sums = model.sums.astype("<f8").tobytes()
    packed = zlib.compress(json.dumps(about, separators=(",", ":"), sort_keys=True).encode() + b"\n" + sums)
    start, records = _START.pack(SIGNATURE, *VERSION, _DIGEST_BYTES + len(packed)), model.records().tobytes()
    return start + hashlib.sha256(start + packed + records).digest() + packed + records


def from_bytes(data: bytes) -> Model:
    """Raises `PhonotomeError` with the cause."""
    if len(data) > LARGEST_BYTES:
        raise PhonotomeError(f"a model has at most {LARGEST_BYTES // 10**6} MB")
    if len(data) < _START.size or not data.startswith(SIGNATURE):
        raise PhonotomeError("not a .phonotype model")
    _, *version, header_bytes = _START.unpack_from(data)
    header, payload = data[_START.size :][:header_bytes], data[_START.size + header_bytes :]
    if header_bytes and version[0] > VERSION[0]:
        raise PhonotomeError(f"the model is of format {'.'.join(map(str, version))}, which needs a later release")
    digest, packed = header[:_DIGEST_BYTES], header[_DIGEST_BYTES:]
    if header_bytes and digest != hashlib.sha256(data[: _START.size] + packed + payload).digest():
        raise PhonotomeError("the model is damaged: its checksum is wrong")
    try:
        records = np.frombuffer(payload, RECORD)
        if len(records) > MOST_CLUSTERS or not records["frames"].all() or (records["formants"] < 0).any():
            raise ValueError("its clusters are impossible")
        if not header_bytes:  # from the paper's own program, which stores no settings
            return FormantModel({"method": "paper"}, records)
        text, _, sums = zlib.decompressobj().decompress(packed, LARGEST_BYTES).partition(b"\n")
        about = json.loads(text)
        if dict(about["identity"])["method"] == "paper":
            return FormantModel(dict(about["identity"]), records)
        return _vector_model(about, sums)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError, zlib.error) as error:
        raise PhonotomeError(f"the model is damaged: {error}") from error


def _vector_model(about: dict[str, Any], packed_sums: bytes) -> VectorModel:
    dimensions, join, meet = about["space"]
    model = VectorModel(dict(about["identity"]), Space(int(dimensions), float(join), float(meet)))
    sums = np.frombuffer(packed_sums, "<f8").reshape(len(about["clusters"]), int(dimensions) + STATISTICS)
    if not (np.abs(sums) < 1e25).all() or not ((sums[:, [SEGMENTS, FRAMES]] >= 1) & (sums[:, [FRAMES]] < 1e15)).all():
        raise ValueError("its statistics are impossible")
    for (cluster_id, name, former, examples), row in zip(about["clusters"], sums, strict=True):
        heard = [Example(float(sure), str(source), float(start), float(end)) for sure, source, start, end in examples]
        model.add(Cluster(int(cluster_id), str(name), [int(i) for i in former], heard), row)
    model.next_id = max(model.next_id, int(about["next_id"]))
    return model


def load_model(path: Path) -> Model:
    data = read_bytes(path, "a model", LARGEST_BYTES)
    try:
        return from_bytes(data)
    except PhonotomeError as error:
        raise PhonotomeError(f"{path}: {error}") from error


def save_model(model: Model, path: Path) -> None:
    with replacing(path, durable=True) as file:
        file.write(to_bytes(model))


def check_alike(model: Model, other: Model) -> None:
    """Refuse `other` unless it was made with `model`'s settings and network."""
    ours, theirs = model.identity, other.identity
    names = ["method"] if ours["method"] != theirs["method"] else sorted(ours | theirs)
    differences = [
        f"{n} is {theirs.get(n, 'unknown')}, not {ours.get(n)}" for n in names if ours.get(n) != theirs.get(n)
    ]
    if differences or getattr(model, "space", None) != getattr(other, "space", None):
        raise PhonotomeError(
            f"the model was made with other settings: {'; '.join(differences) or 'its vectors differ'}"
        )


def merge_into(model: Model, other: Model) -> None:
    check_alike(model, other)
    model.absorb(other)  # type: ignore[arg-type]  # Alike models are of one class.
