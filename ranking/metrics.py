"""Measures of a ranking's quality, for someone who reads from the top."""

from typing import NamedTuple

import numpy as np

GOAL = 0.8  # The share of a category that the reader sets out to find.
HEAD = 20


class Quality(NamedTuple):
    average_precision: float
    auc: float
    precision_at_20: float
    effort: float  # The share of all messages that is read before the goal is reached.


def quality_of(found: np.ndarray) -> Quality:
    """`found` says, in reading order, whether each message belongs. At least one must.

    >>> quality_of(np.array([True, False, True, False]))
    Quality(average_precision=0.8333333333333333, auc=0.75, precision_at_20=0.5, effort=0.75)
    """
    places = np.flatnonzero(found)
    earlier, others = np.arange(len(places)), len(found) - len(places)
    return Quality(
        float(np.mean((earlier + 1) / (places + 1))),
        float(1 - np.mean(places - earlier) / max(others, 1)),
        float(found[:HEAD].mean()),
        read_to_goal(found) / len(found),
    )


def read_to_goal(found: np.ndarray) -> int:
    """How many messages are read before the goal is reached."""
    return int(np.searchsorted(np.cumsum(found), GOAL * found.sum())) + 1


def recall_curve(found: np.ndarray) -> np.ndarray:
    """The share found after reading 0%, 1%, ... 100% of the messages."""
    return np.concatenate([[0], np.cumsum(found)])[np.arange(101) * len(found) // 100] / found.sum()


def mean_quality(qualities: list[Quality]) -> Quality:
    return Quality(*np.mean(qualities, axis=0).tolist())
