"""A recording made elsewhere, as a take."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import soundfile
from numpy.typing import NDArray

from edge.atomic import replacing
from edge.audio.files import Block, open_sound
from edge.audio.takes import LARGEST_BYTES, Format
from edge.errors import PhonotomeError
from edge.recorder.consent import set_speakers
from edge.recorder.health import FULL_SCALE, seconds_left
from edge.recorder.ids import random_id, take_id
from edge.recorder.project import TAKES, Project
from edge.recorder.repair import bits_of
from edge.recorder.takes import Take, add_take, find_take, list_takes, path_of, stem_of

_PLAIN = ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")


class Imported(NamedTuple):
    take: Take
    new: bool
    notes: list[str]


class _Heard(NamedTuple):
    rate_hz: int
    channels: int
    frames: int
    clipped: int
    digest: str
    notes: list[str]


def import_sound(project: Project, path: Path, speakers: Sequence[str] = ()) -> Imported:
    """Add the file, unless a take has the same samples. Needs the writer's lock.

    A sound WAV is copied byte for byte, with its metadata. Anything else is decoded into one.
    """
    heard = _listen(path)
    if not heard.frames:
        raise PhonotomeError(f"{path}: the file holds no sound")
    if twin := _twin(project, heard):
        if speakers and not twin.speakers:
            set_speakers(project, twin.id, speakers)
        return Imported(find_take(project, twin.id), False, [])
    try:
        info = soundfile.info(os.fsencode(path))
        subtype, whole = info.subtype, info.format in ("WAV", "WAVEX", "RF64") and info.frames == heard.frames
    except soundfile.LibsndfileError:
        subtype, whole = "", False
    copied = whole and subtype in _PLAIN and not any("header" in note for note in heard.notes)
    bits = bits_of(subtype) if copied or subtype in ("PCM_16", "FLOAT") else 24
    format = Format(heard.rate_hz, heard.channels, bits // 8)
    if seconds_left(project.folder, format) < heard.frames / heard.rate_hz:
        raise PhonotomeError(f"{path}: the project's disk has no room for it")
    secret, number = random_id(), project.next_number()
    try:
        with replacing(project.folder / TAKES / f"{stem_of(number, take_id(secret))}.wav", durable=True) as file:
            if copied:
                with path.open("rb") as original:
                    shutil.copyfileobj(original, file)
            else:
                _decode(path, file, format, heard.frames)
    except (OSError, soundfile.LibsndfileError) as error:
        raise PhonotomeError(f"{path}: it cannot be copied into the project ({error})") from error
    shape = {"rate_hz": heard.rate_hz, "channels": heard.channels, "bits": bits, "frames": heard.frames}
    name = os.fsencode(path.name).decode(errors="replace")
    origin = {"source": name, "started": path.stat().st_mtime, "ending": "imported"}
    with project.db.change():
        take = add_take(project, secret, number, clipped=heard.clipped, sound=heard.digest, **shape, **origin)
        set_speakers(project, take, speakers)
    return Imported(find_take(project, take), True, heard.notes)


def _in_24_bits(block: Block) -> NDArray[np.int32]:
    return np.asarray(np.rint(block * np.float32(2**23)).clip(-(2**23), 2**23 - 1), "<i4")


def _listen(path: Path) -> _Heard:
    with open_sound(path) as sound:
        digest, frames, clipped = hashlib.sha256(f"{sound.rate_hz} {sound.channels}".encode()), 0, 0
        for block in sound.blocks:
            digest.update(_in_24_bits(block).tobytes())
            frames, clipped = frames + len(block), clipped + int((np.abs(block) >= FULL_SCALE).sum())
    return _Heard(sound.rate_hz, sound.channels, frames, clipped, digest.hexdigest()[:16], sound.notes)


def _twin(project: Project, heard: _Heard) -> Take | None:
    alike = "frames = ? AND rate_hz = ? AND (sound IS NULL OR sound = ?)"
    for take in list_takes(project, alike, heard.frames, heard.rate_hz, heard.digest):
        if path_of(project, take).exists():
            digest = take.sound or _listen(path_of(project, take)).digest
            project.db.run("UPDATE takes SET sound = ? WHERE id = ? AND sound IS NULL", digest, take.id)
            if digest == heard.digest:
                return take
    return None


def _decode(path: Path, file: BinaryIO, format: Format, frames: int) -> None:
    subtype = {2: "PCM_16", 3: "PCM_24", 4: "FLOAT"}[format.sample_bytes]
    container = "WAV" if frames * format.frame_bytes < LARGEST_BYTES else "RF64"
    with (
        open_sound(path) as sound,
        soundfile.SoundFile(
            os.dup(file.fileno()), "w", sound.rate_hz, sound.channels, subtype, format=container
        ) as wav,
    ):
        for block in sound.blocks:
            wav.write(block if subtype == "FLOAT" else _in_24_bits(block) << 8)
