"""Confidence intervals for a proportion, and for the number of messages that staff have missed."""

from typing import NamedTuple

CONFIDENCE = 0.9
TAILS = [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]


class Missed(NamedTuple):
    estimate: int
    low: int
    high: int


def share_interval(yes: int, total: int) -> tuple[float, float]:
    """The 90% Jeffreys interval. The "exact" Clopper-Pearson interval would be wider than needed."""
    low, high = _beta_interval(yes + 0.5, total - yes + 0.5)
    return low if yes else 0.0, high if yes < total else 1.0


def estimate_missed(tail: int, reviewed: int, found: int) -> Missed | None:
    """How many more belong, in a tail of which a random sample was reviewed. None until one has been.

    >>> estimate_missed(tail=5000, reviewed=200, found=4)
    Missed(estimate=96, low=39, high=203)
    """
    unread = tail - reviewed
    if unread <= 0:
        return Missed(0, 0, 0)
    if not reviewed:
        return None
    # The count among the unread is beta-binomial. This is the beta that has its mean and variance.
    certainty = max(unread * (reviewed + 2) / (reviewed + 1 + unread) - 1, 1e-3)
    share = (found + 0.5) / (reviewed + 1)
    low, high = _beta_interval(certainty * share, certainty * (1 - share))
    estimate = round(unread * found / reviewed)
    return Missed(estimate, min(round(unread * low), estimate), max(round(unread * high), estimate))


def _beta_interval(a: float, b: float) -> list[float]:
    from scipy.special import betaincinv  # It is imported late, so that the web process starts quickly.

    return betaincinv(a, b, TAILS).tolist()
