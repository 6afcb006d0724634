"""Uncertainty sampling: chooses the messages whose verdicts would teach a model most."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ranking.model import keyword_first

SHORTLIST_FACTOR = 25  # The shortlist has this many candidates for each message that is wanted.
COPY_SIMILARITY = 0.8


def most_helpful(
    scores: np.ndarray,
    candidates: np.ndarray,
    bag_of_rows: Callable[[np.ndarray], sparse.csr_matrix],
    count: int,
) -> np.ndarray:
    """Up to `count` of the `candidates` rows: those nearest to even odds, leaving out near-copies."""
    uncertainty = -np.abs(scores[candidates])
    shortlist = candidates[
        keyword_first(uncertainty, np.zeros(len(uncertainty), dtype=bool), SHORTLIST_FACTOR * count)
    ]
    bag = bag_of_rows(shortlist)
    lengths = np.sqrt(np.maximum(bag.getnnz(axis=1), 1))
    similarity = (bag @ bag.T).toarray() / np.outer(lengths, lengths)
    chosen: list[int] = []
    for place in range(len(shortlist)):
        if len(chosen) < count and (similarity[place, chosen] < COPY_SIMILARITY).all():
            chosen.append(place)
    return shortlist[chosen]
