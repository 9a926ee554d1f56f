"""Tells speech from steady noise, with nothing trained."""

import numpy as np
from numpy.typing import NDArray

from edge.dsp.gateway import Doubles, Floats

DB = np.log(10) / 10  # in nepers of power
LOWEST_HZ = 250  # Hum and rumble lie below.
MARGIN = 7 * DB
RANGE = 28 * DB
FLOOR_RISE_PER_S, PEAK_FALL_PER_S = 3 * DB, 4 * DB
LOUD, PEAKED = -30 * DB, 9 * DB
SETTLING = 4  # frames over which the floor is smoothed, and in which the filters ring up


class Gate:
    """Speech stands above the floor of recent quiet, and not too far below the recent peak.

    A sound that is loud and has strong resonances passes even if it is steady, like a vowel held from the start.
    """

    def __init__(self, centre_hz: Doubles, frame_s: float) -> None:
        self._first = int(np.searchsorted(centre_hz, LOWEST_HZ))
        self._frame_s, self._frames = frame_s, 0
        self._recent = np.full(SETTLING + 1, np.inf)
        self._extremes = np.full((2, 1), -np.inf)

    def push(self, power: Floats) -> NDArray[np.bool_]:
        """`power` is frames by bands."""
        power, count = power[:, self._first :] + np.float32(1e-14), len(power)
        # The mean of logarithms hardly moves in noise of any colour.
        level, total = np.log(power).sum(axis=1) / power.shape[1], np.log(power.sum(axis=1))
        recent = np.concatenate([self._recent, level])
        smooth = sum(recent[2 + i : 2 + i + count] for i in range(SETTLING)) / SETTLING
        time_s = self._frame_s * np.arange(self._frames, self._frames + count)
        rise, fall = FLOOR_RISE_PER_S * time_s, PEAK_FALL_PER_S * time_s
        extremes = np.maximum.accumulate(
            np.concatenate([self._extremes, [rise - smooth, total + fall]], axis=1), axis=1
        )
        self._recent, self._extremes, self._frames = recent[count:], extremes[:, -1:], self._frames + count
        floor, peak = rise - extremes[0, 1:], extremes[1, 1:] - fall
        held = (total > LOUD) & (total - level > PEAKED + np.log(power.shape[1]))
        return np.asarray(((level > floor + MARGIN) | held) & (total > peak - RANGE))
