"""The model, language and sample of sounds that the views label with, each made again only after a change."""

import threading
from contextlib import suppress

from edge.analysis.language import Language
from edge.recorder.learning import Labelling, labelling
from edge.recorder.project import TEAM_MODEL, Project
from edge.recorder.sounds import Sounds
from edge.recorder.stored import recipe_of
from edge.recorder.tiers import Annotator, language_of
from edge.recorder.words import work_stamp


class Labels:
    """Any thread may call any method."""

    def __init__(self, project: Project) -> None:
        self._project, self.recipe = project, recipe_of(project)
        self.work_seen: list[float] | None = None
        """The `work_stamp` of the corrections that the language has learnt from."""
        self._model_lock, self._language_lock = threading.RLock(), threading.Lock()
        self._labelling: tuple[object, Labelling] | None = None
        self._sounds: tuple[Labelling, Sounds] | None = None
        self._language = Language()

    def names_stamp(self) -> list[object]:
        db = self._project.db
        return [*db.run("SELECT count(*), total(retired) FROM namings")[0], db.get("team names")]

    def sounds(self) -> Sounds:
        with self._model_lock:
            current = self._current_labelling()
            if not self._sounds or self._sounds[0] is not current:
                self._sounds = current, Sounds(self._project, self.recipe.key, current)
            return self._sounds[1]

    def annotator(self, *, fresh: bool = False) -> Annotator:
        """Unless it is `fresh`, its suggestions may not have learnt from the last few corrections."""
        if fresh or self.work_seen is None:
            with self._language_lock:
                if (stamp := work_stamp(self._project)) != self.work_seen:
                    language = language_of(self._project, self.recipe)
                    if "phones" in self.recipe.plan.tiers:
                        _ = language.statistics
                    self._language, self.work_seen = language, stamp
        return Annotator(self._project, self._current_labelling().model, self._language)

    def _current_labelling(self) -> Labelling:
        """With the takes that are learnt, and the names that stand, at this moment."""
        with self._model_lock:
            stamp = [self._project.db.get("learnt"), *self.names_stamp()]
            with suppress(OSError):
                stamp.append((self._project.folder / TEAM_MODEL).stat().st_mtime_ns)
            if not self._labelling or self._labelling[0] != stamp:
                self._labelling = stamp, labelling(self._project, self.recipe)
            return self._labelling[1]
