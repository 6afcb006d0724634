"""Chooses the messages whose verdicts would teach a model most. Light enough for the web process."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ranking.model import keyword_first

SHORTLIST = 25  # Times the number wanted.
COPY_LIKENESS = 0.8


def most_helpful(
    scores: np.ndarray,
    candidates: np.ndarray,
    bag_of_rows: Callable[[np.ndarray], sparse.csr_matrix],
    count: int,
) -> np.ndarray:
    """Up to `count` of the `candidates` rows: those nearest to even odds, leaving out near-copies."""
    doubt = -np.abs(scores[candidates])
    shortlist = candidates[keyword_first(doubt, np.zeros(len(doubt), dtype=bool), SHORTLIST * count)]
    bag = bag_of_rows(shortlist)
    lengths = np.sqrt(np.maximum(bag.getnnz(axis=1), 1))
    likeness = (bag @ bag.T).toarray() / np.outer(lengths, lengths)
    chosen: list[int] = []
    for place in range(len(shortlist)):
        if len(chosen) < count and (likeness[place, chosen] < COPY_LIKENESS).all():
            chosen.append(place)
    return shortlist[chosen]
