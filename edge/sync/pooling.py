"""The team's model, as a function of the set of takes.

Takes are the leaves of a tree that is laid out by their ids. Each small branch is learnt segment by segment, and
larger ones merge their halves. Branches are kept, so a new take costs one path of the tree.
"""

import hashlib
import json
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec
import numpy as np

from edge.analysis.findings import Findings
from edge.clusters.naming import Naming, apply_names, vectors_at
from edge.clusters.phonotype import Model, from_bytes, merge_into, to_bytes
from edge.database import Database
from edge.dsp.gateway import Floats
from edge.recorder.marks import Mark, learnable
from edge.sync.bundles import Kind, Notes, findings_in, unpack
from edge.sync.messages import Team, encode

BRANCH_SEGMENTS, BRANCH_TAKES = 16_384, 1024
REMEMBERED_BYTES = 12_000


class Leaf(NamedTuple):
    take: str
    digest: str
    segments: int
    excluded: str


class Tree:
    """`kept` and `keep` remember branches by their keys."""

    def __init__(
        self,
        kind: Kind,
        findings: Callable[[Leaf], Findings],
        kept: Callable[[str], bytes | None],
        keep: Callable[[str, bytes], object],
    ) -> None:
        self._kind, self._findings, self._kept, self._keep = kind, findings, kept, keep
        self.keys: set[str] = set()
        """Of every branch of the tree."""

    def model(self, leaves: Sequence[Leaf]) -> Model:
        """The leaves are in order of id."""
        return from_bytes(self._branch(leaves)[1]())

    def _branch(self, leaves: Sequence[Leaf]) -> tuple[str, Callable[[], bytes]]:
        """Its key, and how to get its model."""
        halves = []
        if len(leaves) > BRANCH_TAKES or (len(leaves) > 1 and sum(leaf.segments for leaf in leaves) > BRANCH_SEGMENTS):
            first, last = (int(leaf.take, 16) for leaf in (leaves[0], leaves[-1]))
            bit = (first ^ last).bit_length() - 1
            middle = bisect_left(leaves, f"{last >> bit << bit:016x}", key=lambda leaf: leaf.take)
            halves = [self._branch(leaves[:middle]), self._branch(leaves[middle:])]
        key = hashlib.sha256(msgspec.json.encode([self._kind.pool, [key for key, _ in halves] or leaves])).hexdigest()
        self.keys.add(key)

        def model() -> bytes:
            if (data := self._kept(key)) is None:
                parts = [from_bytes(half()) for _, half in halves]
                if parts:
                    merge_into(*parts)
                self._keep(key, data := to_bytes(parts[0] if parts else self._learnt(leaves)))
            return data

        return key, model

    def _learnt(self, leaves: Sequence[Leaf]) -> Model:
        model = self._kind.new_model()
        for leaf in leaves:
            model.learn(learnable(self._findings(leaf), [Mark(*mark) for mark in json.loads(leaf.excluded)]), leaf.take)
        return model


def stored_findings(db: Database, pool: str, take: str) -> Findings:
    data = db.value("SELECT data FROM results WHERE take = ? AND pool = ?", take, pool)
    return (_findings if len(data) < REMEMBERED_BYTES else _findings.__wrapped__)(data)


@lru_cache(256)
def _findings(data: bytes) -> Findings:
    """Short takes are remembered, since each newcomer to a branch has all its neighbours learnt again."""
    kind, (packed,) = unpack(data)
    return findings_in(kind, packed)


def repool(db: Database, pool: str) -> None:
    """Bring a pool's model up to date, or drop the pool if it has no takes."""
    query = "SELECT take, digest, segments, excluded FROM results JOIN takes ON take = id WHERE pool = ? ORDER BY take"
    leaves, keys = [Leaf(*row) for row in db.run(query, pool)], set[str]()
    if leaves:
        tree = Tree(
            msgspec.json.decode(db.value("SELECT kind FROM pools WHERE id = ?", pool), type=Kind),
            lambda leaf: stored_findings(db, pool, leaf.take),
            lambda key: db.value("SELECT model FROM branches WHERE key = ?", key),
            lambda key, data: db.run("INSERT INTO branches VALUES (?, ?, ?)", key, pool, data),
        )
        model, (namings, retired), keys = tree.model(leaves), namings_in(db, pool), tree.keys
        team = encode(Team(apply_names(model, namings), retired), to_bytes(model))
        db.run("UPDATE pools SET team = ?, sha256 = ? WHERE id = ?", team, hashlib.sha256(team).hexdigest(), pool)
    else:
        db.run("DELETE FROM pools WHERE id = ?", pool)
    unused = "DELETE FROM branches WHERE pool = ? AND key NOT IN (SELECT value FROM json_each(?))"
    db.run(unused, pool, json.dumps(list(keys)))


def namings_in(db: Database, pool: str) -> tuple[list[Naming], list[str]]:
    """Those that stand, and the ids of those that were ended."""
    vectors: dict[tuple[str, str, str], list[Floats]] = {}
    retired: set[str] = set()
    query = "SELECT id, notes FROM takes JOIN results ON take = id WHERE named AND pool = ? ORDER BY id"
    for take, notes in db.run(query, pool):
        found = stored_findings(db, pool, take)
        for anchored in msgspec.json.decode(notes, type=Notes).anchors:
            retired |= {*anchored.replaces, *[anchored.naming] * anchored.retired}
            key = anchored.naming, anchored.name, anchored.author
            vectors.setdefault(key, []).append(vectors_at(found, anchored.times_s))
    namings = [Naming(*key, np.concatenate(parts)) for key, parts in sorted(vectors.items()) if key[0] not in retired]
    return namings, sorted(retired)
