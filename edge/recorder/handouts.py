"""The annotations that left the project in files. A file that comes back is compared with them, so that a label
which the machine has changed since is not mistaken for a person's correction."""

import hashlib
import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from edge.annotations.textgrid import Interval
from edge.recorder.project import Project

KEPT = 20  # for each take
AT_ONCE = 2000

Tiers = Mapping[str, Sequence[Interval]]


class Handout(NamedTuple):
    take: str
    digest: str
    data: bytes
    edit: str | None
    """The edit that a file which was read back became."""


def handout_of(take: str, tiers: Tiers, edit: str | None = None) -> Handout:
    """As lines of JSON, each with a tier's name and its next intervals."""
    packer, data = zlib.compressobj(), b""
    for name, tier in tiers.items():
        for first in range(0, len(tier) or 1, AT_ONCE):
            rows = [(round(a, 6), round(b, 6), label) for a, b, label in tier[first : first + AT_ONCE]]
            data += packer.compress(json.dumps([name, rows]).encode() + b"\n")
    data += packer.flush()
    return Handout(take, hashlib.sha256(data + (edit or "").encode()).hexdigest()[:16], data, edit)


def keep(project: Project, handouts: Sequence[Handout]) -> None:
    """Those that are known cost no write."""
    db, known = project.db, "SELECT 1 FROM handouts WHERE take = ? AND digest = ?"
    if new := [handout for handout in handouts if not db.value(known, *handout[:2])]:
        with db.change():
            rows = [(*handout[1:], handout.take) for handout in new]
            db.run_each("INSERT OR IGNORE INTO handouts SELECT id, ?, ?, ? FROM takes WHERE id = ?", rows)
            oldest = f"SELECT rowid FROM handouts WHERE take = ? ORDER BY rowid DESC LIMIT -1 OFFSET {KEPT}"
            db.run_each(f"DELETE FROM handouts WHERE rowid IN ({oldest})", [handout[:1] for handout in new])


def handed_out(project: Project, take: str) -> Iterator[Tiers]:
    """Newest first, without the files whose reading back was undone."""
    undone = "SELECT edit FROM marks WHERE take = ?1 AND undone"
    query = f"SELECT data FROM handouts WHERE take = ?1 AND ifnull(edit, '') NOT IN ({undone}) ORDER BY rowid DESC"
    for data in project.db.column(query, take):
        tiers: dict[str, list[Interval]] = {}
        for name, rows in map(json.loads, zlib.decompress(data).splitlines()):
            tiers.setdefault(name, []).extend(map(Interval._make, rows))
        yield tiers
