"""Many messages as one array of word ids."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count, islice, pairwise
from operator import itemgetter
from typing import TypeVar

import numpy as np
from scipy import sparse

from lexicons.readings import Reading
from lexicons.words import END_OF_TEXT, split_texts

Item = TypeVar("Item")

BOUNDARY = 0  # The id of "", which separates a message's words as written from its corrected words.
_END = -1
_BATCH = 200  # The words of this many messages stay in the processor's cache.


class _Numbering:
    """Gives each new word the next id."""

    def __init__(self) -> None:
        self._ids = defaultdict(count(1).__next__, {END_OF_TEXT: _END, "": BOUNDARY})

    @property
    def words(self) -> list[str]:
        return list(self._ids)[1:]

    def ids_of(self, words: Iterable[str]) -> np.ndarray:
        # `itemgetter` is twice as quick as a loop. It needs two keys or more to give a tuple.
        ids = itemgetter("", "", *words)(self._ids)
        return np.fromiter(ids, np.int32, len(ids))[2:]


class Corpus:
    """Message i is `ids[offsets[i]:offsets[i + 1]]`, and ids index `words`."""

    def __init__(self, words: Sequence[str], ids: np.ndarray, offsets: np.ndarray) -> None:
        self.words = words
        self.ids = ids
        self.offsets = offsets

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> "Corpus":
        """Build a corpus of the texts as written, without corrections."""
        numbering = _Numbering()
        ids = _joined_ids(numbering.ids_of(split_texts(batch)) for batch in batched(texts, _BATCH))
        ends = np.flatnonzero(ids == _END)
        return cls(numbering.words, ids[ids != _END], np.append(0, ends - np.arange(len(ends))))

    @classmethod
    def from_readings(cls, readings: Iterable[Reading]) -> "Corpus":
        return cls.from_sequences(map(Reading.sequence, readings))

    @classmethod
    def from_sequences(cls, sequences: Iterable[list[str]]) -> "Corpus":
        numbering, ids, lengths = _Numbering(), [], [0]
        for batch in batched(sequences, _BATCH):
            ids.append(numbering.ids_of(chain.from_iterable(batch)))
            lengths += map(len, batch)
        return cls(numbering.words, _joined_ids(ids), np.cumsum(lengths))

    @classmethod
    def joined(cls, parts: Iterable["Corpus"]) -> "Corpus":
        """The parts end to end, over one list of words."""
        numbering, ids, lengths = _Numbering(), [], [np.zeros(1, np.int64)]
        for part in parts:
            ids.append(numbering.ids_of(part.words).take(part.ids))
            lengths.append(np.diff(part.offsets))
        return cls(numbering.words, _joined_ids(ids), np.concatenate(lengths).cumsum())

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def sequences(self) -> list[list[str]]:
        """Each message's words. It is quicker if `words` is already an array of objects."""
        words = np.asarray(self.words, dtype=object).take(self.ids).tolist()
        return [words[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def renumbered(self) -> "Corpus":
        """With only the words that occur, in that order. Such parts join alike wherever they were cut."""
        first_uses = np.full(len(self.words), len(self.ids))
        np.minimum.at(first_uses, self.ids, np.arange(len(self.ids)))
        used = np.flatnonzero(first_uses < len(self.ids))
        order = used[np.argsort(first_uses[used])]
        numbering, new_ids = _Numbering(), np.empty(len(self.words), np.int32)
        new_ids[order] = numbering.ids_of(self.words[word] for word in order.tolist())
        return Corpus(numbering.words, new_ids.take(self.ids), self.offsets)

    def with_edits(self, edits: Sequence[tuple[int, int, int, Sequence[str]]]) -> "Corpus":
        """Each edited message becomes what `Reading.sequence` gives: as written, a boundary, and as read.

        An edit is a row, a start and a stop in that message, and the words to put there. Edits are in order.
        """
        if not edits:
            return self
        *places, replacements = zip(*edits, strict=True)
        (rows, starts, stops), sizes = np.array(places), np.array([*map(len, replacements)])
        numbering = _Numbering()
        numbering.ids_of(self.words)
        new_ids = numbering.ids_of(chain.from_iterable(replacements))
        edited, numbers = np.unique(rows, return_inverse=True)
        copies = self.take(edited)
        # Put a boundary before each copy, and each replacement before the words that it removes.
        copies.ids[ranges(copies.offsets[numbers] + starts, stops - starts)] = _END
        before = np.append(copies.offsets[:-1], np.repeat(copies.offsets[numbers] + starts, sizes))
        read = np.insert(copies.ids, before, np.append(np.full(len(edited), BOUNDARY), new_ids))
        read = read[read != _END]

        lengths = np.zeros((len(self), 2), np.int64)  # As written, and as read.
        lengths[:, 0] = np.diff(self.offsets)
        lengths[edited, 1] = 1 + lengths[edited, 0] + np.bincount(numbers, sizes - (stops - starts))
        is_read = np.repeat(np.tile([False, True], len(self)), lengths.ravel())
        ids = np.empty(len(is_read), np.int32)
        ids[~is_read], ids[is_read] = self.ids, read
        return Corpus(numbering.words, ids, np.append(0, lengths.sum(axis=1).cumsum()))

    def take(self, rows: Sequence[int] | np.ndarray | slice) -> "Corpus":
        """Some of the messages, over the same words."""
        if isinstance(rows, slice) and rows.step is None:
            start, stop, _ = rows.indices(len(self))
            offsets = self.offsets[start : max(start, stop) + 1]
            return Corpus(self.words, self.ids[offsets[0] : offsets[-1]], offsets - offsets[0])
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


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    items = iter(items)
    return iter(lambda: list(islice(items, size)), [])


def _joined_ids(parts: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.zeros(0, np.int32), *parts])
