"""Chooses the default threshold: the lowest that flags no more messages than staff can read."""

import numpy as np

from ranking.urgency.model import DEFAULT_THRESHOLD

DEFAULT_CAPACITY = 200  # Urgent messages a day.
LARGEST_SHARE = 1 / 8  # If more messages than this are urgent, staff cannot tell which to read first.
FEWEST_SCORES = 200
# A lower threshold would flag one mild cue. A higher one would miss one cue of danger to life.
THRESHOLDS = np.arange(25, 61) / 100


def threshold_for(scores: np.ndarray, readable_share: float = 1) -> float:
    """The lowest threshold that flags no more of these scores than staff can read, within limits.

    >>> threshold_for(np.linspace(0, 0.5, 1000)), threshold_for(np.linspace(0, 0.5, 1000), 0.05)
    (0.44, 0.48)
    """
    if len(scores) < FEWEST_SCORES:
        return DEFAULT_THRESHOLD
    flagged = (len(scores) - np.searchsorted(np.sort(scores), THRESHOLDS)) / len(scores)
    return float(min(THRESHOLDS[flagged <= min(readable_share, LARGEST_SHARE)], default=THRESHOLDS[-1]))
