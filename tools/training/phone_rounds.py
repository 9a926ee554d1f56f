"""Grows the training set in rounds: each network aligns Common Voice for the next."""

import copy
import pickle
from dataclasses import replace
from typing import Literal, NamedTuple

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
    times: Literal["given", "aligned", "relabelled"]
    """Where the times of the speech that phoneticians did not mark come from."""
    tuning_languages: bool = False
    cycles: int = 1
    """The weights at the ends of the cycles are averaged, which generalises better than one long run."""


ROUNDS = (
    Round(1200, 0.27, "given"),
    Round(2800, 0.27, "aligned"),
    Round(1500, 0.27, "relabelled"),
    Round(2800, 0.2, "relabelled", tuning_languages=True, cycles=3),
    Round(2300, 0.2, "relabelled", tuning_languages=True, cycles=2),
)


def speech():
    return [clip for clip in load_clips() if clip.language not in TEST]


def aligned_for(number, clips):
    """The clips with the times that round `number` trained on."""
    times = pickle.loads((CACHE / f"times-{number}.pickle").read_bytes())
    return [replace(clips[place], phones=phones) for place, phones in times]


def _timed(plan, clips, model, inventory, prior, relabel):
    heard = [clip for clip in clips if plan.tuning_languages or clip.language not in TUNING]
    if plan.times == "given":
        return [clip for clip in heard if clip.phones]
    return realign(heard, Aligner(model.eval(), inventory, prior), relabel=relabel and plan.times == "relabelled")


def train_phones(rounds, *, relabel=True):
    """Rounds whose checkpoint is in the cache are not run again."""
    clips = speech()
    inventory, place = Inventory(clips), {id(clip.samples): i for i, clip in enumerate(clips)}
    model, prior = PhoneNetwork(inventory.descriptions), None
    for number, plan in enumerate(ROUNDS[:rounds], 1):
        checkpoint = CACHE / f"phones-{number}.pt"
        if not checkpoint.exists():
            timed = _timed(plan, clips, model, inventory, prior, relabel)
            times = [(place[id(clip.samples)], clip.phones) for clip in timed]
            (CACHE / f"times-{number}.pickle").write_bytes(pickle.dumps(times))
            _run(model, Examples(timed, inventory, number, gold_share=plan.gold_share), plan, checkpoint)
        saved = torch.load(checkpoint, weights_only=False)
        model.load_state_dict(saved["model"])
        prior = saved["prior"]
    export_phones(model, inventory, prior, aligned_for(rounds, clips))
    export_languages(clips)


def _run(model, examples, plan, checkpoint):
    draft = checkpoint.with_suffix(".draft")

    def save():
        torch.save({"model": model.state_dict(), "prior": examples.prior}, draft)

    ends = []
    for _ in range(plan.cycles):
        fit(model, lambda: model.losses(*map(torch.as_tensor, examples.batch(ROWS))), plan.steps, 1, save)
        ends.append(copy.deepcopy(model.state_dict()))
    model.load_state_dict({name: sum(end[name] for end in ends) / len(ends) for name in ends[0]})
    save()
    draft.replace(checkpoint)
