"""A large, non-streaming teacher that carries the phoneticians' conventions over to Common Voice.

Twenty minutes of hand-set boundaries teach a small network little about other voices. On the first layers of
wav2vec 2.0 they teach much more. That model is used here alone, and none of its weights ship.
"""

from dataclasses import replace

import numpy as np
import soxr
import torch
from torch import nn
from torch.nn import functional

from edge.analysis.chain import weigh
from edge.analysis.spectra import BANDS, FEATURES, FRAME_SAMPLES, FRAMES_PER_S, RATE_HZ, FrontEnd
from tools.training.corpora import CACHE
from tools.training.examples import frame_targets
from tools.training.field import Field
from tools.training.layers import FAST_HALVES, Layer, fit, residuals
from tools.training.realign import Aligner

MODEL, LAYERS, WIDTH = "facebook/wav2vec2-base-960h", 4, 768
SPEEDS = (1.0, 0.88, 1.14, 1.3)
CHANNELS, STEPS, PAIRS = 160, 2500, 1200  # a batch has this many pairs of frames
TRUST = 0.7  # in the teacher, against the last round's network


class Ear:
    def __init__(self):
        from transformers import Wav2Vec2Model

        self.model = Wav2Vec2Model.from_pretrained(MODEL).eval().to(torch.bfloat16 if FAST_HALVES else torch.float32)
        self.model.encoder.layers = self.model.encoder.layers[:LAYERS]

    @torch.no_grad()
    def __call__(self, samples):
        """A row for every two frames."""
        padded = np.pad(
            (samples - samples.mean()) / (samples.std() + 1e-7), (40, 40 + -len(samples) % 3200), "symmetric"
        )
        states = self.model(torch.as_tensor(padded)[None].to(self.model.dtype), output_hidden_states=True).hidden_states
        mean = torch.stack(states[2:]).float().mean(dim=0)[0, : len(samples) // (2 * FRAME_SAMPLES)]
        return functional.layer_norm(mean, (WIDTH,)).bfloat16()


def heard_by_wav2vec(clips, timed):
    """For each clip's place, its first frame and rows around the speech; and varied copies of the gold clips."""
    cached = CACHE / "wav2vec.pt"
    if not cached.exists():
        ear, rng, spans = (
            Ear(),
            np.random.default_rng(0),
            {id(c.samples): (c.phones[0][0], c.phones[-1][1]) for c in timed},
        )
        field, rows, copies = Field(rng, [clip.samples for clip in timed if not clip.gold]), {}, []
        for place, clip in enumerate(clips):
            for speed in SPEEDS if clip.gold else ():
                samples = soxr.resample(clip.samples / clip.samples.std(), RATE_HZ * speed, RATE_HZ)
                samples = samples if speed == 1 else field.sound(samples)
                phones = [(a / speed, b / speed, phone) for a, b, phone in clip.phones]
                copies.append((replace(clip, samples=samples, phones=phones), ear(samples)))
            if not clip.gold and id(clip.samples) in spans:
                start_s, end_s = spans[id(clip.samples)]
                first = max(0, round((start_s - 0.25) * FRAMES_PER_S))
                rows[place] = first, ear(clip.samples[first * FRAME_SAMPLES : round((end_s + 0.4) * RATE_HZ)])
        torch.save((rows, copies), cached)
    return torch.load(cached, weights_only=False)


class Teacher(nn.Module):
    def __init__(self, traits):
        super().__init__()
        self.narrow = Layer(WIDTH, CHANNELS)
        hidden = residuals(CHANNELS, [(1, 1), (2, 2), (4, 4), (8, 8), (1, 1)], 0.15)
        self.body = nn.Sequential(Layer(CHANNELS + FEATURES, CHANNELS, 3, 1, 1), *hidden)
        self.edges, self.traits = Layer(CHANNELS, 2, 3, 1, 1, rectify=False), Layer(CHANNELS, traits, rectify=False)

    def forward(self, rows, features):
        rows = rows.float()
        if self.training:
            rows = rows * (torch.rand(len(rows), 1, WIDTH) > 0.25) / 0.75
        hidden = self.body(torch.cat([self.narrow(rows).float().repeat_interleave(2, dim=1), features], dim=2))
        return self.edges(hidden).float(), self.traits(hidden).float()


def _features(samples, first, rows):
    return torch.as_tensor(FrontEnd().push(samples[first * FRAME_SAMPLES :][: 2 * len(rows) * FRAME_SAMPLES]).features)


class Taught(Aligner):
    """Aligns with the teacher and the last network together, and keeps the teacher's boundary track as a target."""

    teaches = True

    def __init__(self, model, examples, clips, timed):
        super().__init__(model, examples.inventory, examples.prior)
        rows, copies = heard_by_wav2vec(clips, timed)
        self.rows = {id(clips[place].samples): found for place, found in rows.items()}
        lessons = [(clip, 0, own) for clip, own in copies if clip.language in examples.log_priors]
        lessons += [(clip, *self.rows[id(clip.samples)]) for clip in timed if id(clip.samples) in self.rows]
        self.teacher = Teacher(model.descriptions.shape[1])
        self._teach(examples, lessons)

    def _teach(self, examples, lessons):
        pools, rng = ([], []), np.random.default_rng(0)
        for clip, first, rows in lessons:
            phones = [(a * FRAMES_PER_S - first, b * FRAMES_PER_S - first, phone) for a, b, phone in clip.phones]
            unit, segment, boundary = map(torch.as_tensor, frame_targets(phones, 2 * len(rows), examples.inventory))
            prior = torch.as_tensor(examples.log_priors[clip.language], dtype=torch.float32).expand(len(unit), -1)
            pools[clip.gold].append(
                (rows, _features(clip.samples, first, rows), unit, (segment > 0).float(), boundary, prior)
            )

        def stretch(pool):
            chosen = []
            while sum(len(lesson[0]) for lesson in chosen) < PAIRS:
                chosen.append(pool[rng.integers(len(pool))])
            return [
                torch.cat(column)[: PAIRS * (1 + bool(i))].unflatten(0, (4, -1))
                for i, column in enumerate(zip(*chosen, strict=True))
            ]

        def losses():
            rows, features, unit, speech, boundary, prior = map(torch.cat, zip(*map(stretch, pools), strict=True))
            tilt = 0.4 * torch.randn(len(rows), 1, 1) * torch.linspace(-1, 1, BANDS + 1).repeat(2)
            edges, traits = self.teacher(rows, features + tilt)
            logits = (traits[:, ::2] @ self.model.descriptions.T).float() + prior[:, ::2]
            trust = torch.tensor([0.25, 1]).repeat_interleave(4)[:, None]
            return [
                9 * functional.binary_cross_entropy_with_logits(edges[..., 0], boundary, trust),
                functional.binary_cross_entropy_with_logits(edges[..., 1], speech, trust),
                0.7 * functional.cross_entropy(logits.flatten(0, 1), unit[:, ::2].flatten()),
            ]

        fit(self.teacher, losses, STEPS, 0.7)

    @torch.no_grad()
    def listen(self, samples):
        own = super().listen(samples)
        if id(samples) not in self.rows:
            return own
        first, rows = self.rows[id(samples)]
        rows = rows[: (len(own.speech) - first) // 2]
        taught_edges, taught_traits = (
            out[0].numpy() for out in self.teacher(rows[None], _features(samples, first, rows)[None])
        )
        traits, edges, span = (
            own.traits.copy(),
            np.stack([own.boundary, own.speech], axis=1),
            slice(first, first + 2 * len(rows)),
        )
        traits[span] += TRUST * (taught_traits - traits[span])
        edges[span] += TRUST * (taught_edges - edges[span])
        return weigh(traits, edges, self.model.descriptions.numpy(), self.log_prior)
