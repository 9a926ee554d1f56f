"""What the phone networks are trained to do: to match the labels, and the teachers if there are any."""

from typing import NamedTuple

import torch
from torch.nn import functional

from tools.training.examples import FRAMES
from tools.training.inventory import UNKNOWN
from tools.training.phone_network import together

JUDGED = FRAMES - 12  # The last frames of a row have no future.
SEGMENTS = 48  # in a row, at most
# The teachers' share of the targets. They wholly replace the phoneticians' boundaries, which would be learnt by heart.
TAUGHT, TEMPERATURE = 0.8, 2.0


class Teachers(NamedTuple):
    edges: list
    """These hear each row without its noise."""
    phones: list


def losses(model, batch, descriptions, teachers=None):
    edges, heads = model(batch.features)
    wanted, trust = torch.stack([batch.boundary, batch.speech], dim=2), (0.5 + batch.gold) * batch.timed
    # Each segment is judged on its mean, as in use, and frames by themselves, for alignment.
    members = batch.segment[:, None, :JUDGED] == torch.arange(SEGMENTS, device=edges.device)[:, None]
    pooling, frames = members / members.sum(dim=2, keepdim=True).clamp(min=1), slice(1, JUDGED, 3)
    unit = torch.cat(
        [torch.where(members, batch.unit[:, None, :JUDGED], UNKNOWN).amax(dim=2), batch.unit[:, frames]], 1
    )
    weight = (unit != UNKNOWN) * (0.7 + 0.6 * batch.gold)

    def logits_of(traits):
        both = torch.cat([pooling @ traits[:, :JUDGED], traits[:, frames]], dim=1)
        return (both @ descriptions.T).float() + batch.log_prior

    if teachers:
        labelled = (1 - TAUGHT) * batch.timed * (1 - batch.gold)
        taught_edges, traits = together(teachers.edges, batch.clean)
        traits = (traits + together(teachers.phones, batch.features)[1]) / 2
        wanted = taught_edges.sigmoid().lerp(wanted, labelled[..., None])
        trust = 0.5 + batch.gold
        taught = (logits_of(traits) / TEMPERATURE).softmax(dim=2)
        taught_weight = weight + (1 - batch.timed) * functional.pad(wanted[:, frames, 1], (SEGMENTS, 0))
    missed = functional.binary_cross_entropy_with_logits(edges, wanted, trust[..., None], reduction="none")
    found = [6 * missed[:, :JUDGED, 0].mean(), missed[:, :JUDGED, 1].mean()]
    for logits in map(logits_of, heads):
        loss = -weight * logits.log_softmax(dim=2).gather(2, unit.clamp(min=0)[..., None])[..., 0]
        if teachers:
            unlike = -(taught * (logits / TEMPERATURE).log_softmax(dim=2)).sum(dim=2)
            loss = loss.lerp(TEMPERATURE * taught_weight * unlike, TAUGHT)
        found.append(1.4 / len(heads) * loss.sum() / weight.sum().clamp(min=1))
    return found
