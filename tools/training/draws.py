"""Random tensors, made on the device that trains."""

import torch

from tools.training.fitting import DEVICE


def uniform(low, high, *shape):
    return low + (high - low) * torch.rand(shape, device=DEVICE)


def normal(spread, *shape):
    return spread * torch.randn(shape, device=DEVICE)


def chance(share, *shape):
    return uniform(0, 1, *shape) < share


def below(count, *shape):
    return (uniform(0, 0.99999, *shape) * count).long()


def upto(count):
    return torch.arange(count, device=DEVICE)


def between(places, count):
    """The matrix that interpolates `count` values at these places."""
    return (1 - (places.clamp(0, count - 1)[..., None] - upto(count)).abs()).relu()


def curves(spread, rows, knots, length):
    """Straight lines between random knots."""
    return normal(spread, rows, knots) @ between(upto(length) * (knots - 1) / (length - 1), knots).T
