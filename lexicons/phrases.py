"""Finds many phrases at once in an array of word ids, without a Python loop over messages or phrases."""

from collections.abc import Sequence
from functools import reduce
from operator import ior
from typing import NamedTuple

import numpy as np

from lexicons.corpus import ranges

_FEW_WORDS = 4  # With so few anchor words, comparing is quicker than a table lookup.


class Phrase(NamedTuple):
    slots: Sequence[Sequence[int]]  # For each word of the phrase, the ids that may stand there.
    anchor: int  # The slot to look for first. A rare one is quickest.


class Occurrences(NamedTuple):
    """Parallel arrays in order of message: a phrase stands at `ids[start:stop]`, in the message `row`."""

    phrase: np.ndarray
    row: np.ndarray
    start: np.ndarray
    stop: np.ndarray

    def where(self, keep: np.ndarray) -> "Occurrences":
        return Occurrences(*(column[keep] for column in self))

    def outside(self, is_cover: np.ndarray) -> "Occurrences":
        """Drop the occurrences marked in `is_cover`, and all that lie inside one of them."""
        if not is_cover.any():
            return self
        starts, stops = self.start[is_cover], self.stop[is_cover]
        order = np.argsort(starts)
        furthest_stop = np.maximum.accumulate(np.concatenate([[0], stops[order]]))
        return self.where(furthest_stop[np.searchsorted(starts[order], self.start, "right")] < self.stop)


class PhraseShapes:
    """Numbers the slots of some phrases end to end."""

    def __init__(self, lengths: Sequence[int], anchors: Sequence[int]) -> None:
        self.lengths, self.anchors = np.array(lengths, np.int64), np.array(anchors, np.int64)
        self.first_slots = np.cumsum(self.lengths) - self.lengths
        self.anchored = np.full(self.lengths.sum(), -1)  # For each slot that is an anchor, its phrase.
        self.anchored[self.first_slots + self.anchors] = np.arange(len(self.lengths))


class PhraseFinder:
    @classmethod
    def of(cls, phrases: Sequence[Phrase]) -> "PhraseFinder":
        shapes = PhraseShapes([len(each.slots) for each in phrases], [each.anchor for each in phrases])
        slots = [slot for phrase in phrases for slot in phrase.slots]
        pairs = [(number, word) for number, slot in enumerate(slots) for word in set(slot)]
        return cls(shapes, *np.array(pairs, np.int64).reshape(-1, 2).T)

    def __init__(self, shapes: PhraseShapes, slots: np.ndarray, words: np.ndarray) -> None:
        """The word `words[i]` may stand in the slot `slots[i]`."""
        self._lengths, self._anchors, self._first_slots = shapes.lengths, shapes.anchors, shapes.first_slots
        self._allowed = np.sort(slots << 32 | words)
        phrases = shapes.anchored[slots]
        words, self._phrases_by_word = np.divmod(np.sort((words << 32 | phrases)[phrases >= 0]), 1 << 32)
        # The last entry stays empty. It stands for every later word.
        self._counts = np.bincount(words, minlength=words.max(initial=0) + 2).astype(np.int32)
        self._firsts = np.cumsum(self._counts, dtype=np.int32) - self._counts
        self._is_anchor = self._counts > 0
        self._anchor_words = np.flatnonzero(self._is_anchor).tolist()

    def find(self, ids: np.ndarray, offsets: np.ndarray) -> Occurrences:
        positions = np.flatnonzero(self._are_anchors(ids[offsets[0] : offsets[-1]]))
        positions += offsets[0]
        words = ids[positions]
        counts = self._counts[words]
        phrase = self._phrases_by_word[ranges(self._firsts[words], counts)]
        row = np.repeat(np.searchsorted(offsets, positions, side="right") - 1, counts)
        start = np.repeat(positions, counts) - self._anchors[phrase]
        stop = start + self._lengths[phrase]
        found = (start >= offsets[row]) & (stop <= offsets[row + 1])
        unsettled = np.flatnonzero(found & (stop - start > 1))
        for step in range(self._lengths.max(initial=0)):
            wanted = (self._first_slots[phrase[unsettled]] + step) << 32 | ids[start[unsettled] + step]
            fits = self._allowed.take(np.searchsorted(self._allowed, wanted), mode="clip") == wanted
            found[unsettled[~fits]] = False
            unsettled = unsettled[fits & (self._lengths[phrase[unsettled]] > step + 1)]
        return Occurrences(phrase, row, start, stop).where(found)

    def _are_anchors(self, ids: np.ndarray) -> np.ndarray:
        if 0 < len(self._anchor_words) <= _FEW_WORDS:
            return reduce(ior, (ids == word for word in self._anchor_words))
        return self._is_anchor.take(ids, mode="clip")
