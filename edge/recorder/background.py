"""The thread that uses spare time: it analyses again what live analysis could not finish, and learns."""

import threading
from collections.abc import Callable, Container

from edge.recorder.learning import CatchUp, labelling
from edge.recorder.passes import Knowledge
from edge.recorder.project import Project
from edge.recorder.stored import recipe_of
from edge.recorder.tiers import language_of

PAUSE_S = 0.2


class Background:
    def __init__(
        self, project: Project, elsewhere: Container[str], may_work: Callable[[], bool], warn: Callable[[str], None]
    ) -> None:
        self._project, self._elsewhere, self._may_work, self._warn = project, elsewhere, may_work, warn
        self._changed, self._closing = threading.Condition(), threading.Event()
        self._asked, self._done = 1, 0
        self._catch_up: CatchUp | None = None
        self._knowledge: Knowledge | None = None
        self._thread = threading.Thread(target=self._run, name="background", daemon=True)

    def start(self) -> None:
        self._thread.start()

    @property
    def problems(self) -> list[str]:
        return list(self._catch_up.problems.values()) if self._catch_up else []

    @property
    def busy(self) -> bool:
        return self._done != self._asked

    def knowledge(self, *, fresh: bool = False) -> Knowledge:
        if fresh or not self._knowledge:
            recipe = recipe_of(self._project)
            language = language_of(self._project, recipe)
            if "phones" in recipe.plan.tiers:
                _ = language.statistics  # worked out now, and not when a phone is waiting
            self._knowledge = Knowledge(recipe, labelling(self._project, recipe).model, language)
        return self._knowledge

    def wake(self) -> None:
        with self._changed:
            self._asked += 1
            self._changed.notify_all()

    def wait(self, timeout_s: float | None) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self.busy, timeout_s)

    def close(self, wait_s: float) -> None:
        self._closing.set()
        self.wake()
        if self._thread.is_alive():
            self._thread.join(wait_s)

    def _run(self) -> None:
        while not self._closing.is_set():
            asked = self._asked
            try:
                self._work()
            except Exception as error:  # It is tried again after the next take.
                self._warn(f"Analysis failed: {error}")
            with self._changed:
                self._done = asked
                self._changed.notify_all()
                self._changed.wait_for(lambda: self.busy)
        self._project.db.close()

    def _work(self) -> None:
        self._catch_up = self._catch_up or CatchUp(self._project, self.knowledge().recipe, self._elsewhere)
        known = len(self.problems)
        for _ in self._catch_up.steps():
            while not self._may_work() and not self._closing.wait(PAUSE_S):
                pass
            if self._closing.is_set():
                return
        for problem in self.problems[known:]:
            self._warn(problem)
        self.knowledge(fresh=True)
