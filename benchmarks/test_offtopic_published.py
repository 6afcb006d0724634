"""The published methods must be computed rightly, or the comparison with them is unfair."""

import numpy as np
import pytest

from benchmarks.offtopic_published import GRID_SIDE, movers_distance, published_features, resized
from ranking.offtopic import evidence

pytestmark = pytest.mark.standalone

QUESTION = "Where does your family get drinking water?"
ANSWERS = [
    "we get drinking water from the borehole",
    "our family fetches water at the borehole pump",
    "drinking water comes from the river",
    "water from the borehole pump near the river",
    "the borehole pump",
]
PLEAS = ["my husband beats me", "soldiers burnt our house", "a child is missing since monday"]


def test_the_movers_distance_is_zero_only_for_the_same_words():
    assert movers_distance(np.eye(3)) == 0
    assert movers_distance(np.array([[1.0, 0.0]])) == pytest.approx(2**0.5 / 2)


@pytest.mark.parametrize("shape", [(1, 1), (3, 40), (13, 6)])
def test_a_resized_grid_keeps_its_best_cell(shape):
    grid = np.random.default_rng(0).random(shape)
    assert resized(grid).shape == (GRID_SIDE, GRID_SIDE)
    assert resized(grid).max() == grid.max()


def test_the_published_features_put_an_answer_nearer_than_a_plea():
    space = evidence.TextSpace([QUESTION, *ANSWERS, *PLEAS], ["en"])
    features = published_features(space, [QUESTION] * 2, [ANSWERS[0], PLEAS[0]])
    answer, plea = features["the three together"]
    assert list(answer > plea) == [False, True, True]
