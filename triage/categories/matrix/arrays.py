"""A view of every triaged message as arrays: its word ids, and the columns that filters need."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lexicons.corpus import BOUNDARY, ranges
from triage.categories.matrix.category_sets import CategorySets

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

# `state` of a row whose message has a newer one, because its words changed.
REPLACED = 255
BLOCK_ROWS = 32_768

COLUMNS = {
    "message_id": np.int64,
    "received": np.int64,
    "gateway": np.int32,
    "sender": np.int32,
    "place": np.int32,
    "case": np.int32,
    "fold": np.int64,
    "language": np.uint16,
    "state": np.uint8,
    "urgency": np.float32,
    "urgent": np.bool_,
    "labelled": np.bool_,
    "undated": np.bool_,
}
SET_COLUMNS = ("accepted", "rejected", "unsure", "answered", "implied", "read", "held")


@dataclass(frozen=True, eq=False)
class Matrix:
    """Rows are only ever added, and a row's words never change. Start from `access.visible_rows`."""

    folder: Path  # of its files; another folder means other rows
    message_id: NDArray[np.int64]
    received: NDArray[np.int64]  # seconds since 1970
    gateway: NDArray[np.int32]  # ids, or 0 for none
    sender: NDArray[np.int32]
    place: NDArray[np.int32]
    case: NDArray[np.int32]
    fold: NDArray[np.int64]
    language: NDArray[np.uint16]  # from `language_number`
    state: NDArray[np.uint8]
    urgency: NDArray[np.float32]
    urgent: Mask
    accepted: CategorySets
    rejected: CategorySets
    unsure: CategorySets
    answered: CategorySets  # any of those three
    implied: CategorySets  # no verdict, but someone read it for this category and did not choose it
    read: CategorySets  # answered or implied
    held: CategorySets
    labelled: Mask  # by an imported file
    undated: Mask  # imported without a date, so `received` is only the time of the import
    ids: NDArray[np.int32]  # row i's words, in order, are ids[offsets[i]:offsets[i + 1]]
    offsets: NDArray[np.int64]
    bag_ids: NDArray[np.int32]  # the same, each word once
    bag_offsets: NDArray[np.int64]
    row_by_message: NDArray[np.int32]
    changed: NDArray[np.int32]  # a log of the rows that were changed where they stand
    width: int  # above every word id

    def __len__(self) -> int:
        return len(self.message_id)

    def rows_of(self, message_ids: Iterable[int]) -> Rows:
        """Each message's row, or -1."""
        wanted = np.fromiter(message_ids, np.int64)
        rows = np.full(len(wanted), -1, np.intp)
        known = wanted < len(self.row_by_message)
        rows[known] = self.row_by_message[wanted[known]]
        rows[rows >= len(self)] = -1
        known = rows >= 0
        rows[known] = np.where(self.message_id[rows[known]] == wanted[known], rows[known], -1)
        return rows

    def known_rows(self, message_ids: Iterable[int]) -> Rows:
        """The rows of those that have one."""
        rows = self.rows_of(message_ids)
        return rows[rows >= 0]

    def mask_of(self, message_ids: Iterable[int]) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[self.known_rows(message_ids)] = True
        return mask

    def mask_after(self, message_id: int) -> Mask:
        """The rows of the messages with higher ids."""
        rows = self.row_by_message[message_id + 1 :]
        mask = np.zeros(len(self), bool)
        rows = rows[(rows >= 0) & (rows < len(self))]
        mask[rows[self.message_id[rows] > message_id]] = True
        return mask

    def newest_id(self, mask: Mask) -> int:
        """The highest message id among the mask's rows, or 0."""
        for end in range(len(self.row_by_message), 0, -BLOCK_ROWS):
            rows = self.row_by_message[max(end - BLOCK_ROWS, 0) : end]
            rows = rows[(rows >= 0) & (rows < len(self))]
            if newest := self.message_id[rows[mask[rows]]].max(initial=0):
                return int(newest)
        return 0

    def words_of(self, row: int) -> NDArray[np.int32]:
        return self.ids[self.offsets[row] : self.offsets[row + 1]]

    def sequences(self, rows: Rows) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """`ids` and `offsets` for some rows alone."""
        return _gather(self.ids, self.offsets, rows)

    def sequences_from(self, start: int) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        return self.ids[self.offsets[start] :], self.offsets[start:] - self.offsets[start]

    def bag(self, rows: Rows) -> sparse.csr_matrix:
        return self._as_bag(*_gather(self.bag_ids, self.bag_offsets, rows))

    def bag_blocks(self, start: int = 0) -> Iterator[tuple[slice, sparse.csr_matrix]]:
        """All rows from `start`, in blocks that keep memory small."""
        ones = np.ones(0, np.float32)
        for first in range(start, len(self), BLOCK_ROWS):
            offsets = self.bag_offsets[first : first + BLOCK_ROWS + 1]
            ids = self.bag_ids[offsets[0] : offsets[-1]]
            if len(ones) < len(ids):
                ones = np.ones(len(ids), np.float32)
            yield (
                slice(first, first + len(offsets) - 1),
                self._as_bag(ids, offsets - offsets[0], ones[: len(ids)]),
            )

    def _as_bag(self, ids: NDArray, offsets: NDArray, ones: NDArray | None = None) -> sparse.csr_matrix:
        # Set after construction, which would otherwise copy a slice of a much larger array.
        bag = sparse.csr_matrix((len(offsets) - 1, self.width), dtype=np.float32)
        bag.data = np.ones(len(ids), np.float32) if ones is None else ones
        bag.indices, bag.indptr = ids, offsets.astype(np.int32)
        return bag


def row_blocks(mask: Mask) -> Iterator[Rows]:
    """The mask's rows, in blocks that keep memory small. There is always one."""
    size = BLOCK_ROWS * 4 if np.count_nonzero(mask) > BLOCK_ROWS * 4 else len(mask) + 1
    for first in range(0, len(mask) + 1, size):
        yield np.flatnonzero(mask[first : first + size]) + first


def written_words(ids: NDArray[np.int32], offsets: NDArray[np.int64]) -> Mask:
    """Which of some rows' words are as written: those before a row's first boundary."""
    boundaries = np.concatenate([[0], np.cumsum(ids == BOUNDARY)])
    return boundaries[1:] == np.repeat(boundaries[offsets[:-1]], np.diff(offsets))


def _gather(ids: NDArray[np.int32], offsets: NDArray[np.int64], rows: Rows) -> tuple[NDArray, NDArray]:
    starts = offsets[rows]
    lengths = offsets[rows + 1] - starts
    new_offsets = np.concatenate([[0], np.cumsum(lengths)])
    if len(rows) and (np.diff(rows) == 1).all():  # A slice is far quicker than an index for each word.
        return ids[starts[0] : starts[0] + new_offsets[-1]].copy(), new_offsets
    return ids[ranges(starts, lengths)], new_offsets
