"""The network that finds boundaries and phones, and what it is trained to do."""

import torch
from torch import nn
from torch.nn import functional

from edge.analysis.spectra import FEATURES
from tools.training.examples import FRAMES, UNKNOWN
from tools.training.layers import Layer, residuals

TRUNK, SECOND = 128, 224
# (dilation, frames ahead). The first layer and the edges each look one more frame ahead: 120 ms in all.
TRUNK_SHAPES = [(1, 1), (2, 2), (4, 4), (8, 0), (1, 1), (2, 2), (12, 0), (1, 0)]
SECOND_SHAPES = [(1, 0), (2, 0), (4, 0), (1, 0), (9, 0)]


class PhoneNetwork(nn.Module):
    def __init__(self, descriptions):
        super().__init__()
        self.register_buffer("descriptions", torch.as_tensor(descriptions))
        traits = descriptions.shape[1]
        self.trunk = nn.Sequential(Layer(FEATURES, TRUNK, 3, 1, 1), *residuals(TRUNK, TRUNK_SHAPES, 0.05))
        self.edges = Layer(TRUNK, 2, 3, 1, 1, rectify=False)  # boundary, speech
        self.rough = Layer(TRUNK, traits, rectify=False)
        self.second = nn.Sequential(Layer(TRUNK + FEATURES, SECOND, 2, 1, 1, 2), *residuals(SECOND, SECOND_SHAPES, 0.1))
        self.fine = Layer(SECOND, traits, rectify=False)

    def forward(self, features):
        hidden = self.trunk(features)
        second = self.second(torch.cat([hidden, features.to(hidden.dtype)], dim=2))
        return self.edges(hidden).float(), hidden, second

    def losses(self, features, unit, segment, boundary, gold, log_prior):
        edges, hidden, second = self(features)
        trust = (0.5 + gold)[:, None]
        found = [
            6 * functional.binary_cross_entropy_with_logits(edges[..., 0], boundary, trust),
            functional.binary_cross_entropy_with_logits(edges[..., 1], (segment > 0).float(), trust),
        ]
        # Each segment is judged on its mean, as in use, and each frame by itself, for alignment.
        members = functional.one_hot(segment)[..., 1:].transpose(1, 2).float()
        lengths = members.sum(dim=2, keepdim=True)
        pooling = members / lengths.clamp(min=1)
        segment_unit = unit.gather(1, members.argmax(dim=2)).masked_fill(lengths[..., 0] == 0, UNKNOWN)
        halved = pooling.view(len(unit), -1, FRAMES // 2, 2).sum(dim=3)
        for head, states, frame_unit in [
            (self.rough, torch.cat([hidden[:, ::4], pooling @ hidden], dim=1), unit[:, ::4]),
            (self.fine, torch.cat([second[:, ::2], halved @ second], dim=1), unit[:, 1::4]),
        ]:
            logits = (head(states) @ self.descriptions.T).float() + log_prior[:, None]
            targets = torch.cat([frame_unit, segment_unit], dim=1)
            loss = functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="none").view_as(targets)
            found.append(0.7 * (loss * (0.7 + 0.6 * gold)[:, None]).sum() / (targets != UNKNOWN).sum())
        return found
