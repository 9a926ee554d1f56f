"""The PyTorch twin of `edge.analysis.network`, its optimiser, and its export."""

import time

import numpy as np
import torch
from torch import nn
from torch.nn import functional

# bfloat16 doubles the speed where the processor has it, and is far slower where it has not.
FAST_HALVES = torch.cpu._is_avx512_bf16_supported()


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
            kept = (torch.rand(len(y), 1, y.shape[2]) > self.dropout) / (1 - self.dropout)
            return torch.addcmul(x, y, kept.to(y.dtype))
        return x + y


def residuals(channels, shapes, dropout):
    """Layers of three taps, one for each (dilation, frames ahead)."""
    layers = [Layer(channels, channels, 3, dilation, ahead, skip=True) for dilation, ahead in shapes]
    for layer in layers:
        layer.dropout = dropout
    return layers


def fit(model, loss_of_batch, steps, rate=1.0, checkpoint=None):
    """Muon for the hidden layers and AdamW for the rest, at a rate that falls to nothing."""
    hidden = [layer.weight for layer in model.modules() if isinstance(layer, Layer) and layer.rectify]
    rest = [p for p in model.parameters() if all(p is not h for h in hidden)]
    optimisers = [
        torch.optim.Muon(hidden, lr=3e-3 * rate, weight_decay=0.08, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, lr=2e-3 * rate, betas=(0.9, 0.98), weight_decay=0.02, fused=True),
    ]

    def share(step):
        return min((step + 1) / 60, 1, 1.25 * (1 - step / steps))

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimiser, share) for optimiser in optimisers]
    model.train()
    began, recent = time.monotonic(), []
    for step in range(1, steps + 1):
        with torch.autocast("cpu", torch.bfloat16, enabled=FAST_HALVES):
            losses = loss_of_batch()
        sum(losses).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2.0, foreach=True)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        recent.append([loss.item() for loss in losses])
        if step % 500 == 0 or step in (50, steps):
            print(f"{step}/{steps} {time.monotonic() - began:.0f} s", np.mean(recent, axis=0).round(3), flush=True)
            recent = []
            if checkpoint:
                checkpoint()
    model.eval()
