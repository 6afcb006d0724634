import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from ranking.metrics import quality_of, read_to_goal, recall_curve


@pytest.mark.parametrize("seed", range(3))
def test_figures_agree_with_scikit_learn(seed):
    found, scores = np.random.default_rng(seed).random(90) < 0.2, -np.arange(90)
    assert quality_of(found)[:2] == pytest.approx(
        (average_precision_score(found, scores), roc_auc_score(found, scores))
    )


def test_reading_stops_at_the_fourth_of_five():
    found = np.array([1, 0, 1, 1, 0, 0, 1, 0, 0, 1], dtype=bool)
    assert read_to_goal(found) == 7
    assert recall_curve(found)[[0, 70, 100]].tolist() == [0, 0.8, 1]
