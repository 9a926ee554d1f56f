"""The thread that puts sound on the card. A slow card delays nothing else."""

import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from edge.audio.takes import TakeFile
from edge.recorder.health import seconds_left
from edge.recorder.ledger import Ledger, OpenTake
from edge.recorder.takes import stem_of

SAVE_EVERY_S = 0.8
MOST_QUEUED_BYTES = 32 << 20  # 43 s at the highest quality, and nearly four minutes at the default
_HURRY_BYTES = 1 << 20


class DiskWriter:
    """`failed` hears of a take that cannot go on, with its ending and the cause."""

    def __init__(self, folder: Path, ledger: Ledger, failed: Callable[[OpenTake, str, str], None]) -> None:
        self._folder, self._ledger, self._failed = folder, ledger, failed
        self._queue: deque[tuple[OpenTake, bytes | None]] = deque()
        self._queued = self._taken = 0  # bytes, each counted by one thread
        self._wake, self._closing = threading.Event(), False
        self._file: TakeFile | None = None
        self._broken: OpenTake | None = None
        self._thread = threading.Thread(target=self._run, name="disk")
        self._thread.start()

    @property
    def congested(self) -> bool:
        return self._queued - self._taken > MOST_QUEUED_BYTES

    def put(self, take: OpenTake, data: bytes | None) -> None:
        """None ends the take."""
        self._queue.append((take, data))
        self._queued += len(data or b"")
        if data is None or self._queued - self._taken > _HURRY_BYTES:
            self._wake.set()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join()

    def _run(self) -> None:
        due = 0.0
        while not self._closing or self._queue:
            self._wake.wait(0 if self._closing else due - time.monotonic())
            self._wake.clear()
            due, size, take = time.monotonic() + SAVE_EVERY_S, 0, None
            while self._queue and size < _HURRY_BYTES:
                take, data = self._queue.popleft()
                if data is None:
                    self._end(take)
                else:
                    size, self._taken = size + len(data), self._taken + len(data)
                    self._guarded(take, self._add, data)
            if self._queue:
                self._wake.set()
            if take and self._file:
                self._guarded(take, self._save)

    def _guarded(self, take: OpenTake, write: Callable[..., None], *data: bytes) -> None:
        try:
            if take is not self._broken:
                write(take, *data)
        except OSError as error:
            self._broken = take
            self._failed(take, "disk error", f"the sound cannot be written ({error.strerror})")

    def _add(self, take: OpenTake, data: bytes) -> None:
        self._file = self._file or TakeFile(self._folder / f"{stem_of(take.number, take.id)}.wav", take.format)
        self._file.add(data)

    def _save(self, take: OpenTake) -> None:
        if self._file:
            self._file.save()
        if seconds_left(self._folder, take.format) < 1:
            self._failed(take, "disk full", "the disk is full")

    def _end(self, take: OpenTake) -> None:
        file, self._file = self._file, None
        try:
            take.stored_frames = file.close() if file else 0
            if file and not take.stored_frames:
                file.path.unlink()
        except OSError as error:  # It stays open in the database, for the next start to repair.
            self._failed(take, "disk error", f"take {take.number} cannot be closed ({error.strerror})")
            take.closed.set()
        self._ledger.stored(take)
