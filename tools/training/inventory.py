"""The phone set, and how common each of its units is in each language."""

from collections import Counter, defaultdict

import numpy as np

from edge.analysis.phoneset import base, describe, units

UNKNOWN = -100
RAREST = 4


class Inventory:
    """The units that training hears often enough."""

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
        """Each language's share of tokens for each unit, and the shares in a language that nobody named."""
        counts = defaultdict(lambda: np.zeros(len(self.units)))
        for clip in clips:
            for i in (self.find(unit) for *_, phone in clip.phones for unit in units(phone)):
                counts[clip.language][max(i, 0)] += i >= 0
        shares = {language: row / row.sum() for language, row in counts.items()}
        field = [shares[language] for language in sorted({clip.language for clip in clips if clip.gold})]
        world = 0.6 * np.mean(field, axis=0) + 0.4 * np.mean(list(shares.values()), axis=0) + 2e-5
        return shares, world / world.sum()
