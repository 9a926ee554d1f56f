"""Two-level forced alignment: time the pronunciations, then let the network relabel allophones and time them again."""

import unicodedata
from dataclasses import replace
from functools import cache

import numpy as np
import torch

from edge.analysis.chain import chain_of, runs, search, weigh
from edge.analysis.phoneset import describe, units
from edge.analysis.spectra import FRAME_SAMPLES, FRAMES_PER_S, FrontEnd
from edge.phonology import ipa
from tools.training.layers import FAST_HALVES

# A pronunciation's phone may be relabelled as another of its group.
GROUPS = (
    "p b,t d,k ɡ,s z,ʃ ʒ,f v,p pʰ,t tʰ,k kʰ,t͡ʃ t͡ʃʰ,b β,d ð,ɡ ɣ,t ɾ,d ɾ,r ɾ ɹ,h ɦ,x χ h,ʁ χ,v ʋ w,n ŋ,n m,t ʔ,"
    "i ɪ,ɪ e,e ɛ,ɛ æ,u ʊ,ʊ o,o ɔ,a ɑ,a ɐ ə,ʌ ə,ɨ ə,ɪ ə,ɒ ɔ ɑ"
)
RELABEL_MARGIN = 1.5  # log likelihood by which another phone must win
WORST_SHARE = 0.08  # of each language's clips, dropped as misread or mispronounced


@cache
def _allophones(phone):
    others = {other for group in GROUPS.split(",") if phone in group.split() for other in group.split()}
    if ipa.is_vowel(phone) and phone.endswith("ː"):
        others.add(unicodedata.normalize("NFC", phone[:-1]))
    return sorted(others - {phone})


class Aligner:
    def __init__(self, model, inventory, prior):
        self.model, self.log_prior = model, np.log(prior / prior.sum(), dtype=np.float32)
        self.describe = cache(lambda unit: describe(unit, inventory.bases))

    @torch.no_grad()
    def listen(self, samples):
        frames = len(samples) // (2 * FRAME_SAMPLES) * 2
        features = FrontEnd().push(samples[: frames * FRAME_SAMPLES]).features
        # Few distinct lengths keep PyTorch's kernels cached.
        padded = torch.as_tensor(np.pad(features, ((0, 16 + -frames % 64), (0, 0)), "symmetric"))
        with torch.autocast("cpu", torch.bfloat16, enabled=FAST_HALVES):
            edges, hidden, second = self.model(padded[None])
            traits = (self.model.rough(hidden) + self.model.fine(second).repeat_interleave(2, dim=1))[0].float() / 2
        return weigh(
            traits[:frames].numpy(), edges[0, :frames].numpy(), self.model.descriptions.numpy(), self.log_prior
        )

    def _time(self, words, heard):
        transcript = chain_of(words)
        descriptions = np.array([self.describe(unit) for unit in transcript.units])
        path, fit = search(transcript.chain, descriptions, heard, to_the_end=True)
        found = runs(transcript.phone_of_state[path])
        whole = len(found) == len(transcript.phones)
        quality = np.mean([fit[a:b].mean() for a, b, _ in found]) if whole else -np.inf
        return [(a, b, transcript.phones[i]) for a, b, i in found], quality

    def _relabelled(self, phone, mean):
        if not (others := _allophones(phone)):
            return phone
        scores = [mean @ self.describe(units(p)[0]) for p in (phone, *others)]
        return others[np.argmax(scores[1:])] if max(scores[1:]) > scores[0] + RELABEL_MARGIN else phone

    def align(self, clip, relabel):
        heard = self.listen(clip.samples)
        timed, quality = self._time(clip.words, heard)
        if relabel and quality > -np.inf:
            chosen = iter([self._relabelled(phone, heard.traits[a:b].mean(axis=0)) for a, b, phone in timed])
            timed, _ = self._time([[next(chosen) for _ in word] for word in clip.words], heard)
        phones = [(a / FRAMES_PER_S, b / FRAMES_PER_S, p) for a, b, p in timed]
        return replace(clip, phones=phones), quality


def realign(clips, aligner, *, relabel):
    """All clips, with new times for those that phoneticians did not time."""
    kept = [clip for clip in clips if clip.gold]
    for language in sorted({clip.language for clip in clips if not clip.gold}):
        aligned = [aligner.align(clip, relabel) for clip in clips if clip.language == language]
        aligned.sort(key=lambda pair: pair[1])
        kept += [clip for clip, quality in aligned[round(WORST_SHARE * len(aligned)) :] if quality > -np.inf]
    return kept
