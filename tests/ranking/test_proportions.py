import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranking.proportions import estimate_missed, share_interval


@pytest.mark.parametrize(("tail", "reviewed"), [(20_000, 200), (400, 300)])
def test_the_interval_covers_the_truth_about_nine_times_in_ten(tail, reviewed):
    chance = np.random.default_rng(0)
    belonging = chance.integers(tail // 50, tail // 5, 1500)
    found = chance.hypergeometric(belonging, tail - belonging, reviewed)
    _, low, high = np.array([estimate_missed(tail, reviewed, count) for count in found.tolist()]).T
    assert 0.87 < np.mean((low <= belonging - found) & (belonging - found <= high)) < 0.95


@given(st.integers(0, 10**7), st.integers(0, 500), st.integers(1, 500))
def test_an_estimate_lies_in_its_interval_and_within_the_unread(unread, found, others):
    estimate, low, high = estimate_missed(unread + found + others, found + others, found)
    assert 0 <= low <= estimate <= high <= unread


def test_finding_nothing_does_not_claim_that_nothing_is_missed():
    estimate, low, high = estimate_missed(10_000, 100, 0)
    assert (estimate, low) == (0, 0)
    assert 100 < high < 300


def test_nothing_is_estimated_before_a_review():
    assert estimate_missed(10, 0, 0) is None
    assert share_interval(0, 0) == (0, 1)
