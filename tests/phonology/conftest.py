import random

import pytest

from edge.phonology.word import Word


@pytest.fixture(scope="session")
def sesotho_like():
    """An invented language with the paper's Sesotho rule: /l/ is [d] before high vowels. Aspiration contrasts."""
    chance = random.Random(1)
    consonants = ["p", "pʰ", "b", "t", "tʰ", "k", "m", "n", "s", "t͡ʃ", "l", "l"]
    forms = set()
    while len(forms) < 500:
        syllables = [(chance.choice(consonants), chance.choice("aeiou")) for _ in range(2)]
        forms.add("".join(("d" if onset == "l" and vowel in "iu" else onset) + vowel for onset, vowel in syllables))
    return [Word(f"meaning {number}", form) for number, form in enumerate(sorted(forms))]
