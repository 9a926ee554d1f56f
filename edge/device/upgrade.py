"""A new system goes beside the running one, and one letter in `system.txt` then chooses it. Takes are not touched."""

import hashlib
import os
import re
import shutil
import tarfile
from pathlib import Path

from edge.atomic import replacing, sync_folder
from edge.device.backup import digest_on_disk
from edge.errors import PhonotomeError

FORMAT = 1
SYSTEM, SUMS, CHOICE = "system.squashfs", "SHA256SUMS", "system.txt"
PARTITIONS = {"a": 2, "b": 3}
MOST_FILES = 200


def install_upgrade(file: Path, slot: str, partition: Path) -> None:
    """`file` is on the boot partition, and `slot` is the system that is not running."""
    folder = file.parent / slot
    try:
        with tarfile.open(file, "r:") as archive:
            sums = _checked_sums(archive)
            if archive.getmember(SYSTEM).size > _size(partition):
                raise PhonotomeError("it is too large for this card; back up, and flash the new image")
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            for name, digest in sums.items():
                target, member = partition if name == SYSTEM else folder / name, archive.getmember(name)
                with target.open("r+b" if name == SYSTEM else "wb") as sink:
                    shutil.copyfileobj(archive.extractfile(member), sink, 1 << 20)  # type: ignore[arg-type]
                    sink.flush()
                    os.fsync(sink.fileno())
                if digest_on_disk(target, member.size) != digest:
                    raise PhonotomeError(f"the card does not give {name} back as it was written")
    except (tarfile.TarError, KeyError, ValueError, EOFError) as error:
        raise PhonotomeError("it is damaged or incomplete; copy it to the card again") from error
    line = re.sub(r"(root=PARTUUID=\w+)-\d+", rf"\1-{PARTITIONS[slot]:02}", (folder / "cmdline.txt").read_text())
    with replacing(folder / "cmdline.txt", durable=True) as sink:
        sink.write(line.encode())
    sync_folder(file.parent)
    # In place, which writes one sector: renaming on FAT is not safe from a power cut.
    with (file.parent / CHOICE).open("r+b") as choice:
        choice.write(f"os_prefix={slot}/\n".encode())
        choice.truncate()
        choice.flush()
        os.fsync(choice.fileno())


def _size(partition: Path) -> int:
    with partition.open("rb") as file:
        return file.seek(0, os.SEEK_END)


def _checked_sums(archive: tarfile.TarFile) -> dict[str, str]:
    """Everything is checked before the older system, which is the way back, is written over."""

    def read(name: str) -> str:
        return file.read(100 * MOST_FILES).decode() if (file := archive.extractfile(name)) else ""

    sums = {name: digest for digest, name in re.findall(r"(?m)^([0-9a-f]{64})  (\w[\w.-]*)$", read(SUMS))}
    if read("format").strip() != str(FORMAT):
        raise PhonotomeError("this release cannot read it; back up, and flash the new image")
    for name in {*sums, SYSTEM, "vmlinuz", "initrd", "cmdline.txt"}:
        file = archive.extractfile(name)
        if not file or hashlib.file_digest(file, "sha256").hexdigest() != sums[name]:  # type: ignore[call-overload]
            raise ValueError(name)
    return sums
