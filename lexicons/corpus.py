"""Many messages as one array of word ids."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count

import numpy as np
from scipy import sparse

from lexicons.readings import Reading
from lexicons.words import split_words

BOUNDARY = 0  # The id of "", which separates a message's words as written from its corrected words.


class Corpus:
    """Message i is `ids[offsets[i]:offsets[i + 1]]`, and ids index `words`."""

    def __init__(self, words: Sequence[str], ids: np.ndarray, offsets: np.ndarray) -> None:
        self.words = words
        self.ids = ids
        self.offsets = offsets

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> "Corpus":
        """Build a corpus of the texts as written, without corrections."""
        return cls.from_sequences(map(split_words, texts))

    @classmethod
    def from_readings(cls, readings: Iterable[Reading]) -> "Corpus":
        return cls.from_sequences(map(Reading.sequence, readings))

    @classmethod
    def from_sequences(cls, sequences: Iterable[list[str]]) -> "Corpus":
        numbers: defaultdict[str, int] = defaultdict(count(1).__next__, {"": BOUNDARY})
        ids, offsets = array("i"), [0]
        for sequence in sequences:
            ids.fromlist([*map(numbers.__getitem__, sequence)])
            offsets.append(len(ids))
        return cls(list(numbers), np.frombuffer(ids, dtype=np.int32), np.array(offsets, dtype=np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, rows: Sequence[int] | np.ndarray | slice) -> "Corpus":
        """Some of the messages, over the same words."""
        return self._slices(self.offsets[:-1][rows], self.offsets[1:][rows])

    def as_written(self) -> "Corpus":
        """Each message up to its first boundary: once, and without corrections."""
        boundaries = np.append(np.flatnonzero(self.ids == BOUNDARY), len(self.ids))
        starts = self.offsets[:-1]
        stops = np.minimum(boundaries[np.searchsorted(boundaries, starts)], self.offsets[1:])
        return self._slices(starts, stops)

    def _slices(self, starts: np.ndarray, stops: np.ndarray) -> "Corpus":
        lengths = stops - starts
        offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
        return Corpus(self.words, self.ids[ranges(starts, lengths)], offsets)

    @cached_property
    def bag(self) -> sparse.csr_matrix:
        return bag_of(self.ids, self.offsets, len(self.words))


def bag_of(ids: np.ndarray, offsets: np.ndarray, width: int) -> sparse.csr_matrix:
    """A float32 matrix [messages, width] with a one for each distinct word of each message."""
    used = np.array(ids[offsets[0] : offsets[-1]])  # A copy, since scipy sorts it in place.
    present = sparse.csr_matrix((used != BOUNDARY, used, offsets - offsets[0]), (len(offsets) - 1, width))
    present.sum_duplicates()
    present.eliminate_zeros()
    return present.astype(np.float32)


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`arange(start, start + length)` for each pair, end to end."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
