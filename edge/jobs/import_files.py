"""Recordings and corrections made elsewhere, into a project."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from edge.audio.finding import Input, PathLike, find_sounds
from edge.errors import PhonotomeError
from edge.jobs.workers import progress_bar, size_of
from edge.recorder.consent import checked_names, level_of, set_consent
from edge.recorder.ids import random_id
from edge.recorder.importing import import_sound
from edge.recorder.learning import CatchUp, learn
from edge.recorder.project import Project, is_project
from edge.recorder.readback import SUFFIXES, find_owner, read_annotations, read_back
from edge.recorder.repair import repair
from edge.recorder.stored import recipe_of
from edge.recorder.takes import Take
from edge.recorder.tiers import Annotator, given_language


@dataclass(frozen=True)
class Import:
    added: list[Take] = field(default_factory=list)
    known: list[tuple[Path, Take]] = field(default_factory=list)
    """Files whose sound the project already had."""
    corrected: list[tuple[Path, Take, int]] = field(default_factory=list)
    """Each TextGrid and ELAN file that was read, with the number of changes in it."""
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
    """Add sound files, or folders of them, as takes in order of name, each once, and analyse them. Then read back
    what was changed in the TextGrids and ELAN files among them.

    The project is made if need be. Without `consent`, a known speaker keeps theirs and a new one has none.
    """
    names, result = checked_names(speakers), Import()
    inputs, annotated = _find([Path(files)] if isinstance(files, str | os.PathLike) else list(map(Path, files)))
    if not inputs and not is_project(Path(project)):
        raise PhonotomeError(f"{project} is not a project yet; import the sound files with their annotations")
    sounds: dict[Path, Take] = {}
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
                    sounds |= {path.resolve(): take, path.with_suffix("").resolve(): take}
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
        if annotated:
            _read_back(opened, annotated, sounds, result)
    return result


def _find(places: list[Path]) -> tuple[list[Input], list[Path]]:
    """The sounds and the annotation files."""
    named = {place for place in places if place.suffix.lower() in SUFFIXES and not place.is_dir()}
    inside = {
        path
        for place in filter(Path.is_dir, places)
        for path in place.rglob("*")
        if path.suffix.lower() in SUFFIXES and not any(part.startswith(".") for part in path.relative_to(place).parts)
    }
    annotated = sorted(path for path in named | inside if not path.name.startswith("._"))
    with suppress(*[PhonotomeError] * bool(annotated)):
        return find_sounds(place for place in places if place not in named), annotated
    return [], annotated


def _read_back(project: Project, paths: list[Path], sounds: dict[Path, Take], result: Import) -> None:
    annotator = Annotator(project)
    for path in paths:
        try:
            file = read_annotations(path)
            take, changes, notes = read_back(project, annotator, file, *find_owner(project, file, sounds))
        except PhonotomeError as error:
            result.errors.append(str(error))
        else:
            result.corrected.append((path, take, changes))
            result.notes.extend(f"{path}: {note}" for note in notes)
    learn(project)
