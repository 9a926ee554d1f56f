"""Trains the voice network on model-labelled and synthetic speech, then on the creak that phoneticians marked."""

import copy
import pickle

import numpy as np
import torch
from scipy import ndimage

from edge.analysis.pulses import Pulses
from edge.analysis.spectra import FRAMES_PER_S, FrontEnd
from edge.analysis.tracks import CREAK_HEAD, STEADY
from edge.annotations.textgrid import Tier, textgrid_text
from edge.labeller import SHORTEST_FRAMES
from tools.training.corpora import CACHE, TUNING, load_clips
from tools.training.export import export_voice
from tools.training.fitting import fit
from tools.training.phone_rounds import Rounds
from tools.training.voice_network import HEADS, VoiceExamples, VoiceNetwork
from tools.training.voices import lowered, marked_by_phoneticians, model_labelled, synthetic

STEPS, ABLATION_STEPS, TUNING_STEPS = 7000, 1000, 200


def _voices(effort):
    """Real, synthetic and lowered. The creak corpus is not among them, so that each speaker can be left out."""
    cached, rng = CACHE / "voices.pickle", np.random.default_rng(0)
    if not cached.exists():
        timed = [
            c for c in Rounds(load_clips(), effort).aligned() if c.phones and c.language not in (*TUNING, "en-allsstar")
        ]
        clips = [clip for clip in timed if clip.gold or rng.random() < 0.6]
        real = [voice for clip in clips if (voice := model_labelled(clip))]
        cached.write_bytes(pickle.dumps((real, [synthetic(real[i], rng) for i in rng.integers(len(real), size=2000)])))
    real, made = pickle.loads(cached.read_bytes())
    rng = np.random.default_rng(0)
    return real, made, [lowered(voice, rng) for voice in real[::12]]


def _pretrained(heads, steps, real, made):
    model, checkpoint = VoiceNetwork(heads), CACHE / f"voice-{'-'.join(heads)}-{steps}.pt"
    if not checkpoint.exists():
        examples = VoiceExamples([(0.6, real, 1, 0.3), (0.4, made, 0.5, 0.05)], 0)
        fit(model, lambda: model.losses(*examples.batch(24)), steps)
        torch.save(model.state_dict(), checkpoint)
    model.load_state_dict(torch.load(checkpoint))
    return model


def _tuned(pretrained, real, made, low, marked):
    model = copy.deepcopy(pretrained)
    pools = [(0.3, real, 0.3, 0.3), (0.25, made, 0.5, 0.05), (0.35, marked, 1.5, 0.15), (0.1, low, 0.7, 0.03)]
    examples = VoiceExamples(pools, 1)
    fit(model, lambda: model.losses(*examples.batch(16)), TUNING_STEPS, 0.25)
    return model


@torch.no_grad()
def _write_creak(model, voice, folder):
    features = Pulses().push(voice.samples, FrontEnd().push(voice.samples).features)[0]
    creaky = ndimage.median_filter(model.voice(torch.as_tensor(features)[None])[0, :, CREAK_HEAD].numpy(), STEADY) > 0
    runs = np.flatnonzero(np.diff(creaky, prepend=False, append=False)).reshape(-1, 2)
    duration_s = len(creaky) / FRAMES_PER_S
    tier = Tier(
        duration_s, [(a / FRAMES_PER_S, b / FRAMES_PER_S, "creak") for a, b in runs if b - a >= SHORTEST_FRAMES]
    )
    folder.mkdir(exist_ok=True)
    (folder / f"{voice.name}.TextGrid").write_bytes(b"".join(textgrid_text({"creak": tier}, duration_s)))


def leave_speakers_out(effort, heads=HEADS, steps=STEPS):
    """Writes each speaker's creak as found by a network that never heard them, and returns the folder."""
    (real, made, low), marked = _voices(effort), marked_by_phoneticians()
    pretrained, folder = _pretrained(heads, steps, real, made), CACHE / f"left-out-{'-'.join(heads)}-{steps}"
    for voice in marked:
        _write_creak(
            _tuned(pretrained, real, made, low, [other for other in marked if other is not voice]), voice, folder
        )
    return folder


def train_voice(effort):
    real, made, low = _voices(effort)
    export_voice(_tuned(_pretrained(HEADS, STEPS, real, made), real, made, low, marked_by_phoneticians()))
