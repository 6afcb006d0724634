import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ranking.urgency.capacity import LARGEST_SHARE, THRESHOLDS, threshold_for
from ranking.urgency.model import DEFAULT_THRESHOLD, UrgencyModel
from ranking.urgency.signs import Evidence


@given(st.integers(0, 1000), st.floats(0.001, 2))
def test_it_is_the_lowest_threshold_whose_load_can_be_read(seed, readable):
    scores = np.random.default_rng(seed).beta(1, 2 + seed % 9, 300).round(2)
    threshold, allowed = threshold_for(scores, readable), min(readable, LARGEST_SHARE)
    assert np.mean(scores >= threshold) <= allowed or threshold == THRESHOLDS[-1]
    assert all(np.mean(scores >= lower) > allowed for lower in THRESHOLDS if lower < threshold)


def test_no_load_hides_one_cue_of_a_life_at_stake():
    scores = UrgencyModel().score(Evidence.of(["trapped", "bleeding?", "sos", "he is hitting me"]))
    assert scores.min() >= threshold_for(np.ones(1000), 0.001)


def test_a_few_scores_do_not_move_it():
    assert threshold_for(np.zeros(20)) == DEFAULT_THRESHOLD
