"""Where things are on a device, and how the system's own programs are run."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from edge.atomic import replacing
from edge.errors import PhonotomeError

ACCOUNT = "phonotome"
CHUNK = 1 << 20


class Places(NamedTuple):
    boot: Path = Path("/etc/phonotome")
    """A link to the boot partition, where there is one."""
    data: Path = Path("/srv/phonotome")
    run: Path = Path("/run")

    @property
    def project(self) -> Path:
        return self.data / "project"

    @property
    def private(self) -> Path:
        """Root's, and so out of the page's reach."""
        return self.data / "device"

    @property
    def made(self) -> Path:
        """What the set-up makes at each boot."""
        return self.run / "phonotome"


def call(*command: str | Path, timeout_s: float = 120) -> str:
    """A program's output. If it fails, its complaint is the error."""
    try:
        options = {**os.environ, "LC_ALL": "C.UTF-8"}
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=timeout_s, env=options)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PhonotomeError(f"{command[0]}: {error}") from error
    if done.returncode:
        raise PhonotomeError(done.stderr.strip() or f"{command[0]} failed")
    return done.stdout


def write(path: Path, text: str, mode: int, *, durable: bool = False) -> None:
    with replacing(path, durable=durable, mode=mode) as file:
        file.write(text.encode())


def digest_on_disk(path: Path, size: int | None = None) -> str:
    """The SHA-256 of a file's first bytes, as the disk and not the kernel's cache has them."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        if sys.platform == "linux":
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        left = path.stat().st_size if size is None else size
        while data := file.read(min(CHUNK, left)):
            digest.update(data)
            left -= len(data)
    return digest.hexdigest()


@contextmanager
def writable(folder: Path) -> Iterator[None]:
    """The boot partition has no journal, so it is read-only at all other times."""
    if not os.statvfs(folder).f_flag & os.ST_RDONLY:
        yield
        return
    call("mount", "-o", "remount,rw", folder.resolve())
    try:
        yield
    finally:
        call("mount", "-o", "remount,ro", folder.resolve())
