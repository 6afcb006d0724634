"""One queue for many categories: its order, and the codes that it suggests. Pages may import this module."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ranking.model import WordModel, damping

FEWEST_TRUSTED_LABELS = 20  # of each answer
KEPT_CODES = 8
LISTED_CODES = 5
TICKED_MATCH = 0.4  # A trusted model unticks a keyword match whose probability is lower.
SMALLEST_SHARE = 0.002


def summary_type(categories: int) -> np.dtype:
    """What the queue knows of one message. Its codes are places in the list of categories, the best first."""
    return np.dtype(
        [
            ("priority", np.float32),
            ("code", np.int16, KEPT_CODES),  # -1 where there are too few categories
            ("probability", np.float16, KEPT_CODES),
            ("matched", np.bool_, KEPT_CODES),
            ("wanted", np.bool_, KEPT_CODES),
            ("all_wanted", np.uint8, ((categories + 7) // 8,)),  # a bit for each category, kept or not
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
        """Log-odds [messages, categories], for a bag of words and each category's keyword matches."""
        lengths = np.diff(bag.indptr)
        cells = np.repeat(1 / damping(lengths), lengths), self.row_of_word.take(bag.indices, mode="clip")
        design = sparse.csr_matrix((*cells, bag.indptr), shape=(len(lengths), self.weights.shape[1]))
        scores = design @ self.weights[0] + self.biases[0]
        rows, places = np.nonzero(matches)
        pairs = design[rows]
        pairs.data *= self.weights[1][pairs.indices, np.repeat(places, lengths[rows])]
        scores[rows, places] = pairs @ np.ones(pairs.shape[1], np.float32) + self.biases[1, places]
        return scores

    def wanted(self, bag: sparse.csr_matrix, matches: np.ndarray, trusted: np.ndarray) -> np.ndarray:
        return _wanted(self.scores(bag, matches), matches, trusted)

    def summarise(self, bag: sparse.csr_matrix, matches: np.ndarray, trusted: np.ndarray) -> np.ndarray:
        """A summary for each message. It does not depend on the other messages in the bag."""
        scores = self.scores(bag, matches)
        probabilities, wanted = 1 / (1 + np.exp(-scores.clip(min=-50))), _wanted(scores, matches, trusted)
        summary = np.zeros(len(matches), summary_type(len(trusted)))
        summary["all_wanted"] = np.packbits(wanted, axis=1)
        # Finding a message adds more to the recall of a small category, so rare ones are not starved.
        # Of two messages that add as much, the shorter goes first.
        shares = np.maximum(self.shares, SMALLEST_SHARE)
        summary["priority"] = (probabilities / shares).sum(axis=1) / damping(np.diff(bag.indptr))
        # A rare code is listed more readily, since it is the one that a reader would not think of.
        merit = probabilities * np.where(wanted, 1, np.sqrt(SMALLEST_SHARE / shares)) + wanted + matches
        rows = np.arange(len(matches))
        summary["code"] = -1
        for place in range(min(KEPT_CODES, len(trusted))):
            best = summary["code"][:, place] = merit.argmax(axis=1)
            for field, values in (("probability", probabilities), ("matched", matches), ("wanted", wanted)):
                summary[field][:, place] = values[rows, best]
            merit[rows, best] = -1
        return summary


def _wanted(scores: np.ndarray, matches: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    """A category wants a keyword match, and what its trusted model gives better than even odds."""
    return matches | (trusted & (scores > 0))


def wanted_pairs(all_wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From that field of some summaries, each message's place with the place of each category that wants it.

    >>> [each.tolist() for each in wanted_pairs(np.packbits(np.arange(20).reshape(2, 10) % 9 == 0, axis=1))]
    [[0, 0, 1], [0, 9, 8]]
    """
    octets = np.flatnonzero(all_wanted != 0)
    bits = np.flatnonzero(np.unpackbits(all_wanted.ravel()[octets]).view(bool))
    return np.divmod(octets[bits >> 3] * 8 + (bits & 7), max(all_wanted.shape[1] * 8, 1))


def ticked_codes(summary: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    """Which of each message's codes are ticked beforehand. Until a model is trusted, its keywords decide."""
    if not len(trusted):
        return summary["wanted"]
    return summary["wanted"] & (~trusted[summary["code"]] | (summary["probability"] >= TICKED_MATCH))


def listed_codes(summary: np.ndarray, ticked: np.ndarray) -> np.ndarray:
    """Which are shown with a digit: the best few, and all that are ticked."""
    return ticked | ((summary["code"] >= 0) & (np.arange(KEPT_CODES) < LISTED_CODES))
