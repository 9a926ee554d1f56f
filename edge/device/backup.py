"""A copy of a project that is read back from its disk and compared. It is a project itself."""

import hashlib
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from edge.atomic import replacing, sync_folder
from edge.errors import PhonotomeError
from edge.recorder.consent import ERASED
from edge.recorder.project import DATABASE, ENROLMENT, TAKES, Project
from edge.recorder.takes import checksum, list_takes, path_of
from edge.sync.outbox import own_name

CHUNK = 1 << 20
_STATE = "backed up"


@dataclass
class Backup:
    folder: Path
    takes: int = 0
    """That are there and right."""
    copied: int = 0
    """Files that were new or had changed."""
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def backed_up(project: Project) -> set[str]:
    """The ids of the takes that the last backup checked."""
    return set(project.db.get(_STATE, []))


def digest_on_disk(path: Path, size: int | None = None) -> str:
    """The SHA-256 of a file's first bytes, as the disk and not the kernel's cache has them."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        left = path.stat().st_size if size is None else size
        while data := file.read(min(CHUNK, left)):
            digest.update(data)
            left -= len(data)
    return digest.hexdigest()


def back_up(project: Project, disk: Path) -> Backup:
    """Into a folder that is this project's alone, so that one stick serves a team."""
    if disk.resolve().is_relative_to(project.folder.resolve()):
        raise PhonotomeError("a backup cannot go inside its project")
    result, good = Backup(disk / f"phonotome-{own_name(project)}"), []
    if result.folder.resolve() == project.folder.resolve():
        raise PhonotomeError(f"{project.folder} is that backup itself")
    (result.folder / TAKES).mkdir(parents=True, exist_ok=True)
    for draft in result.folder.rglob(".*.part"):
        draft.unlink()
    with tempfile.TemporaryDirectory(prefix=".backup", dir=project.folder) as scratch:
        # The database is fixed first, so that every take that it lists is among those copied.
        project.db.run("VACUUM INTO ?", str(snapshot := Path(scratch, DATABASE)))
        for take in list_takes(project, "frames IS NOT 0"):
            if take.frames is None:
                result.notes.append(f"Take {take.number} is still being recorded, and is left out.")
                continue
            try:
                _copy(
                    path_of(project, take), result.folder / TAKES / f"{take.stem}.wav", checksum(project, take), result
                )
                good.append(take.id)
            except PhonotomeError as error:
                result.errors.append(str(error))
        _remove_erased(project, result)
        _keep_other_database(project, result)
        _copy(snapshot, result.folder / DATABASE, digest_on_disk(snapshot), result)
    for path in sorted(project.folder.rglob("*")):
        own = path.relative_to(project.folder)
        hidden = any(part.startswith(".") for part in own.parts)
        # The hub's key stays on the recorder: a stick is easily lost.
        apart = (
            own.name == ENROLMENT or own.parts[0].startswith(DATABASE) or (own.parts[0], own.suffix) == (TAKES, ".wav")
        )
        if not hidden and not apart and path.is_file():
            _copy(path, result.folder / own, None, result)
    sync_folder(disk)
    project.db.put(_STATE, good)
    result.takes = len(good)
    return result


def _copy(source: Path, target: Path, digest: str | None, result: Backup) -> None:
    """A source that no longer has its `digest` never replaces the copy."""
    if target.exists() and digest_on_disk(target) == (digest or digest_on_disk(source)):
        return
    if not source.exists():
        raise PhonotomeError(f"{source} is missing")
    if (size := source.stat().st_size) > shutil.disk_usage(result.folder).free:
        raise OSError(f"the backup's disk is full: {source.name} needs {size / 1e6:,.0f} MB")
    read, existed = hashlib.sha256(), target.exists()
    with source.open("rb") as original, replacing(target, durable=True) as copy:
        while data := original.read(CHUNK):
            read.update(data)
            copy.write(data)
        if (changed := digest not in (None, read.hexdigest())) and existed:
            raise PhonotomeError(f"{source.name} has changed since it was recorded; its earlier copy is kept")
    if digest_on_disk(target) != read.hexdigest():
        raise OSError(f"{target.name} does not read back as it was written; use another disk")
    result.copied += 1
    if changed:
        raise PhonotomeError(f"{source.name} has changed since it was recorded; it is copied as it is")


def _remove_erased(project: Project, result: Backup) -> None:
    """A take leaves a backup only when a person has erased it."""
    erased = set(project.db.column("SELECT subject FROM withdrawals WHERE level = ?", ERASED))
    erased -= set(project.db.column("SELECT id FROM takes"))
    for path in (result.folder / TAKES).glob("*.wav"):
        if path.stem.rpartition("-")[2] in erased:
            path.unlink()


def _keep_other_database(project: Project, result: Backup) -> None:
    """The backup may be of a later state than a project that was restored from elsewhere."""
    path, known = result.folder / DATABASE, set(project.db.column("SELECT id FROM takes"))
    others = {file.stem.rpartition("-")[2] for file in (result.folder / TAKES).glob("[0-9]*.wav")} - known
    if others and path.exists():
        result.notes.append(f"It also holds {len(others)} takes that the project lacks.")
        with closing(sqlite3.connect(path)) as old:
            described = others & {take for (take,) in old.execute("SELECT id FROM takes")}
        if described:
            path.rename(path.with_name(f"earlier-{digest_on_disk(path)[:8]}.db"))
