import numpy as np
from scipy import sparse

from ranking.teaching import most_helpful


def chosen(scores, count, words=None, candidates=None):
    rows = np.arange(len(scores))
    bag = sparse.csr_matrix(np.eye(len(scores))[words or rows])
    candidates = rows if candidates is None else np.array(candidates, dtype=int)
    return most_helpful(np.array(scores), candidates, bag.__getitem__, count).tolist()


def test_the_least_certain_come_first():
    assert chosen([6.0, 0.2, -7.0, -1.0], 2) == [1, 3]


def test_a_copy_of_a_chosen_message_is_left_out():
    assert chosen([0.0, 0.0, 2.0], 3, words=[0, 0, 1]) == [0, 2]


def test_only_candidates_are_chosen():
    assert chosen([0.0, 5.0], 9, candidates=[1]) == [1]
    assert chosen([0.0, 5.0], 9, candidates=[]) == []
