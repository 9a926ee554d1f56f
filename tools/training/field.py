"""Makes clean speech sound like field recordings: rooms, noise, cheap microphones."""

import numpy as np
from scipy import fft

from edge.analysis.spectra import BANDS, BANK, FRAME_SAMPLES, RATE_HZ, PeakLevel
from edge.dsp.bank import POWER, EnergyBank
from tools.training import noises

NOISE_SAMPLES = 6 * RATE_HZ


class Field:
    def __init__(self, rng, speech):
        self.rng = rng
        kinds = noises.TRAINED * 40
        self.noises = [noises.unit_level(kind(rng, NOISE_SAMPLES)) for kind in kinds]
        self.babble = [self._crowd(speech) for _ in range(30)]

    def _crowd(self, speech):
        voices = (np.resize(speech[i], 2 * NOISE_SAMPLES) for i in self.rng.integers(len(speech), size=12))
        return noises.unit_level(sum(self._cut(noises.unit_level(voice), NOISE_SAMPLES) for voice in voices))

    def _cut(self, sound, count):
        start = self.rng.integers(len(sound) - count + 1)
        return sound[start : start + count]

    def noise(self, count):
        rng = self.rng
        first, second = (self._cut(self.noises[i], count) for i in rng.integers(len(self.noises), size=2))
        if rng.random() < 0.1:
            first = self._cut(self.babble[rng.integers(len(self.babble))], count)
        return first + np.float32(10 ** rng.uniform(-2.5, 0)) * second

    def _echoed(self, samples):
        rng, length = self.rng, 4000
        tail = rng.standard_normal(length) * np.exp(-6.9 * np.arange(length) / (rng.uniform(0.1, 0.7) * RATE_HZ))
        tail[: rng.integers(20, 200)] = 0
        response = (tail / np.linalg.norm(tail) * 10 ** (rng.uniform(-22, -3) / 20)).astype(np.float32)
        response[0] = 1
        size = fft.next_fast_len(len(samples) + length, real=True)
        return fft.irfft(fft.rfft(samples, size) * fft.rfft(response, size), size)[: len(samples)]

    def sound(self, samples, noisy=0.6):
        """`samples` is at a level of about 1 while someone speaks."""
        rng = self.rng
        if rng.random() < 0.15:
            samples = self._echoed(samples)
        if rng.random() < noisy:
            samples = samples + np.float32(10 ** (-rng.triangular(3, 10, 42) / 20)) * self.noise(len(samples))
        if rng.random() < 0.05:
            limit = np.float32(rng.uniform(1.5, 4))
            samples = samples.clip(-limit, limit)
        return samples

    def features(self, samples, frames, tempo=1.0):
        """The front end's view of a sound through a random microphone, `tempo` times as fast."""
        rng = self.rng
        power = EnergyBank(BANK, FRAME_SAMPLES // 2).push(samples)[:, POWER]
        if tempo != 1:
            at = np.clip((np.arange(2 * frames) + 0.5) * tempo - 0.5, 0, len(power) - 1.001)
            low = at.astype(int)
            share = (at - low).astype(np.float32)[:, None]
            power = power[low] * (1 - share) + power[low + 1] * share
        place = np.linspace(0, 1, BANDS)
        gain_db = rng.normal(0, 7) * place + np.interp(place, np.linspace(0, 1, 7), rng.normal(0, 2.5, 7))
        if rng.random() < 0.2:
            gain_db -= 10 * np.log10(1 + (BANK.centre_hz / rng.uniform(3000, 7500)) ** rng.uniform(6, 30))
        if rng.random() < 0.2:
            gain_db -= 10 * np.log10(1 + (rng.uniform(80, 400) / BANK.centre_hz) ** 4)
        power = power[: 2 * frames] * (10 ** (gain_db / 10)).astype(np.float32)
        if rng.random() < 0.55:
            return PeakLevel().push(power)[0]
        # Something louder was heard a moment ago.
        return PeakLevel(power.sum(axis=1).max() * 10 ** (rng.uniform(-8, 14) / 10) + 1e-11).push(power)[0]
