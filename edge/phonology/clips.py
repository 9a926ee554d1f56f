"""The sound of single words, for the report."""

import base64
import io
import os
from pathlib import Path
from urllib.parse import quote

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
    """None for a long stretch, or a format that is better left to the browser."""
    import numpy as np
    import soundfile
    import soxr

    try:
        with soundfile.SoundFile(audio) as file:
            rate_hz = file.samplerate
            first = round(start_s * rate_hz)
            frames = (file.frames if end_s is None else min(file.frames, round(end_s * rate_hz))) - first
            if not 0 < frames <= LONGEST_EMBEDDED_S * rate_hz:
                return None
            file.seek(first)
            channels = np.nan_to_num(file.read(frames, dtype="float32", always_2d=True), posinf=0, neginf=0)
    except soundfile.SoundFileError:
        return None
    if not len(channels):
        return None
    samples = soxr.resample(channels[:, np.argmax(channels.std(axis=0))], rate_hz, _RATE_HZ)
    encoded = io.BytesIO()
    soundfile.write(encoded, samples * 0.7 / max(np.abs(samples).max(initial=0), 0.01), _RATE_HZ, format="MP3")
    return encoded.getvalue()
