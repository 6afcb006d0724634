"""A band holds a value for each pair of nearby lines: `band[d, i]` is for line i and line i - d."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

REACH = 60  # Lines further apart than this have no edge, and no reply is inferred between them.
DISTANCE = np.arange(REACH + 1, dtype=np.float32)[:, None]


def empty_band(lines: int) -> np.ndarray:
    return np.zeros((REACH + 1, lines), np.float32)


def earlier(values: np.ndarray, fill: float = 0) -> np.ndarray:
    """A read-only band of the earlier line's value. Before the first line it holds `fill`."""
    padded = np.concatenate([np.full(REACH, fill, values.dtype), values])
    return sliding_window_view(padded, len(values))[::-1]


def nearest(band: np.ndarray) -> np.ndarray:
    """Keeps only the closest true pair of each line, leaving out the line itself."""
    band = band & (DISTANCE > 0)
    return band & (np.cumsum(band, axis=0, dtype=np.int8) == 1)


def shared_terms(lines: Sequence[Sequence[str]], *, by_rarity: bool = True) -> np.ndarray:
    """How many terms each pair has in common. With `by_rarity`, a frequent term counts as less than 1."""
    numbers: dict[str, int] = {}
    uses = [
        (numbers.setdefault(term, len(numbers)), at)
        for at, line in enumerate(lines)
        for term in sorted(set(line))
    ]
    term, line = np.array(sorted(uses), np.int64).reshape(-1, 2).T
    # Rarity is judged over a stretch of the chat, so that a long chat scores like a short one.
    place = term * (len(lines) + 1000) + line
    frequency = np.searchsorted(place, place + 200) - np.searchsorted(place, place - 200)
    weight = np.sqrt(2 / np.maximum(frequency, 2)) if by_rarity else np.ones(len(term))
    band = empty_band(len(lines))
    later = np.arange(len(term))
    for step in range(1, REACH + 1):
        later = later[later >= step]
        later = later[place[later] - place[later - step] <= REACH]
        np.add.at(band, (line[later] - line[later - step], line[later]), weight[later].astype(np.float32))
    return band
