"""The sound of single words, for the report."""

import base64
import io
import math
import os
from pathlib import Path
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from edge.errors import PhonotomeError
from edge.phonology.word import Word

MOST_EMBEDDED = 600
LONGEST_EMBEDDED_S = 8.0
MARGIN_S = 0.05

_RATE_HZ = 22_050


class Clips:
    """Addresses for a page in `folder`: the first words asked for are embedded, and later ones linked."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers: dict[tuple[Path, float | None, float | None], int | None] = {}
        self.addresses: list[str] = []
        self.linked = 0
        self.missing: set[Path] = set()

    def number(self, word: Word) -> int | None:
        """The word's place in `addresses`, if it has a sound."""
        if word.audio is None:
            return None
        key = (word.audio, word.start_s, word.end_s)
        if key not in self._numbers:
            if os.path.isfile(word.audio):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
                self._numbers[key] = len(self.addresses)
                self.addresses.append(self._address(*key))
            else:
                self._numbers[key] = None
                self.missing.add(word.audio)
        return self._numbers[key]

    def _address(self, audio: Path, start_s: float | None, end_s: float | None) -> str:
        start_s = max(0.0, (start_s or 0) - MARGIN_S)
        end_s = None if end_s is None else end_s + MARGIN_S
        if len(self.addresses) - self.linked < MOST_EMBEDDED and (mp3 := _excerpt(audio, start_s, end_s)):
            return "data:audio/mpeg;base64," + base64.b64encode(mp3).decode()
        self.linked += 1
        relative = Path(os.path.relpath(audio.resolve(), self._folder.resolve())).as_posix()
        return f"./{quote(os.fsencode(relative))}#t={start_s:.3f}" + ("" if end_s is None else f",{end_s:.3f}")


def _excerpt(audio: Path, start_s: float, end_s: float | None) -> bytes | None:
    """None for a long stretch, or one that is better left to the browser."""
    import soundfile

    from edge.audio.mono import Mono

    try:
        channels, rate_hz = _stretch(audio, start_s, end_s) if start_s or end_s else _whole(audio)
    except (soundfile.SoundFileError, PhonotomeError):
        return None
    if not 0 < len(channels) <= LONGEST_EMBEDDED_S * rate_hz:
        return None
    samples = Mono(rate_hz, channels.shape[1], _RATE_HZ).push(channels, last=True)
    encoded = io.BytesIO()
    soundfile.write(encoded, samples * 0.7 / max(np.abs(samples).max(initial=0), 0.01), _RATE_HZ, format="MP3")
    return encoded.getvalue()


def _whole(audio: Path) -> tuple[NDArray[np.float32], int]:
    from edge.audio.files import open_sound

    with open_sound(audio) as sound:
        blocks = [np.empty((0, sound.channels), dtype=np.float32)]
        for block in sound.blocks:
            blocks.append(block)
            if sum(map(len, blocks)) > LONGEST_EMBEDDED_S * sound.rate_hz:
                break
        return np.concatenate(blocks), sound.rate_hz


def _stretch(audio: Path, start_s: float, end_s: float | None) -> tuple[NDArray[np.float32], int]:
    """Seeks, so that a word in a long take costs no more than one in a short take."""
    import soundfile

    with soundfile.SoundFile(audio) as file:
        length_s = min(LONGEST_EMBEDDED_S + 1, math.inf if end_s is None else max(0, end_s - start_s))
        file.seek(round(start_s * file.samplerate))
        channels = file.read(round(length_s * file.samplerate), dtype="float32", always_2d=True)
        return np.nan_to_num(channels, posinf=0, neginf=0), file.samplerate
