"""The bundled network that finds boundaries and phones, and the larger ones that teach it.

Each gives, for every frame, its logits of a boundary and of speech, and one or two rows of traits.
"""

import torch
from torch import nn
from torch.nn import functional

from edge.analysis.spectra import BANDS, FEATURES
from tools.training.layers import Layer, residuals

TRUNK, SECOND = 128, 256
# (dilation, frames ahead). The first layer and the edges each look one more frame ahead: 120 ms in all.
TRUNK_SHAPES = [(1, 1), (2, 2), (4, 4), (8, 0), (1, 1), (2, 2), (12, 0), (1, 0)]
SECOND_SHAPES = [(1, 0), (2, 0), (4, 0), (1, 0), (9, 0)]


class PhoneNetwork(nn.Module):
    def __init__(self, traits, dropout=0.02):
        super().__init__()
        self.trunk = nn.Sequential(Layer(FEATURES, TRUNK, 3, 1, 1), *residuals(TRUNK, TRUNK_SHAPES, dropout))
        self.edges = Layer(TRUNK, 2, 3, 1, 1, rectify=False)
        self.rough = Layer(TRUNK, traits, rectify=False)
        self.second = nn.Sequential(
            Layer(TRUNK + FEATURES, SECOND, 2, 1, 1, 2), *residuals(SECOND, SECOND_SHAPES, 2 * dropout)
        )
        self.fine = Layer(SECOND, traits, rectify=False)

    def forward(self, features):
        hidden = self.trunk(features)
        fine = self.fine(self.second(torch.cat([hidden, features.to(hidden.dtype)], dim=2)))
        return self.edges(hidden).float(), [self.rough(hidden), fine[:, :, None].expand(-1, -1, 2, -1).flatten(1, 2)]


class EdgeTeacher(nn.Module):
    """The bundled network without its second stage."""

    def __init__(self, traits):
        super().__init__()
        whole = PhoneNetwork(traits, 0.07)
        self.trunk, self.edges, self.rough = whole.trunk, whole.edges, whole.rough

    def forward(self, features):
        hidden = self.trunk(features)
        return self.edges(hidden).float(), [self.rough(hidden)]


class PhoneTeacher(nn.Module):
    """It hears the future as well as the past, and its first layers are the same for every band."""

    def __init__(self, traits, width=256, planes=32):
        super().__init__()
        self.bands = nn.Sequential(
            *(nn.Conv2d(8, planes, 3, 1, 1), nn.ReLU()),
            *(nn.Conv2d(planes, planes, 3, (1, 2), 1), nn.ReLU()),
            *(nn.Conv2d(planes, 2 * planes, 3, (1, 2), 1), nn.ReLU()),
        ).to(memory_format=torch.channels_last)
        self.first = Layer(planes * BANDS // 2, width)
        self.blocks = nn.ModuleList(Layer(width, width, 3, step, step) for step in (1, 2, 4, 8, 1, 2, 4, 9, 1, 2))
        self.edges, self.traits = Layer(width, 2, rectify=False), Layer(width, traits, rectify=False)

    def forward(self, features):
        bands, rise = features.unflatten(2, (2, -1)).mT.split(BANDS, dim=2)
        place = torch.linspace(-1, 1, BANDS, device=features.device)[:, None].expand_as(bands[..., :1])
        shape, change = bands - bands.mean(dim=2, keepdim=True), bands - bands.mean(dim=1, keepdim=True)
        planes = torch.cat([bands, 2 * shape, change, place, rise.sum(dim=3, keepdim=True).expand_as(place)], dim=3)
        x = self.first(self.bands(planes.permute(0, 3, 1, 2)).permute(0, 2, 3, 1).flatten(2))
        for block in self.blocks:
            x = x + functional.dropout(block(_normal(x)), 0.15, self.training)
        x = _normal(x)
        return self.edges(x).float(), [self.traits(x)]


def _normal(x):
    with torch.autocast(x.device.type, enabled=False):
        return functional.layer_norm(x, x.shape[2:])


@torch.no_grad()
def together(models, features):
    """The mean of their edges, and of their traits."""
    edges, traits = zip(*(model(features) for model in models), strict=True)
    return sum(edges) / len(models), sum(sum(own) / len(own) for own in traits) / len(models)
