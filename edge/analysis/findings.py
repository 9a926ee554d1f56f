"""What analysis finds in a stretch of sound, by either method."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from edge.dsp.gateway import Floats
from edge.dsp.pyknogram import MOMENTS

SEGMENT = np.dtype(
    [
        ("start_s", "f8"),
        ("end_s", "f8"),
        ("moments", "f8", MOMENTS),  # frames, then the means and summed squared deviations of the paper's formants
        ("confidence", "f4"),  # from 0 to 1, as are the two boundaries'
        ("start_confidence", "f4"),
        ("end_confidence", "f4"),
    ]
)
Segments = NDArray[np.void]

Lap = Callable[[str], None]
"""Called with the name of each stage as it ends."""


def no_lap(stage: str) -> None:
    """For when nobody is timing."""


class Findings(NamedTuple):
    segments: Segments
    """The stretches of speech that have ended, as `SEGMENT` records. Silence is left out."""
    vectors: Floats
    """A unit vector for each segment, to cluster by. The paper's method has no columns."""
    traits: Floats | None = None
    """For each segment, the evidence for each articulatory trait, from which phones are decoded."""
    tracks: Floats | None = None
    """The next frames of pitch and creak: see `edge.analysis.tracks`."""
    measures: Floats | None = None
    """For each segment, `edge.analysis.measures.MEASURES`."""
    pyknogram: Floats | None = None
    """The next frames, by bands."""
    open_s: float | None = None
    """The latest boundary: where the segment or pause that is still going on began."""


Step = Callable[[Any, bool], Any]
"""Takes a block from the step before, and whether it is the last."""


class Analyser(ABC):
    """Analyses one recording. The findings, put together, do not depend on how the samples were cut into blocks."""

    rate_hz: int

    @property
    @abstractmethod
    def steps(self) -> list[Step]:
        """From samples to `Findings`. They share no state, so each can work on another block at the same time."""

    def push(self, samples: Floats, *, last: bool = False) -> Findings:
        block: Any = samples
        for step in self.steps:
            block = step(block, last)
        return cast(Findings, block)
