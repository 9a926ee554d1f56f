"""The PyTorch twin of `edge.analysis.network`."""

import torch
from torch import nn
from torch.nn import functional


class Layer(nn.Module):
    """A convolution over [rows, frames, channels] that looks `ahead` frames into the future."""

    def __init__(self, inputs, outputs, taps=1, dilation=1, ahead=0, stride=1, *, rectify=True, skip=False):
        super().__init__()
        self.taps, self.dilation, self.ahead, self.stride = taps, dilation, ahead, stride
        self.rectify, self.skip = rectify, skip
        scale = 0.5 if skip else 1.2 if rectify else 0.1
        self.weight = nn.Parameter(torch.randn(outputs, taps * inputs) * scale / (taps * inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.dropout = 0.0

    def forward(self, x):
        if self.taps == 1:
            y = functional.linear(x, self.weight, self.bias)
        else:
            span = (self.taps - 1) * self.dilation
            padded = functional.pad(x, (0, 0, span - self.ahead, self.ahead))
            kernel = self.weight.view(len(self.weight), 1, self.taps, -1).permute(0, 3, 1, 2)
            image = padded[:, None].permute(0, 3, 1, 2)
            y = functional.conv2d(image, kernel, self.bias, (1, self.stride), 0, (1, self.dilation))
            y = y.permute(0, 2, 3, 1)[:, 0]
        if self.rectify:
            y = y.relu()
        if not self.skip:
            return y
        if self.training and self.dropout:
            kept = (torch.rand(len(y), 1, y.shape[2], device=y.device) > self.dropout) / (1 - self.dropout)
            return torch.addcmul(x, y, kept.to(y.dtype))
        return x + y


def residuals(channels, shapes, dropout):
    """Layers of three taps, one for each (dilation, frames ahead)."""
    layers = [Layer(channels, channels, 3, dilation, ahead, skip=True) for dilation, ahead in shapes]
    for layer in layers:
        layer.dropout = dropout
    return layers
