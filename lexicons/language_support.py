"""Measures how strongly the words around a word show that it is in one speller's language."""

from collections.abc import Sequence

import numpy as np

from lexicons.corpus import Corpus
from lexicons.spelling import Speller

# A word's language is told from the words beside it and, at a lower weight, from those further off.
_NEAR, _FAR, _FAR_WEIGHT = 4, 20, 0.25
_DECISIVE = 4.0  # If the near words give this much evidence either way, the far words are ignored.
_BLOCK = 2_000  # The windows of this many words fit in the processor's cache.


def support_at(
    written: Corpus,
    rows: np.ndarray,
    positions: np.ndarray,
    spellers: Sequence[Speller],
    evidence: np.ndarray,
) -> np.ndarray:
    """[spellers, positions of `written.ids`], from each speller's `evidence` by word id.

    Only the spellers with the most support have any. One without a dictionary then has all that it needs.
    """
    windows = np.stack([positions, written.offsets[rows], written.offsets[rows + 1]])
    supports = np.zeros((len(spellers), len(positions)))
    for support, by_word in zip(supports, evidence, strict=True):
        if by_word.any():
            support += _sums(by_word, written.ids, windows, _NEAR)
            unsure = np.abs(support) <= _DECISIVE
            support[unsure] += _FAR_WEIGHT * _sums(by_word, written.ids, windows[:, unsure], _FAR)
    is_beaten = supports < supports.max(axis=0, initial=-np.inf)
    supports[[not speller.has_dictionary for speller in spellers]] = np.inf
    supports[is_beaten] = -np.inf
    return supports


def _sums(by_word: np.ndarray, ids: np.ndarray, windows: np.ndarray, reach: int) -> np.ndarray:
    """The evidence within `reach` words of each position, inside its own message."""
    sums = np.zeros(windows.shape[1])
    for first in range(0, len(sums), _BLOCK):
        positions, starts, stops = windows[:, first : first + _BLOCK]
        around = positions + np.arange(-reach, reach + 1)[:, None]
        terms = by_word.take(ids.take(around, mode="clip")) * ((around >= starts) & (around < stops))
        # `cumsum` always adds in order. `sum` rounds differently when a message is read by itself.
        sums[first : first + _BLOCK] = terms.cumsum(axis=0)[-1]
    return sums
