"""A take that is under way, and the thread that enters it in the database while nothing else waits."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from edge.audio.takes import Format
from edge.recorder.consent import set_speakers
from edge.recorder.ids import take_id
from edge.recorder.project import Project
from edge.recorder.stored import Keeper
from edge.recorder.takes import add_take, update_take

MOST_EVENTS = 1000  # gaps, or changes of level, that a take lists


@dataclass(eq=False)
class OpenTake:
    secret: str
    number: int
    format: Format
    speakers: list[str]
    columns: dict[str, Any]
    frames: int = 0
    clipped: int = 0
    gaps: list[list[float]] = field(default_factory=list)
    exactness: list[list[float]] = field(default_factory=list)
    ending: str = ""
    stored_frames: int | None = None
    """Set when its file is closed."""
    closed: threading.Event = field(default_factory=threading.Event)

    @cached_property
    def id(self) -> str:
        return take_id(self.secret)

    @property
    def duration_s(self) -> float:
        return self.frames / self.format.rate_hz

    def note_gap(self, lost_s: float) -> None:
        if len(self.gaps) < MOST_EVENTS:
            self.gaps.append([round(self.duration_s, 6), 0])
        self.gaps[-1][1] = round(self.gaps[-1][1] + lost_s, 3)

    def note_level(self, at_s: float, level: int) -> None:
        if len(self.exactness) < MOST_EVENTS and (not self.exactness or self.exactness[-1][1] != level):
            self.exactness.append([round(at_s, 3), level])


class Ledger:
    def __init__(self, project: Project, warn: Callable[[str], None], settled: Callable[[], None]) -> None:
        self._project, self._warn, self._settled = project, warn, settled
        self._thread = ThreadPoolExecutor(1, "ledger")
        self._passes: dict[str, Keeper | None] = {}
        self.unsettled: set[str] = set()
        """Takes whose file or whose live analysis has not ended."""

    def submit(self, write: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                write()
            except Exception as error:  # The sound is in its file, where the next start finds it.
                self._warn(f"The database could not be written: {error}")

        self._thread.submit(guarded)

    def begin(self, take: OpenTake) -> None:
        self.unsettled.add(take.id)
        self.update(take)

    def update(self, take: OpenTake) -> None:
        self.submit(lambda: self._enter(take))

    def stored(self, take: OpenTake) -> None:
        self.submit(lambda: self._settle(take))

    def analysed(self, take: OpenTake, keeper: Keeper | None) -> None:
        """Live analysis has ended, with a whole pass at full exactness or without."""

        def write() -> None:
            self._passes[take.id] = keeper
            self._settle(take)

        self.submit(write)

    def close(self) -> None:
        self._thread.submit(self._project.db.close)
        self._thread.shutdown()

    def _enter(self, take: OpenTake) -> None:
        project, (rate_hz, channels, sample_bytes) = self._project, take.format
        with project.db.change():
            if not take.closed.is_set() and not project.db.value("SELECT 1 FROM takes WHERE id = ?", take.id):
                shape = {"rate_hz": rate_hz, "channels": channels, "bits": 8 * sample_bytes}
                add_take(project, take.secret, take.number, **shape, **take.columns)
                set_speakers(project, take.id, take.speakers)
            heard = {"gaps": take.gaps[:], "clipped": take.clipped, "exactness": take.exactness[:]}
            update_take(project, take.id, frames=take.stored_frames, ending=take.ending, **heard)

    def _settle(self, take: OpenTake) -> None:
        if take.stored_frames is None or take.id not in self.unsettled:
            return
        try:
            with self._project.db.change():
                self._enter(take)
                if not take.stored_frames:
                    self._project.db.run("DELETE FROM takes WHERE id = ?", take.id)
                elif (keeper := self._passes.get(take.id)) and take.stored_frames == take.frames:
                    keeper.finish()
        finally:
            take.closed.set()
            if self._passes.pop(take.id, False) is not False:
                self.unsettled.discard(take.id)
                self._settled()
