"""Grows the training set in rounds: each network aligns Common Voice for the next."""

import pickle
from dataclasses import replace
from typing import NamedTuple

import torch

from tools.training.corpora import CACHE, TEST, TUNING, load_clips
from tools.training.examples import Examples, Inventory
from tools.training.export import export_languages, export_phones
from tools.training.layers import fit
from tools.training.phone_network import PhoneNetwork
from tools.training.realign import Aligner, realign

ROWS = 24


class Round(NamedTuple):
    steps: int
    gold_share: float
    rate: float = 1.0
    tuning_languages: bool = False


# The first round has only the speech that came with times.
ROUNDS = (Round(1200, 0.27), Round(2800, 0.27), Round(1500, 0.27), Round(6000, 0.22), Round(18000, 0.2, 0.9, True))


def speech():
    return [clip for clip in load_clips() if clip.language not in TEST]


def aligned_for(number, clips):
    """The clips with the times that round `number` trained on."""
    return [
        replace(clips[i], phones=timed) for i, timed in pickle.loads((CACHE / f"times-{number}.pickle").read_bytes())
    ]


def train_phones(rounds, *, relabel=True):
    """Rounds whose checkpoint is in the cache are not run again."""
    clips = speech()
    inventory, place = Inventory(clips), {id(clip.samples): i for i, clip in enumerate(clips)}
    model, prior = PhoneNetwork(inventory.descriptions), None
    for number, plan in enumerate(ROUNDS[:rounds], 1):
        checkpoint = CACHE / f"phones-{number}.pt"
        if not checkpoint.exists():
            heard = [clip for clip in clips if plan.tuning_languages or clip.language not in TUNING]
            if prior is not None:
                heard = realign(heard, Aligner(model.eval(), inventory, prior), relabel=relabel and number > 2)
            times = [(place[id(clip.samples)], clip.phones) for clip in heard]
            (CACHE / f"times-{number}.pickle").write_bytes(pickle.dumps(times))
            _run(model, Examples(heard, inventory, number, gold_share=plan.gold_share), plan, checkpoint)
        saved = torch.load(checkpoint, weights_only=False)
        model.load_state_dict(saved["model"])
        prior = saved["prior"]
    export_phones(model, inventory, prior, [clip for clip in aligned_for(rounds, clips) if clip.phones])
    export_languages(clips)


def _run(model, examples, plan, checkpoint):
    draft = checkpoint.with_suffix(".draft")

    def save():
        torch.save({"model": model.state_dict(), "prior": examples.prior}, draft)

    fit(model, lambda: model.losses(*map(torch.as_tensor, examples.batch(ROWS))), plan.steps, plan.rate, save)
    draft.replace(checkpoint)
