import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ranking.discussions.bands import REACH, empty_band, shared_terms
from ranking.discussions.graph import chained
from ranking.discussions.regions import choose_regions, region_scores

quick = settings(max_examples=25)


def random_band(seed, lines):
    return np.random.default_rng(seed).random((REACH + 1, lines)) ** 8


@pytest.mark.parametrize(("lines", "max_length"), [(1, 5), (2, 2), (9, 30), (40, 12), (66, 66)])
def test_running_sums_agree_with_brute_force(lines, max_length):
    band = random_band(lines, lines)
    expected = np.full((min(lines, max_length), lines), np.nan)
    for end in range(lines):
        for start in range(max(0, end - max_length + 1), end):
            pairs = [(a, b) for b in range(start, end + 1) for a in range(max(start, b - REACH), b)]
            expected[end - start, end] = sum(band[b - a, b] for a, b in pairs) / (end - start + 1)
    np.testing.assert_allclose(region_scores(band, max_length), expected)


@quick
@given(st.integers(0, 999), st.integers(2, 40))
def test_each_region_is_the_best_that_overlaps_no_better_one(seed, lines):
    scores = region_scores(random_band(seed, lines), 8)
    left = [(end - span, end, scores[span, end]) for span, end in np.argwhere(scores >= 0.1)]
    expected = []
    while left:
        expected.append(best := max(left, key=lambda region: region[2]))
        left = [region for region in left if region[1] < best[0] or region[0] > best[1]]
    assert choose_regions(scores, 0.1) == expected
    assert choose_regions(scores, 0.1, top=2) == expected[:2]


@quick
@given(st.lists(st.lists(st.sampled_from("abcd"), max_size=3), min_size=1, max_size=80))
def test_shared_terms_agree_with_brute_force(lines):
    band = shared_terms(lines, by_rarity=False)
    for later, words in enumerate(lines):
        for distance in range(1, min(later, REACH) + 1):
            assert band[distance, later] == len(set(words) & set(lines[later - distance]))


def test_a_rare_term_is_worth_more():
    band = shared_terms([["pump"], ["pump"], *[["water"]] * 8])
    assert band[1, 1] > band[1, 3] > 0


def test_links_decay_along_the_chain():
    replies = empty_band(5)
    replies[1, 1] = replies[2, 3] = replies[1, 4] = 1
    assert chained(replies)[1:5, 4].tolist() == [1, 0, 0.5, 0.25]
