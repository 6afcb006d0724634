"""A category's labels, and how many of them one fit reads."""

from typing import NamedTuple

import numpy as np

# With many categories, each reads fewer of the messages that say little about it, to keep refits quick.
PLAIN_NOES_IN_ALL, FEWEST_PLAIN_NOES = 300_000, 1000


class Labels(NamedTuple):
    rows: np.ndarray
    answers: np.ndarray
    weights: np.ndarray | None = None  # How many messages each stands for, if not one.

    @property
    def counts(self) -> tuple[int, int]:
        """How many yeses and noes they stand for."""
        weights = np.ones(len(self.rows)) if self.weights is None else self.weights
        return round(weights @ self.answers), round(weights @ ~self.answers)


def most_plain_noes(categories: int) -> int:
    return max(PLAIN_NOES_IN_ALL // max(categories, 1), FEWEST_PLAIN_NOES)


def labels_from(
    accepted: np.ndarray, rejected: np.ndarray, implied: np.ndarray, matches: np.ndarray, most: int
) -> Labels:
    """From the rows that have a yes, a no and an implied no. `matches` is a mask over all rows.

    Implied noes without a keyword match are many and teach little, so about `most` stand for them all.

    >>> labels = labels_from(np.array([9]), np.array([7]), np.arange(5), np.arange(10) == 1, most=2)
    >>> labels.rows.tolist(), labels.weights.tolist()
    ([9, 7, 1, 0, 2], [1.0, 1.0, 1.0, 2.0, 2.0])
    """
    plain = implied[~matches[implied]]
    kept = plain
    if len(plain) > most:
        # Every category prefers the same rows, so that few rows are needed for them all.
        kept = np.sort(plain[np.argpartition(plain * 0.6180339887 % 1, most)[:most]])
    rows = np.concatenate([accepted, rejected, implied[matches[implied]], kept])
    weights = np.ones(len(rows))
    weights[len(rows) - len(kept) :] = len(plain) / max(len(kept), 1)
    return Labels(rows, np.arange(len(rows)) < len(accepted), weights)
