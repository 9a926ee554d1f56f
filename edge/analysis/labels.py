"""The paper's formants for the default method's segments, from Teager energies summed over each."""

import numpy as np

from edge.analysis.spectra import BANDS, BANK, RATE_HZ
from edge.dsp.bank import POWER, TEAGER, TEAGER_SLOPE, Estimates
from edge.dsp.gateway import Floats
from edge.dsp.pyknogram import FormantPicker, Formants, Pyknogram

NOISE_FLOOR = 0.05
_HALF_WIDTH_HZ = (np.diff(BANK.edges_hz) / 2).astype(np.float32)
# With frames that last for ever, no level carries over from one row to the next.
_SELECTOR = Pyknogram(BANK, np.inf, np.array(np.inf), NOISE_FLOOR, suppress_harmonics=False)
_PICKER = FormantPicker(BANK)


def demodulate(energies: Floats) -> tuple[Floats, Estimates]:
    """The pyknogram and band estimates of rows that each hold one frame's `Spectra.energies`, or a sum of such."""
    halves = energies.reshape(len(energies), 2, 3, BANDS)
    table = halves[:, 0] + halves[:, 1]
    cosine = 1 - table[:, TEAGER_SLOPE] / (2 * np.maximum(table[:, TEAGER], np.float32(1e-20)))  # Eq. 9
    table[:, TEAGER] = np.arccos(np.maximum(np.minimum(cosine, 1), -1)) * np.float32(RATE_HZ / (2 * np.pi))
    table[:, TEAGER_SLOPE] = _HALF_WIDTH_HZ
    estimates = Estimates(table[:, TEAGER], table[:, TEAGER_SLOPE], table[:, POWER])
    return _SELECTOR.push(estimates), estimates


def label_formants(energies: Floats) -> Formants:
    return _PICKER(*demodulate(energies))
