"""Finds the categories and places whose messages have jumped, with few false alarms.

Each series is compared with its own past, scaled by how busy the other places are, so that a weekend or
a national poll is no spike. The count in the last one, two and three days is tested against a negative
binomial, which allows for a short past and for messages that come in clumps.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

LONGEST_WINDOW = 3
BASELINE_DAYS = 56
HISTORY_DAYS = BASELINE_DAYS + LONGEST_WINDOW
FEWEST_BASELINE_DAYS = 3
FEWEST_MESSAGES = 4
SMALLEST_RATIO = 2.0
FALSE_ALARMS_A_WEEK = 1.0
MAX_P_VALUE = 5e-4  # Without this limit, a deployment with few series would get a loose threshold.
# Each window's share of the false alarms. A slow rise shows only in the longest, so it gets most.
_WINDOW_SHARES = np.array([0.1, 0.1, 1.0])
_SMOOTHING_MESSAGES = 30  # A few messages elsewhere say little about how busy a day is.

Floats = NDArray[np.float64]


class Spike(NamedTuple):
    """`observed` messages in the last `days` days, against `expected`. `chance` is a weighted p-value."""

    place: int
    category: int
    days: int
    observed: int
    expected: float
    chance: float


def find_spikes(counts: NDArray[np.integer], false_alarms_a_week: float = FALSE_ALARMS_A_WEEK) -> list[Spike]:
    """The spikes on the last day of `counts[place, category, day]`, least likely first."""
    recent = counts[:, :, -HISTORY_DAYS:].astype(np.float64)
    # A day without any message is before the launch or in an outage, so it does not show a low rate.
    is_known = recent.sum(axis=(0, 1)) > 0
    is_known[-LONGEST_WINDOW:] = False
    if is_known.sum() < FEWEST_BASELINE_DAYS:
        return []
    volume = _volume_elsewhere(recent, is_known)
    past, past_volume = recent[:, :, is_known], volume[:, :, is_known]
    exposure = past_volume.sum(axis=2)
    dispersion = _dispersion(past, past_volume)
    seen = past.sum(axis=2) + 0.5  # Jeffreys' prior gives a silent place a small rate.

    observed = recent[:, :, : -LONGEST_WINDOW - 1 : -1].cumsum(axis=2)
    share = volume[:, :, : -LONGEST_WINDOW - 1 : -1].cumsum(axis=2) / exposure[:, :, None]
    expected = seen[:, :, None] * share
    is_candidate = (observed >= FEWEST_MESSAGES) & (observed >= SMALLEST_RATIO * expected)
    excess = np.broadcast_to(dispersion[None, :, None] * (1 + share) - 1, expected.shape)[is_candidate]
    p_values = np.ones_like(expected)
    p_values[is_candidate] = betainc(
        observed[is_candidate], expected[is_candidate] / excess, excess / (1 + excess)
    )

    p_values /= _WINDOW_SHARES

    series = np.count_nonzero(recent.any(axis=2))
    threshold = min(MAX_P_VALUE, false_alarms_a_week / (7 * series))
    spikes = []
    for place, category in np.argwhere(p_values.min(axis=2) < threshold).tolist():
        at = place, category, int(p_values[place, category].argmin())
        spikes.append(
            Spike(place, category, at[2] + 1, int(observed[at]), float(expected[at]), float(p_values[at]))
        )
    return sorted(spikes, key=lambda spike: spike.chance)


def _volume_elsewhere(counts: Floats, is_known: NDArray[np.bool_]) -> Floats:
    """[place, 1, day]: the other places' messages, as a multiple of their usual number."""
    by_place = counts.sum(axis=1, keepdims=True)
    elsewhere = by_place.sum(axis=0) - by_place + _SMOOTHING_MESSAGES
    return elsewhere / elsewhere[:, :, is_known].mean(axis=2, keepdims=True)


def _dispersion(past: Floats, volume: Floats) -> Floats:
    """[category]: variance over mean, which is 1 for messages that come independently."""
    totals = past.sum(axis=2, keepdims=True)
    fitted = totals * volume / volume.sum(axis=2, keepdims=True)
    pearson = ((past - fitted) ** 2 / np.maximum(fitted, 1e-9)).sum(axis=2) / (past.shape[2] - 1)
    is_active = totals[:, :, 0] > 1
    # The cap stops one place's past emergency from weakening the test for all places.
    typical = [
        np.median(column[active]) if active.any() else 1.0
        for column, active in zip(pearson.T, is_active.T, strict=True)
    ]
    capped = np.minimum(pearson, 2 * np.array(typical)) * is_active
    return np.maximum(1.0, capped.sum(axis=0) / np.maximum(is_active.sum(axis=0), 1))
