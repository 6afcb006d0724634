"""Draws messages with known chances, which are higher where the models are in doubt."""

from typing import NamedTuple

import numpy as np

# This part of a draw ignores the models and earlier draws, so that every message has a fair chance.
EVEN_PART = 0.1
SMALLEST_CATEGORY = 20  # A smaller one would take the whole sample for itself.


class Doubts(NamedTuple):
    sizes: np.ndarray
    kinds: np.ndarray  # Messages of one kind are doubted in the same way.


def doubts_of(best: np.ndarray, unread: np.ndarray) -> Doubts:
    """From the messages' best codes (`ranking/shared.py`), and which of those are unread.

    A doubt weighs more in a small category, where one message is a larger part of the count.
    """
    codes, probabilities = best["code"].clip(0), best["probability"].astype(np.float32)
    totals = np.bincount(codes.ravel(), probabilities.ravel(), 1).clip(SMALLEST_CATEGORY).astype(np.float32)
    variances = unread * probabilities * (1 - probabilities) / totals[codes] ** 2
    rows, most = np.arange(len(codes)), variances.argmax(axis=1)
    return Doubts(np.sqrt(variances.sum(axis=1)), 2 * codes[rows, most] + best["matched"][rows, most])


def chances_of(doubts: np.ndarray, size: int, rounds: np.ndarray, readings: np.ndarray) -> np.ndarray:
    """Each message's chance in a draw of `size`.

    `rounds` numbers the messages by the earlier draws that came after them, and `readings` says how many of
    each round were sampled and read. The draw goes first to the rounds that have had the fewest.
    """
    if len(doubts) <= size:
        return np.ones(len(doubts))
    doubts = doubts.astype(float) + 1e-12
    masses = np.bincount(rounds, doubts, len(readings))
    low, high = 0.0, (size + readings.sum()) / masses.sum()
    for _ in range(40):
        level = (low + high) / 2
        low, high = (level, high) if (level * masses - readings).clip(0).sum() < size else (low, level)
    wanted = doubts * ((high * masses - readings).clip(0) / masses.clip(1e-300))[rounds]
    chances = (1 - EVEN_PART) * wanted + EVEN_PART * size / len(doubts)
    while chances.max() > 1:
        is_certain = chances >= 1
        chances = np.where(is_certain, 1, chances * (size - is_certain.sum()) / chances[~is_certain].sum())
    return chances


def draw(chances: np.ndarray, kinds: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A systematic sample, in which each kind gets its share. It is shuffled, so one may stop early."""
    order = random.permutation(len(chances))
    order = order[np.argsort(kinds[order], kind="stable")]
    ends = np.cumsum(chances[order])
    picks = np.searchsorted(ends, np.arange(round(ends[-1])) + random.random(), "right")
    return random.permutation(order[np.unique(picks.clip(max=len(order) - 1))])
