"""The worked examples of Kempton and Moore (2014)."""

import math
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.phonology.analysis import analyse
from edge.phonology.lexicon import Sound, build_lexicon
from edge.phonology.similarity import active_articulator, articulators, bfepp, relative_minimal_difference
from edge.phonology.word import Word


def consonants(text):
    return [Sound(symbol, "consonant") for symbol in text.split()]


def pair(rows, a, b):
    words = [Word(*row) if isinstance(row, tuple) else Word(str(number), row) for number, row in enumerate(rows)]
    return next(found for found in analyse(build_lexicon(words)).pairs() if {found.phone_a, found.phone_b} == {a, b})


@pytest.mark.parametrize(("phones", "possible"), [("p t", 0), ("k ʔ", 1), ("n ŋ", 1), ("k t͡ʃ", 1), ("m k", 0)])
def test_active_articulator(phones, possible):
    assert active_articulator(consonants(phones))[0, 1] == possible


def test_articulator_sets():
    expected = [{"lab"}, {"cor"}, {"dorsal", "overlap"}, set(), {"cor", "nas"}, {"dorsal", "overlap", "nas"}]
    assert list(map(articulators, consonants("p t k ʔ n ŋ"))) == expected


def test_relative_minimal_difference_depends_on_the_other_phones():
    assert relative_minimal_difference(consonants("h ɦ p s z k"))[0, 1] == 1
    assert relative_minimal_difference(consonants("t z"))[0, 1] == 1
    assert relative_minimal_difference(consonants("t z s"))[0, 1] == 0


def test_s_is_two_edits_from_esh():
    assert bfepp(consonants("s ʃ"))[0, 1] == 2


def test_a_contour_is_aligned_and_divided_by_its_length():
    distances = bfepp(consonants("ʔ͡n n ʔ ʔ͡m m"))
    assert distances[0, 1] == distances[1, 2] / 2
    assert distances[0, 3] == distances[1, 4] / 2


def test_jeffreys_divergence_by_hand():
    # The contexts are a, i, d, l and the edge. With one added, [l] has 3 1 1 1 1 and [d] has 1 2 1 1 1.
    first, second = [3 / 7, 1 / 7, 1 / 7, 1 / 7, 1 / 7], [1 / 6, 2 / 6, 1 / 6, 1 / 6, 1 / 6]
    expected = sum((p - q) * math.log2(p / q) for p, q in zip(first, second, strict=True))
    assert pair(["lala", "di"], "l", "d").methods["jeffreys_divergence"] == pytest.approx(expected)


def test_dental_n_assimilates_to_theta_and_is_not_the_default():
    found = pair(["tɛn̪θ", "mʌn̪θ", "tɛn", "nɛt", "nʌt", "tɛnt", "mɛn", "θɪn"], "n", "n̪")
    assert (found.default, found.methods["assimilation_criterion"]) == ("n", 1)


def test_one_feature_that_does_not_assimilate_fails_the_criterion_but_costs_one_point():
    rest = ["tɛn", "nɛt", "nʌt", "mɛn", "θɪn"]
    towards, away = (pair([*rest, word], "n", "n̪").methods for word in ("tɛn̪θ", "tɛn̪s"))
    assert away["assimilation_criterion"] == 0
    assert away["assimilating_features"] == towards["assimilating_features"] - 1


def test_sip_and_ship():
    assert pair([("sip", "sɪp"), ("ship", "ʃɪp")], "s", "ʃ").methods["minimal_pair_exists"] == 1


def test_the_nine_kua_nsi_tone_pairs():
    low = [("descend", "za²¹"), ("grow", "wa²¹"), ("big", "wa²¹"), ("early", "na²¹"), ("wolf", "na²¹")]
    mid = [("hit", "za³³"), ("write", "wa³³"), ("look", "na³³"), ("cure", "na³³"), ("black", "na³³")]
    methods = pair(low + mid, "˨˩", "˧").methods
    assert (methods["minimal_pairs"], methods["independent_minimal_pairs"]) == (9, 4)


def test_one_slip_makes_two_pairs_but_one_independent_pair():
    methods = pair([("thirsty", "hu͡a³³"), ("dry", "xu͡a³³"), ("tear", "xu͡a³³")], "h", "x").methods
    assert (methods["minimal_pairs"], methods["independent_minimal_pairs"]) == (2, 1)


@pytest.mark.parametrize(
    "rows",
    [
        [("dog", "pa"), ("Dog", "ba")],
        [("dog", "pa, ba")],
        [("dog", "pa˥"), ("cat", "ba˩")],
        [("dog", "ˈpata"), ("cat", "baˈta")],
    ],
)
def test_what_is_not_a_minimal_pair(rows):
    assert pair(rows, "p", "b").methods["minimal_pairs"] == 0


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text("pbma", min_size=1, max_size=3), max_size=25))
def test_minimal_pairs_match_a_comparison_of_every_two_words(forms):
    forms = [*forms, "pbpb"]
    differences = (
        [{x, y} for x, y in zip(one, two, strict=True) if x != y]
        for one, two in combinations(forms, 2)
        if len(one) == len(two)
    )
    methods = pair(forms, "p", "b").methods
    assert methods["minimal_pairs"] == sum(found == [{"p", "b"}] for found in differences)
    assert methods["independent_minimal_pairs"] <= min(methods["minimal_pairs"], len(forms) // 2)
