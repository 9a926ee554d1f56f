"""Makes clean speech sound like field recordings: rooms, noise, clipping."""

import numpy as np
from scipy import signal

from edge.analysis.spectra import RATE_HZ
from tools.training import noises

NOISE_SAMPLES = 6 * RATE_HZ


def echoed(rng, samples, length=4000):
    tail = rng.standard_normal(length) * np.exp(-6.9 * np.arange(length) / (rng.uniform(0.1, 0.7) * RATE_HZ))
    tail[: rng.integers(20, 200)] = 0
    response = (tail / np.linalg.norm(tail) * 10 ** (rng.uniform(-22, -3) / 20)).astype(np.float32)
    response[0] = 1
    return signal.oaconvolve(samples, response)[: len(samples)]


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

    def sound(self, samples, noisy=0.6):
        """`samples` is at a level of about 1 while someone speaks."""
        rng = self.rng
        if rng.random() < 0.15:
            samples = echoed(rng, samples)
        if rng.random() < noisy:
            samples = samples + np.float32(10 ** (-rng.triangular(3, 10, 42) / 20)) * self.noise(len(samples))
        if rng.random() < 0.05:
            limit = np.float32(rng.uniform(1.5, 4))
            samples = samples.clip(-limit, limit)
        return samples
