import numpy as np
from scipy import sparse

from ranking.teaching import most_helpful


def chosen(scores, count, matches=(), words=None, candidates=None):
    rows = np.arange(len(scores))
    bag = sparse.csr_matrix(np.eye(len(scores))[words or rows])
    candidates = rows if candidates is None else np.array(candidates, dtype=int)
    return most_helpful(np.array(scores), np.isin(rows, matches), candidates, bag.__getitem__, count).tolist()


def test_the_least_certain_come_first():
    assert chosen([6.0, 0.2, -7.0, -1.0], 2) == [1, 3]


def test_a_copy_of_a_chosen_message_waits():
    assert chosen([0.0, 0.0, 2.0], 3, words=[0, 0, 1]) == [0, 2, 1]


def test_messages_without_a_keyword_get_their_turn():
    assert chosen([0.0, 0.1, 0.2, -3.0], 2, matches=[0, 1, 2]) == [0, 3]


def test_only_candidates_are_chosen():
    assert chosen([0.0, 5.0], 9, candidates=[1]) == [1]
    assert chosen([0.0, 5.0], 9, candidates=[]) == []
