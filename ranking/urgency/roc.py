"""The misses and false alarms at each threshold, and the threshold that each policy picks."""

from typing import NamedTuple

import numpy as np

ACCEPTED_ERROR = 0.05
POLICIES = ("few-misses", "equal-error", "few-false-alarms")
FEWEST_OF_EACH = 10  # With fewer urgent or ordinary examples than this, a curve is mostly noise.


class Point(NamedTuple):
    """A message is raised when its score is at least `threshold`."""

    threshold: float
    misses: float  # The share of urgent messages not raised.
    false_alarms: float  # The share of other messages raised.


def enough_examples(urgent: np.ndarray) -> bool:
    return bool(min(urgent.sum(), (~urgent).sum()) >= FEWEST_OF_EACH)


class Roc:
    """The receiver operating characteristic, from raising nothing to raising all. Needs both labels.

    >>> Roc(np.array([0.9, 0.6, 0.7, 0.1]), np.array([True, True, False, False])).area
    0.75
    """

    def __init__(self, scores: np.ndarray, urgent: np.ndarray) -> None:
        levels, places = np.unique(scores, return_inverse=True)
        self.thresholds = np.append(levels, np.nextafter(levels[-1], np.inf))[::-1]
        caught, raised = (
            np.append(0, np.bincount(places[side], minlength=len(levels))[::-1].cumsum())
            for side in (urgent, ~urgent)
        )
        self.misses = (caught[-1] - caught) / caught[-1]
        self.false_alarms = raised / raised[-1]

    @property
    def area(self) -> float:
        return float(np.trapezoid(1 - self.misses, self.false_alarms))

    @property
    def equal_error_rate(self) -> float:
        """Where the curve crosses misses = false alarms, between two thresholds if need be."""
        return float(np.interp(0, self.false_alarms - self.misses, self.false_alarms))

    def point(self, policy: str) -> Point:
        """The threshold that one of POLICIES picks."""
        index = {
            "few-misses": np.argmax(self.misses <= ACCEPTED_ERROR),
            "equal-error": np.argmin(np.maximum(self.misses, self.false_alarms)),
            "few-false-alarms": np.argmin(np.where(self.false_alarms <= ACCEPTED_ERROR, self.misses, np.inf)),
        }[policy]
        return self.at(float(self.thresholds[index]))

    def at(self, threshold: float) -> Point:
        index = max(np.count_nonzero(self.thresholds >= threshold) - 1, 0)
        return Point(threshold, float(self.misses[index]), float(self.false_alarms[index]))
