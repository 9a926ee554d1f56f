"""Batches of augmented speech, with a target for every frame."""

from collections import Counter, defaultdict

import numpy as np
import soxr

from edge.analysis.phoneset import base, describe, units
from edge.analysis.spectra import BANDS, FRAME_SAMPLES, FRAMES_PER_S, RATE_HZ
from tools.training.field import Field

FRAMES = 200
UNKNOWN = -100
NOISE_SHARE = 0.05
BOUNDARY_SPREAD = 1.3  # frames
RAREST = 4


class Inventory:
    """The units that training hears often enough, and how common each is in each language."""

    def __init__(self, clips):
        counts = defaultdict(Counter)
        for clip in clips:
            counts[clip.language].update(unit for word in clip.words for phone in word for unit in units(phone))
        gold = {clip.language for clip in clips if clip.gold}
        total = sum(counts.values(), Counter())
        in_gold = sum((counts[language] for language in gold), Counter())
        common = {unit for unit in total if total[unit] >= 5 * RAREST or in_gold[unit] >= RAREST // 2}
        self.bases = sorted({base(unit) for unit in common})
        self.units = sorted(common | set(self.bases))
        self.index = {unit: i for i, unit in enumerate(self.units)}
        self.descriptions = np.array([describe(unit, self.bases) for unit in self.units])

    def find(self, unit):
        return self.index.get(unit, self.index.get(base(unit), UNKNOWN))

    def shares(self, clips):
        """Each language's share of tokens for each unit."""
        counts = defaultdict(lambda: np.zeros(len(self.units)))
        for clip in clips:
            for i in (self.find(unit) for *_, phone in clip.phones for unit in units(phone)):
                counts[clip.language][max(i, 0)] += i >= 0
        return {language: row / row.sum() for language, row in counts.items()}


def world_prior(shares, gold):
    """How common each unit is in a language that nobody named. Field recordings count most."""
    field = np.mean([row for language, row in shares.items() if language in gold], axis=0)
    return 0.6 * field + 0.4 * np.mean(list(shares.values()), axis=0) + 2e-5


def frame_targets(phones, frames, inventory):
    """Each frame's unit, its segment's number, and the nearness of its start to a boundary. Times are in frames."""
    unit, segment = np.full(frames, UNKNOWN), np.zeros(frames, np.int64)
    number = 0
    for start, end, phone in phones:
        heard = units(phone)
        for i, sound in enumerate(heard):
            a, b = (max(0, round(start + (end - start) * k / len(heard))) for k in (i, i + 1))
            number += 1
            unit[a:b], segment[a:b] = inventory.find(sound), number
    edges = np.array([-99, *(time for start, end, _ in phones for time in (start, end))])
    distance = np.abs(np.arange(frames)[:, None] - edges).min(axis=1)
    return unit, segment, np.exp(-0.5 * (distance / BOUNDARY_SPREAD) ** 2).astype(np.float32)


class Examples:
    def __init__(self, clips, inventory, seed, own_prior=0.8, gold_share=0.27):
        self.gold_share = gold_share
        self.rng = np.random.default_rng(seed)
        self.inventory = inventory
        self.languages = defaultdict(list)
        for clip in clips:
            if clip.phones:
                self.languages[clip.language].append(clip)
        shares = inventory.shares(clip for clip in clips if clip.phones)
        gold = {clip.language for clip in clips if clip.gold}
        self.prior = world_prior(shares, gold)
        # Each language's own statistics explain its choice of phones, so the network need not learn to know
        # the language by its few speakers' voices.
        self.log_priors = {key: np.log(own_prior * row + (1 - own_prior) * self.prior) for key, row in shares.items()}
        self.pools = [[c for c in clips if c.phones and c.gold == wanted] for wanted in (False, True)]
        self.field = Field(self.rng, [clip.samples for clip in self.pools[0]])

    def _speech(self, first, length_s):
        """Clips of one language end to end, with varied pauses; and their phones."""
        rng, pieces, phones, filled_s, clip = self.rng, [], [], 0.0, first
        while filled_s < length_s:
            start_s, end_s = clip.phones[0][0], clip.phones[-1][1]
            level = clip.samples[int(start_s * RATE_HZ) : int(end_s * RATE_HZ)].std() + 1e-9
            start_s = max(0.0, start_s - rng.uniform(0.02, 0.4))
            if not clip.gold and not pieces:
                start_s += max(0.0, rng.random() * (max(0.0, end_s - start_s - length_s) + 0.8) - 0.4)
                start_s = min(start_s, end_s)
            end_s = min(end_s + rng.uniform(0.05, 0.7), start_s + length_s - filled_s + 0.01)
            piece = clip.samples[int(start_s * RATE_HZ) : int(end_s * RATE_HZ)] / level
            if rng.random() < 0.05:
                piece = np.pad(piece, (0, rng.integers(RATE_HZ)))
            shift_s, cut_s = filled_s - start_s, filled_s + len(piece) / RATE_HZ
            phones += [(a + shift_s, b + shift_s, p) for a, b, p in clip.phones if b > start_s and a + shift_s < cut_s]
            pieces.append(piece * np.float32(10 ** rng.normal(0, 0.15)))
            filled_s = cut_s
            others = self.languages[clip.language]
            clip = others[rng.integers(len(others))]
        return np.concatenate(pieces), phones

    def _row(self):
        rng = self.rng
        if rng.random() < NOISE_SHARE:
            return (
                self.field.features(self.field.noise(FRAMES * FRAME_SAMPLES), FRAMES),
                [],
                True,
                np.log(self.prior),
            )
        gold = rng.random() < self.gold_share
        clip = self.pools[gold][rng.integers(len(self.pools[gold]))]
        # Speed changes the vocal tract's length and the pitch with it. Tempo changes neither.
        speed = np.exp(rng.uniform(-0.17, 0.2))
        pace = np.exp(rng.uniform(-0.2, 0.5) if gold else rng.uniform(-0.4, 0.3))
        samples, phones = self._speech(clip, FRAMES / FRAMES_PER_S * pace + 0.02)
        samples = soxr.resample(samples, RATE_HZ * speed, RATE_HZ, "LQ")
        features = self.field.features(self.field.sound(samples), FRAMES, pace / speed)
        if rng.random() < 0.5:
            low, width = rng.integers(BANDS), rng.integers(1, 7)
            bands = features.reshape(2 * FRAMES, -1)[:, :BANDS][:, low : low + width]
            bands[:] = bands.mean(axis=1, keepdims=True) + rng.normal(0, 0.2)
        scale = FRAMES_PER_S / pace
        return (features, [(a * scale, b * scale, p) for a, b, p in phones], gold, self.log_priors[clip.language])

    def batch(self, rows):
        made = []
        for _ in range(rows):
            features, phones, gold, log_prior = self._row()
            unit, segment, boundary = frame_targets(phones, FRAMES, self.inventory)
            made.append((features, unit, segment, boundary, np.float32(gold), log_prior.astype(np.float32)))
        return [np.stack(column) for column in zip(*made, strict=True)]
