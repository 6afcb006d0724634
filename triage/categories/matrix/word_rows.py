"""For each word, the rows that have it. So a search reads only those, and the newest rows.

Each full segment of the matrix has a file. A segment whose file is missing is searched word by word.
"""

import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicons.corpus import ranges
from lexicons.keywords import KeywordMatcher
from triage.categories.matrix.arrays import REPLACED, Mask, Matrix, Rows, row_blocks

SEGMENT_ROWS = 65_536


class _Segment(NamedTuple):
    """`words[i]` is in the rows `rows[starts[i] : starts[i + 1]]`. The last word is above all real ones."""

    words: NDArray[np.int32]
    starts: NDArray[np.int32]
    rows: NDArray[np.int32]

    def spans(self, words: NDArray[np.int32]) -> tuple[NDArray, NDArray]:
        """Where each word's rows start, and how many they are."""
        at = np.searchsorted(self.words, words)
        return self.starts[at], (self.starts[at + 1] - self.starts[at]) * (self.words[at] == words)

    def rows_with(self, words: NDArray[np.int32]) -> NDArray[np.int32]:
        return self.rows[ranges(*self.spans(words))]


def matching_rows(matrix: Matrix, matcher: KeywordMatcher) -> Mask:
    """The same as `matcher.matches` gives for all the rows."""
    matched, doubtful = np.zeros(len(matrix), bool), np.zeros(len(matrix), bool)
    segments = {first: _read(matrix.folder, first) for first in range(0, len(matrix) + 1, SEGMENT_ROWS)}
    sure, needed = _words_to_look_up(matcher, next(filter(None, segments.values()), None))
    for first, segment in segments.items():
        if segment and first + SEGMENT_ROWS <= len(matrix):
            matched[first + segment.rows_with(sure)] = doubtful[first + segment.rows_with(needed)] = True
        else:
            offsets = matrix.offsets[first : first + SEGMENT_ROWS + 1]
            matched[first : first + SEGMENT_ROWS] = matcher.matches(matrix.ids, offsets)
    for rows in row_blocks(doubtful & ~matched):
        matched[rows] = matcher.matches(*matrix.sequences(rows))
    return matched


def _words_to_look_up(matcher: KeywordMatcher, sample: _Segment | None) -> tuple[NDArray, NDArray]:
    """The words that are a match by themselves, and the rarest words of each other phrase."""
    sure: set[int] = set()
    needed: set[int] = set()
    can_be_undone = any(each.strength == "exclusion" or each.without for each in matcher.keywords)
    if sample:
        for slots in matcher.strong_phrases:
            if len(slots) == 1:
                (needed if can_be_undone else sure).update(slots[0])
            else:
                needed.update(min(slots, key=lambda slot: sample.spans(np.array(slot, np.int32))[1].sum()))
    return np.array(sorted(sure), np.int32), np.array(sorted(needed), np.int32)


def index_rows(matrix: Matrix) -> None:
    """Writes the files that are missing."""
    for first in range(0, len(matrix) - SEGMENT_ROWS + 1, SEGMENT_ROWS):
        if not (path := _path(matrix.folder, first)).exists():
            rows = np.arange(first, first + SEGMENT_ROWS)
            is_live = matrix.state[rows] != REPLACED
            draft = path.with_suffix(f".{threading.get_native_id()}")
            with suppress(OSError):
                _table(matrix, rows[is_live], first).tofile(draft)
                draft.replace(path)
            draft.unlink(missing_ok=True)
            if (matrix.state[rows[is_live]] == REPLACED).any():
                forget_rows(matrix.folder, rows)


def forget_rows(folder: Path, rows: Rows) -> None:
    """Redacted and erased words must not linger, so the files of these replaced rows go."""
    for first in np.unique(rows - rows % SEGMENT_ROWS).tolist():
        path = _path(folder, first)
        for each in (*folder.glob(f"{path.name}.*"), path):
            each.unlink(missing_ok=True)


def _table(matrix: Matrix, rows: Rows, first: int) -> NDArray[np.int32]:
    columns = matrix.bag(rows).tocsc()
    words = np.flatnonzero(np.diff(columns.indptr))
    parts = [len(words) + 1], words, [2**31 - 1], columns.indptr[words], [columns.nnz] * 2
    return np.concatenate([*parts, (rows - first)[columns.indices]], dtype=np.int32)


def _read(folder: Path, first: int) -> _Segment | None:
    with suppress(FileNotFoundError):
        table = np.memmap(_path(folder, first), np.int32, "r").view(np.ndarray)
        end = 1 + int(table[0])
        return _Segment(table[1:end], table[end : 2 * end], table[2 * end :])
    return None


def _path(folder: Path, first: int) -> Path:
    return folder / f"word-rows-{first}"
