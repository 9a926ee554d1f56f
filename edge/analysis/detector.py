"""What the default method needs of a boundary detector."""

from typing import NamedTuple, Protocol

import numpy as np

from edge.analysis.spectra import Spectra
from edge.dsp.gateway import Floats


class Detection(NamedTuple):
    """Frames, which come later than their spectra by what the detector looks ahead."""

    boundary: Floats
    """From 0 to 1, for the start of each frame."""
    speech: Floats
    rows: Floats
    """What a segment's vector is made from, by its mean."""


class Detector(Protocol):
    threshold: float
    width: int
    """Of a detection's rows."""
    dimensions: int
    """Of the vectors."""

    def push(self, spectra: Spectra, *, last: bool) -> Detection: ...

    def vectors(self, means: Floats) -> Floats: ...


def unit_rows(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt((vectors * vectors).sum(axis=1, keepdims=True) + np.float32(1e-12)))
