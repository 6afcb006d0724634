import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from ranking.urgency.roc import POLICIES, Roc

SCORES = st.lists(st.integers(0, 20), min_size=1, max_size=60)


@settings(max_examples=40)
@given(SCORES, SCORES)
def test_each_policy_keeps_its_promise_even_with_ties(urgent, other):
    urgent, other = np.array(urgent, float), np.array(other, float)
    scores, labels = np.append(urgent, other), np.arange(len(urgent) + len(other)) < len(urgent)
    curve = Roc(scores, labels)
    assert curve.area == pytest.approx(roc_auc_score(labels, scores))
    for point in map(curve.point, POLICIES):
        assert point.misses == pytest.approx(np.mean(urgent < point.threshold))
        assert point.false_alarms == pytest.approx(np.mean(other >= point.threshold))
    assert curve.point("few-misses").misses <= 0.05
    assert curve.point("few-false-alarms").false_alarms <= 0.05


@pytest.mark.parametrize(("shift", "rate"), [(0, 0.5), (60, 0.2), (100, 0)])
def test_equal_error_rate_of_two_overlapping_ranges(shift, rate):
    curve = Roc(np.append(np.arange(100.0) + shift, np.arange(100.0)), np.arange(200) < 100)
    assert curve.equal_error_rate == pytest.approx(rate)
    assert curve.point("equal-error")[1:] == pytest.approx((rate, rate))
