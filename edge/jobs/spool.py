"""Keeps findings between analysis and labelling, which has to wait until the model has learnt from every file."""

import os
import pickle
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.analysis.findings import SEGMENT, Findings

IN_MEMORY_BYTES = 200_000


@dataclass(frozen=True)
class Parcel:
    """One recording's findings on their way from a worker: the bytes, or a file if they are many."""

    data: bytes
    path: str | None


def pack(findings: Iterable[Findings], folder: str) -> Parcel:
    held, path = bytearray(), None
    for found in findings:
        held += pickle.dumps((found.segments.tobytes(), *found[1:]), 5)
        if len(held) > IN_MEMORY_BYTES:
            path = path or f"{folder}/{os.urandom(8).hex()}"
            with Path(path).open("ab") as file:
                file.write(held)
            held.clear()
    return Parcel(bytes(held), path)


class Spool:
    """A private folder, which goes when this object does."""

    def __init__(self) -> None:
        self.folder = tempfile.mkdtemp(prefix="phonotome-")
        self._file = Path(self.folder, "all").open("w+b")  # noqa: SIM115
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        weakref.finalize(self, self._file.close)

    def keep(self, parcel: Parcel) -> range:
        start = self._file.seek(0, os.SEEK_END)
        if parcel.path:
            with Path(parcel.path).open("rb") as file:
                shutil.copyfileobj(file, self._file)
            Path(parcel.path).unlink()
        self._file.write(parcel.data)
        return range(start, self._file.tell())

    def read(self, kept: range) -> Iterator[tuple[Findings, bool]]:
        """Each findings, with whether it is the recording's last."""
        at = kept.start
        while at < kept.stop:
            self._file.seek(at)
            segments, *rest = pickle.load(self._file)
            at = self._file.tell()
            yield Findings(np.frombuffer(segments, SEGMENT), *rest), at >= kept.stop
