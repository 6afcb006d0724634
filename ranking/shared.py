"""One queue for many categories: its order, and the codes that it suggests. Pages may import this module."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from ranking.model import WordModel, damping

FEWEST_TRUSTED_LABELS = 20  # of each answer
KEPT_CODES = 8
LISTED_CODES = 5
TICKED_MATCH = 0.4  # A trusted model unticks a keyword match whose probability is lower.
SMALLEST_SHARE = 0.002


# A message's best codes, the best first. A code is a place in the list of categories.
CODES = np.dtype(
    [
        ("code", np.int16, KEPT_CODES),  # -1 where there are too few categories
        ("probability", np.float16, KEPT_CODES),
        ("matched", np.bool_, KEPT_CODES),
        ("wanted", np.bool_, KEPT_CODES),
    ]
)


def summary_type(categories: int) -> np.dtype:
    """What the queue needs of every message. Its codes take far longer, so only those on a page get them."""
    bits = np.uint8, ((categories + 7) // 8,)  # one for each category
    return np.dtype(
        [
            ("priority", np.float32),
            ("matched", np.bool_),  # in any category
            ("wanted", np.bool_),
            ("all_matched", *bits),
            ("all_wanted", *bits),
        ]
    )


def is_trusted(yes_count: int, no_count: int) -> bool:
    """Whether a model has enough labels to take messages that match no keyword."""
    return bool(min(yes_count, no_count) >= FEWEST_TRUSTED_LABELS)


@dataclass(frozen=True, eq=False)
class ModelStack:
    """The models of many categories side by side, so that one product scores them all."""

    row_of_word: np.ndarray  # The last is 0, and stands for all later words. Row 0 weighs nothing.
    weights: np.ndarray  # [2, rows, categories], without a keyword match and with one
    biases: np.ndarray  # [2, categories]
    shares: np.ndarray

    @classmethod
    def of(cls, models: Sequence[WordModel]) -> Self:
        is_used = np.zeros(max((model.word_ids.max(initial=0) for model in models), default=0) + 2, bool)
        for model in models:
            is_used[model.word_ids] = True
        row_of_word = np.cumsum(is_used, dtype=np.int32) * is_used
        weights = np.zeros((2, len(models), is_used.sum() + 1), np.float32)
        for place, model in enumerate(models):
            weights[:, place, row_of_word[model.word_ids]] = model.weights
        biases = np.array([model.biases for model in models], np.float32).reshape(-1, 2).T
        shares = np.array([model.share for model in models], np.float32)
        return cls(row_of_word, np.ascontiguousarray(weights.transpose(0, 2, 1)), biases, shares)

    def scores(self, bag: sparse.csr_matrix, matches: np.ndarray) -> np.ndarray:
        """Log-odds [messages, categories], for a bag of words and each category's keyword matches.

        The steps are those of `WordModel.score`, so that both round alike.
        """
        lengths = np.diff(bag.indptr)
        cells = bag.data, self.row_of_word.take(bag.indices, mode="clip"), bag.indptr
        design = sparse.csr_matrix(cells, shape=(len(lengths), self.weights.shape[1]), dtype=np.float32)
        scores = design @ self.weights[0]
        rows, places = np.nonzero(matches)
        pairs = design[rows]
        pairs.data *= self.weights[1][pairs.indices, np.repeat(places, lengths[rows])]
        scores[rows, places] = pairs @ np.ones(pairs.shape[1], np.float32)
        scores /= damping(lengths)[:, None]
        scores += self.biases[0]
        scores[rows, places] += (self.biases[1] - self.biases[0])[places]
        return scores


@dataclass(frozen=True, eq=False)
class Scored:
    """What many categories' models say of some messages. No message's result depends on another message."""

    scores: np.ndarray  # log-odds [messages, categories]
    matches: np.ndarray  # [messages, categories]
    trusted: np.ndarray  # [categories]
    shares: np.ndarray  # [categories]

    @cached_property
    def wanted(self) -> np.ndarray:
        """A category wants a keyword match, and what its trusted model gives better than even odds."""
        return self.matches | (self.trusted & (self.scores > 0))

    def summaries(self, word_counts: np.ndarray) -> np.ndarray:
        summaries = np.empty(len(self.scores), summary_type(len(self.trusted)))
        for name, table in (("matched", self.matches), ("wanted", self.wanted)):
            summaries[name], summaries[f"all_{name}"] = table.any(axis=1), _packed(table)
        # Finding a message adds more to the recall of a small category, so rare ones are not starved.
        # With 64 bits, the order of the sum does not show in the result.
        gains = (self._probabilities / self._shares).sum(axis=1, dtype=np.float64)
        # Of two messages that add as much, the shorter goes first.
        summaries["priority"] = gains / damping(word_counts)
        return summaries

    def best_codes(self) -> np.ndarray:
        tables = {"probability": self._probabilities, "matched": self.matches, "wanted": self.wanted}
        # A rare code is listed more readily, since it is the one that a reader would not think of.
        rarity = np.where(self.wanted, 1, np.sqrt(SMALLEST_SHARE / self._shares))
        merit = np.ascontiguousarray(self._probabilities * rarity + self.wanted + self.matches)
        codes, rows, kept = (
            np.zeros(len(merit), CODES),
            np.arange(len(merit)),
            min(KEPT_CODES, merit.shape[1]),
        )
        codes["code"] = -1
        for place in range(kept):
            codes["code"][:, place] = best = merit.argmax(axis=1)
            merit[rows, best] = -1
        for name, table in tables.items():
            codes[name][:, :kept] = np.take_along_axis(table, codes["code"][:, :kept], axis=1)
        return codes

    @cached_property
    def _probabilities(self) -> np.ndarray:
        return 1 / (1 + np.exp(-self.scores.clip(min=-50)))

    @property
    def _shares(self) -> np.ndarray:
        return np.maximum(self.shares, SMALLEST_SHARE)


def _packed(table: np.ndarray) -> np.ndarray:
    """As `np.packbits(table, axis=1)`, which is slow when the rows are short."""
    octets = np.zeros((len(table), (table.shape[1] + 7) // 8), np.uint8, order="F")
    for bit in range(8):
        columns = table[:, bit::8]
        octets[:, : columns.shape[1]] |= columns * np.uint8(128 >> bit)
    return octets


def pairs_in(bits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From such a field of some summaries, each message's place with the place of each of its categories.

    >>> [each.tolist() for each in pairs_in(np.packbits(np.arange(20).reshape(2, 10) % 9 == 0, axis=1))]
    [[0, 0, 1], [0, 9, 8]]
    """
    octets = np.flatnonzero(bits != 0)
    ones = np.flatnonzero(np.unpackbits(bits.ravel()[octets]).view(bool))
    return np.divmod(octets[ones >> 3] * 8 + (ones & 7), max(bits.shape[1] * 8, 1))


def ticked_codes(codes: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    """Which of each message's codes are ticked beforehand. Until a model is trusted, its keywords decide."""
    if not len(trusted):
        return codes["wanted"]
    return codes["wanted"] & (~trusted[codes["code"]] | (codes["probability"] >= TICKED_MATCH))


def listed_codes(codes: np.ndarray, ticked: np.ndarray) -> np.ndarray:
    """Which are shown with a digit: the best few, and all that are ticked."""
    return ticked | ((codes["code"] >= 0) & (np.arange(KEPT_CODES) < LISTED_CODES))
