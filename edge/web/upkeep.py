"""What views need and must not wait for, kept ready by one thread that rests while a take is recorded."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Self

from edge.analysis.language import Language
from edge.recorder.glances import Glance, glance_at, stale_takes, store_glances
from edge.recorder.learning import Labelling, labelling
from edge.recorder.project import TEAM_MODEL, Project
from edge.recorder.recorder import Recorder
from edge.recorder.sounds import Sounds
from edge.recorder.stored import recipe_of
from edge.recorder.takes import Take, list_takes
from edge.recorder.tiers import Annotator, language_of
from edge.sync.outbox import copied
from edge.sync.service import BackgroundSync, SyncStatus

TICK_S = 1.0
SETTLE_S = 20  # Corrections change the suggestions only after a rest, so that labels do not shift under a finger.
STATUS_EVERY_S = 2
GLANCES_AT_ONCE = 200
QUICK_TAKE_S = 30

_NAMES = "SELECT count(*), total(retired) FROM namings"
_WORK = """SELECT count(*), total(undone), (SELECT total(revision) FROM takes WHERE form != '')
    FROM marks WHERE tier = 'phones'"""


class Upkeep:
    def __init__(self, project: Project, recorder: Recorder, sync: BackgroundSync) -> None:
        self._project, self._recorder, self._sync, self._recipe = project, recorder, sync, recipe_of(project)
        self.backed_up: Callable[[], set[str]] = set
        """Gives the ids of the takes that have a verified copy elsewhere than on the hub."""
        self.waiting = 0
        """How many takes the search has yet to see as they are."""
        self.problem: str | None = None
        self._model_lock, self._language_lock = threading.RLock(), threading.Lock()
        self._labelling: tuple[object, Labelling] | None = None
        self._sounds: tuple[Labelling, Sounds] | None = None
        self._language: tuple[object, Language] | None = None
        self._status: SyncStatus | None = None
        self._status_at, self._status_wanted, self._settled_at = 0.0, True, 0.0
        self._edition: object = None
        self._owed: tuple[object, list[str]] = None, []
        self._wake, self._closing = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name="upkeep", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join(5)

    def wake(self, *, everything: bool = False) -> None:
        """With `everything`, corrections do not wait to settle."""
        self._edition, self._settled_at = None, 0.0 if everything else self._settled_at
        self._wake.set()

    def edited(self, take: Take) -> None:
        """A short take is listed anew at once."""
        self._settled_at = time.monotonic() + SETTLE_S
        if take.duration_s < QUICK_TAKE_S and take.analysis == self._recipe.key:
            deque(self._glance_at([take.id], self.waiting), 0)
        self.wake()

    def labelling(self) -> Labelling:
        """With the takes that are learnt, and the names that stand, at this moment."""
        with self._model_lock:
            stamp = [self._project.db.get("learnt"), *self._project.db.run(_NAMES)[0]]
            with suppress(OSError):
                stamp.append((self._project.folder / TEAM_MODEL).stat().st_mtime_ns)
            if not self._labelling or self._labelling[0] != stamp:
                self._labelling = stamp, labelling(self._project, self._recipe)
            return self._labelling[1]

    def sounds(self) -> Sounds:
        with self._model_lock:
            labelling = self.labelling()
            if not self._sounds or self._sounds[0] is not labelling:
                self._sounds = labelling, Sounds(self._project, self._recipe.key, labelling)
            return self._sounds[1]

    def annotator(self, *, fresh: bool = False) -> Annotator:
        """Unless it is `fresh`, its suggestions may not have learnt from the last few corrections."""
        if fresh or not self._language:
            with self._language_lock:
                stamp = list(self._project.db.run(_WORK)[0])
                if not self._language or self._language[0] != stamp:
                    language = language_of(self._project, self._recipe)
                    if "phones" in self._recipe.plan.tiers:
                        _ = language.statistics
                    self._language = stamp, language
        return Annotator(self._project, self.labelling().model, self._language[1])

    def sync_status(self) -> SyncStatus | None:
        """As it was a moment ago; None at first."""
        self._status_wanted = True
        self._wake.set()
        return self._status

    def _run(self) -> None:
        steps: Iterator[None] = iter(())
        with self._project:
            while not self._closing:
                try:
                    self._update_status()
                    if self._recorder.state().recording or next(steps, True):
                        self._wake.wait(TICK_S)
                        self._wake.clear()
                        steps = steps if self._recorder.state().recording else self._work()
                except Exception as error:  # It is tried again after the next change.
                    self.problem = f"The list of takes is not up to date: {error}"

    def _update_status(self) -> None:
        if self._status_wanted and time.monotonic() > self._status_at + STATUS_EVERY_S:
            self._status_wanted, self._status_at = False, time.monotonic()
            takes = set(self._project.db.column("SELECT id FROM takes WHERE frames IS NOT 0"))
            status = self._sync.status()
            self._status = status._replace(takes_without_copy=len(takes - copied(self._project) - self.backed_up()))

    def _work(self) -> Iterator[None]:
        db, settled = self._project.db, time.monotonic() > self._settled_at
        if (edition := (db.edition(), settled)) == self._edition:
            return
        self._edition, before = edition, self._language
        self.annotator(fresh=settled)
        if before and before is not self._language:
            self._recorder.refresh()
        self.sounds()
        stale = self._stale(settled=settled)
        for first in range(0, len(stale), GLANCES_AT_ONCE):
            yield from self._glance_at(stale[first : first + GLANCES_AT_ONCE], len(stale) - first)
        yield from self._glance_again()
        self.waiting, self.problem = len(self._owed[1]), None

    def _glance_again(self) -> Iterator[None]:
        """Names and corrections change the labels of every take. It gives way to a change, and goes on after it."""
        db, language = self._project.db, self._recipe.settings.analysis.language
        stamp = [self._language and self._language[0], *db.run(_NAMES)[0], db.get("team names"), language]
        if db.get("glanced") not in (None, stamp):
            if self._owed[0] != stamp:
                self._owed = stamp, db.column("SELECT take FROM glances ORDER BY certainty")
            while owed := self._owed[1]:
                yield from self._glance_at(owed[:GLANCES_AT_ONCE], len(owed))
                del owed[:GLANCES_AT_ONCE]
                if self._edition is None:
                    return
        db.put("glanced", stamp)

    def _stale(self, *, settled: bool) -> list[str]:
        """A long take that is being corrected is not gone through after each edit."""
        known = set() if settled else set(self._project.db.column("SELECT take FROM glances"))
        return [take for take in stale_takes(self._project, self._recipe.key) if take not in known]

    def _glance_at(self, takes: list[str], waiting: int) -> Iterator[None]:
        annotator, glances, self.waiting = self.annotator(), list[Glance](), waiting
        for take_id in takes:
            for take in list_takes(self._project, "takes.id = ? AND analysis = ?", take_id, self._recipe.key):
                glances.append((yield from glance_at(self._project, annotator, take)))
        store_glances(self._project, glances)
