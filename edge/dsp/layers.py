"""Convolution layers in fixed point, on streams of frames."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.dsp.gateway import Floats, Shorts, Struct, ffi, lib, padded, pointer

ONE = 256  # 1.0 as an activation, which therefore lies within ±128


def to_fixed(values: Floats) -> Shorts:
    """`values` must lie within ±128."""
    return np.asarray(np.rint(values * np.float32(ONE)), np.int16)


def to_float(values: Shorts) -> Floats:
    return np.multiply(values, np.float32(1 / ONE), dtype=np.float32)


def quantise(weights: NDArray[np.floating]) -> tuple[NDArray[np.int8], Floats]:
    """Weights ([outputs, taps, inputs]) as bytes, and each output's scale. No input can overflow their sum."""
    size = np.abs(weights)
    scale = np.maximum(np.maximum(size.max(axis=(1, 2)) / 127, size.sum(axis=(1, 2)) / 50_000), 1e-6)
    return np.rint(weights / scale[:, None, None]).astype(np.int8), scale.astype(np.float32)


class Shape(NamedTuple):
    dilation: int = 1
    ahead: int = 0  # frames of the future that the layer sees
    stride: int = 1
    rectify: bool = False
    skip: bool = False  # whether the input is added to the output


class Layer:
    """A layer's coefficients. It holds no state, so streams share it."""

    def __init__(self, weights: NDArray[np.int8], scale: Floats, bias: Floats, shape: Shape) -> None:
        self.outputs, taps, self.inputs = weights.shape
        self.shape, self.span, self._lanes = shape, (taps - 1) * shape.dilation, padded(self.outputs)
        if self.inputs % 2 or (shape.skip and (self.inputs != self._lanes or shape.stride > 1)):
            raise ValueError("the kernel cannot run a layer of this shape")
        wide = np.zeros((self._lanes, taps, self.inputs), np.int16)
        scales, offsets = np.zeros(self._lanes, np.float32), np.zeros(self._lanes, np.int32)
        wide[: self.outputs], scales[: self.outputs] = weights, scale
        # The kernel truncates, so half a step makes it round what is positive.
        offsets[: self.outputs] = np.rint((bias * ONE + 0.5 * shape.rectify) / scale)
        # A pair of 16-bit weights moves as one 32-bit word.
        pairs = wide.view(np.int32).reshape(-1, lib.PT_LANES, taps * self.inputs // 2).transpose(0, 2, 1)
        self._layer = Struct(
            "pt_layer",
            inputs=self.inputs,
            outputs=self._lanes,
            taps=taps,
            dilation=shape.dilation,
            stride=shape.stride,
            rectify=shape.rectify,
            weights=_aligned(np.ascontiguousarray(pairs).view(np.int16).ravel()),
            bias=offsets,
            scale=scales,
        )

    def __call__(self, frames: Shorts) -> Shorts:
        """The outputs for which `frames` holds every tap."""
        count = max(0, (len(frames) - self.span - 1) // self.shape.stride + 1)
        out = np.empty((count, self._lanes), np.int16)
        if count:
            source = pointer(frames, len(frames), self.inputs)
            skip = source + (self.span - self.shape.ahead) * self.inputs if self.shape.skip else ffi.NULL
            lib.pt_convolve(self._layer.c, source, skip, count, pointer(out, count, self._lanes))
        return out if self._lanes == self.outputs else out[:, : self.outputs]


def _aligned(values: Shorts) -> Shorts:
    """A copy that starts on a cache line, so that no vector load is split."""
    room = np.empty(len(values) + 32, np.int16)
    start = -room.ctypes.data % 64 // 2
    room[start : start + len(values)] = values
    return room[start : start + len(values)]


class Stream:
    """Layers in a row. Each sees zeros before the first frame."""

    def __init__(self, layers: list[Layer]) -> None:
        self._layers = layers
        self._kept = [np.zeros((layer.span - layer.shape.ahead, layer.inputs), np.int16) for layer in layers]

    def push(self, frames: Shorts) -> Shorts:
        for index, layer in enumerate(self._layers):
            known = np.concatenate([self._kept[index], frames])
            frames = layer(known)
            self._kept[index] = known[len(frames) * layer.shape.stride :].copy()
        return frames
