"""Chooses the messages whose verdicts would teach a model most. Light enough for the web process."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ranking.model import keyword_first

SHORTLIST = 10  # Times the number wanted.
MATCHED_SHARE = 0.5


def most_helpful(
    scores: np.ndarray,
    matches: np.ndarray,
    candidates: np.ndarray,
    bag_of_rows: Callable[[np.ndarray], sparse.csr_matrix],
    count: int,
) -> np.ndarray:
    """Up to `count` of the `candidates` rows: those that the model is least sure of, and unlike each other.

    Keyword matches and the rest take turns, since each group has weights of its own to learn.
    """
    groups = [candidates[matches[candidates]], candidates[~matches[candidates]]]
    for number, rows in enumerate(groups):
        groups[number] = rows[keyword_first(-np.abs(scores[rows]), matches[rows], SHORTLIST * count)]
    shortlist = np.concatenate(groups)
    if not len(shortlist):
        return shortlist
    bag = bag_of_rows(shortlist)
    lengths = np.sqrt(np.maximum(bag.getnnz(axis=1), 1))
    lesser_odds = np.exp(-np.abs(scores[shortlist], dtype=float))
    doubt, likeness = lesser_odds / (1 + lesser_odds) ** 2 + 1e-9, np.zeros(len(shortlist))
    is_open, chosen = np.ones(len(shortlist), dtype=bool), []
    for turn in range(min(count, len(shortlist))):
        in_turn = matches[shortlist] == (turn * MATCHED_SHARE % 1 < MATCHED_SHARE)
        worth = doubt * (1 - likeness) * np.where(in_turn, 1, 1e-3)
        best = int(np.argmax(np.where(is_open, worth, -1)))
        chosen.append(best)
        is_open[best] = False
        likeness = np.maximum(likeness, (bag @ bag[best].T).toarray().ravel() / lengths / lengths[best])
    return shortlist[chosen]
