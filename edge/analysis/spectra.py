"""The default front end: 10 ms frames of gammatone spectra, whatever the recording's level."""

from typing import NamedTuple

import numpy as np

from edge.dsp.bank import POWER, EnergyBank
from edge.dsp.design import design_bank
from edge.dsp.gateway import Doubles, Floats

RATE_HZ = 16000
FRAME_SAMPLES = 160
FRAMES_PER_S = RATE_HZ // FRAME_SAMPLES
BANDS = 48
FEATURES = 2 * (BANDS + 1)

BANK = design_bank("erb", BANDS, 4, RATE_HZ)
PEAK_FALL = 4 * np.log(10) / 10 / (2 * FRAMES_PER_S)  # 4 dB a second, in nepers of power a half frame
QUIETEST_PEAK = 1e-11  # below the least step of 16-bit sound, so that digital silence has a level
DEPTH = 1e-8  # 80 dB under the peak, nothing counts


class PeakLevel:
    """Takes half frames of band power against a peak that falls slowly."""

    def __init__(self, peak: float = QUIETEST_PEAK) -> None:
        # The peak is kept with its fall added back, which makes it a running maximum.
        self._raised = np.log(peak)
        self._halves = 0

    def push(self, power: Floats) -> tuple[Floats, Doubles]:
        """For each frame, both halves' log band powers and the rise of the peak, scaled to about ±1; and the
        peak's logarithm for each half."""
        halves = len(power)
        fall = PEAK_FALL * np.arange(self._halves, self._halves + halves)
        raised = np.empty(halves + 1)
        raised[0] = self._raised
        raised[1:] = np.log(power.sum(axis=1) + np.float32(QUIETEST_PEAK)) + fall
        np.maximum.accumulate(raised, out=raised)
        self._raised, self._halves = raised[-1], self._halves + halves
        log_peak = raised[1:] - fall
        bands = power * np.exp(-log_peak).astype(np.float32)[:, None]
        bands += np.float32(DEPTH)
        np.log(bands, out=bands)
        bands *= np.float32(0.25)
        features = np.empty((halves, BANDS + 1), np.float32)
        np.add(bands, np.float32(2.25), out=features[:, :BANDS])
        features[:, BANDS] = np.minimum(raised[1:] - raised[:-1], 3)
        return features.reshape(-1, FEATURES), log_peak


class Spectra(NamedTuple):
    samples: Floats
    """Those of these frames."""
    features: Floats
    """A row for each frame."""
    log_peak: Doubles
    energies: Floats
    """From `EnergyBank`, for each half frame."""

    @property
    def power(self) -> Floats:
        """Frames by bands."""
        return self.energies[::2, POWER] + self.energies[1::2, POWER]


class FrontEnd:
    def __init__(self) -> None:
        self._bank = EnergyBank(BANK, FRAME_SAMPLES // 2)
        self._level = PeakLevel()
        self._waiting = np.empty(0, np.float32)

    def push(self, samples: Floats) -> Spectra:
        if len(self._waiting):
            samples = np.concatenate([self._waiting, samples])
        whole = len(samples) // FRAME_SAMPLES * FRAME_SAMPLES
        samples, self._waiting = samples[:whole], samples[whole:].copy()
        energies = self._bank.push(samples)
        return Spectra(samples, *self._level.push(energies[:, POWER]), energies)
