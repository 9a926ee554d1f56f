"""Recordings made elsewhere, into a project."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from edge.audio.finding import PathLike, find_sounds
from edge.errors import PhonotomeError
from edge.jobs.workers import progress_bar, size_of
from edge.recorder.consent import checked_names, level_of, set_consent
from edge.recorder.ids import random_id
from edge.recorder.importing import import_sound
from edge.recorder.learning import CatchUp
from edge.recorder.project import Project
from edge.recorder.repair import repair
from edge.recorder.stored import recipe_of
from edge.recorder.takes import Take
from edge.recorder.tiers import given_language


@dataclass(frozen=True)
class Import:
    added: list[Take] = field(default_factory=list)
    known: list[tuple[Path, Take]] = field(default_factory=list)
    """Files whose sound the project already had."""
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def import_files(
    project: PathLike,
    files: PathLike | Iterable[PathLike],
    *,
    speakers: Sequence[str] = (),
    consent: str | None = None,
    method: str | None = None,
    language: str | None = None,
    settings_file: PathLike | None = None,
    progress: bool = False,
) -> Import:
    """Add sound files, or folders of them, as takes in order of name, each once, and analyse them.

    The project is made if need be. Without `consent`, a known speaker keeps theirs and a new one has none.
    """
    names, inputs, result = checked_names(speakers), find_sounds(files), Import()
    unnamed = f"unnamed {random_id()[:8]}"
    if consent is not None and level_of(consent) and not names:
        names = [unnamed]  # so that the consent can be withdrawn
    with Project(project, create=True) as opened, opened.writing():
        with opened.db.change():
            options = {"analysis": {"method": method, "language": language}}
            opened.configure(options, Path(settings_file) if settings_file else None)
            given_language(recipe_of(opened))
            for name in names if consent is not None else ():
                set_consent(opened, name, consent or "")
        result.notes.extend(repair(opened))
        with progress_bar(sum(size_of(item.path) for item in inputs), shown=progress) as advance:
            for path, _ in inputs:
                try:
                    take, new, notes = import_sound(opened, path, names)
                except PhonotomeError as error:
                    result.errors.append(str(error))
                else:
                    result.added.extend([take] if new else [])
                    result.known.extend([] if new else [(path, take)])
                    result.notes.extend(f"{path}: {note}" for note in notes)
                advance(size_of(path))
        opened.db.run("DELETE FROM speakers WHERE name = ? AND id NOT IN (SELECT speaker FROM voices)", unnamed)
        catch_up, bytes_per_s = CatchUp(opened), 32_000
        with progress_bar(int(sum(take.duration_s for take in result.added) * bytes_per_s), shown=progress) as advance:
            for seconds in catch_up.steps():
                advance(seconds * bytes_per_s)
        result.errors.extend(catch_up.problems.values())
    return result
