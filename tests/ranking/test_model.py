import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from ranking.model import WordModel, keyword_first

MODEL = WordModel.from_weights(np.array([[0, 1, -2, 0, 3], [0, 4, 5, 0, -6]]), [-3, 1])
BAG = sparse.csr_matrix(np.array([[0, 1, 1, 0, 0], [0, 1, 0, 1, 1], [0, 0, 0, 0, 0]], dtype=np.float32))
MATCHES = np.array([False, True, False])


def test_a_score_is_the_bias_plus_the_shares_of_its_words():
    totals = [MODEL.shares(BAG[row].indices, MATCHES[row]).sum() for row in range(3)]
    assert MODEL.score(BAG, MATCHES) == pytest.approx(np.add(totals, [-3, 1, -3]))
    assert totals == pytest.approx([-1 / 6**0.5, -2 / 7**0.5, 0])


def test_words_newer_than_the_model_weigh_nothing():
    assert MODEL.score(sparse.csr_matrix(np.eye(9, dtype=np.float32)[8:]), [False]).tolist() == [-3]
    assert MODEL.shares([8, 3]).tolist() == [0, 0]


def test_a_bag_narrower_than_the_model_is_scored():
    assert MODEL.score(BAG[:1, :3], MATCHES[:1]) == MODEL.score(BAG, MATCHES)[:1]


def test_a_renumbered_and_reloaded_model_scores_the_same():
    new_ids = np.array([0, 70, 9, 30, 2])
    bag = sparse.csr_matrix((BAG.data, new_ids[BAG.indices], BAG.indptr), shape=(3, 80))
    model = WordModel.from_bytes(MODEL.renumbered(new_ids).to_bytes())
    assert model.score(bag, MATCHES).tolist() == MODEL.score(BAG, MATCHES).tolist()
    assert model.top_words(9)[0].tolist() == [2, 70]


@pytest.mark.parametrize("small_bag", [0, 100])
def test_scores_hold_as_the_vocabulary_grows_and_for_any_size_of_batch(monkeypatch, small_bag):
    expected, model = MODEL.score(BAG, MATCHES).tolist(), WordModel.from_bytes(MODEL.to_bytes())
    monkeypatch.setattr("ranking.model._SMALL_BAG", small_bag)
    model.score(BAG[:, :1], MATCHES)
    for more in (0, 1, 500, 0):
        wider = sparse.hstack([BAG, sparse.csr_matrix((3, more), dtype=BAG.dtype)], "csr")
        assert model.score(wider, MATCHES).tolist() == expected


@given(st.lists(st.tuples(st.booleans(), st.integers(-3, 3))), st.none() | st.integers(0, 12))
def test_matches_come_first_then_scores_then_arrival(rows, top):
    matches, scores = np.array(rows, dtype=float).reshape(-1, 2).T
    expected = sorted(range(len(rows)), key=rows.__getitem__, reverse=True)
    assert keyword_first(scores, matches, top).tolist() == expected[:top]
