"""Masks that many requests need. Each is kept, and worked out again only for the rows that have changed."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from triage.categories.matrix.arrays import Mask, Matrix, Rows

MOST_MASKS = 150
LARGEST_FOLLOWED_SHARE = 0.1  # If more rows have changed, it is quicker to start again.

Compute = Callable[[Rows | slice], Mask]


@dataclass
class _Kept:
    octets: NDArray[np.uint8]
    rows: int
    changes: int

    def lag(self, matrix: Matrix) -> int:
        return len(matrix) - self.rows + len(matrix.changed) - self.changes

    def catch_up(self, matrix: Matrix, compute: Compute) -> None:
        stale = np.concatenate([matrix.changed[self.changes :], np.arange(self.rows, len(matrix))])
        at = np.unique(stale // 8)
        rows = (at[:, None] * 8 + np.arange(8)).ravel()
        octets = np.packbits(compute(rows[rows < len(matrix)]), axis=-1)
        if at[-1] >= self.octets.shape[-1]:
            self.octets = np.concatenate([self.octets, np.zeros_like(self.octets[..., : len(at)])], axis=-1)
        self.octets[..., at] = octets
        self.rows, self.changes = len(matrix), len(matrix.changed)


_kept: OrderedDict[Hashable, _Kept] = OrderedDict()
_lock = threading.Lock()


def followed(matrix: Matrix, key: Hashable, compute: Compute) -> Mask:
    """A new copy of `compute(slice(None))`, which may be one mask or a stack of them.

    A row's value must depend only on the key and on that row. `state` is quick to read, and changes for very
    many rows at once, so `Matrix.changed` may leave its changes out. `compute` must not read it.
    """
    key = matrix.folder, key
    with _lock:
        if (kept := _kept.get(key)) and kept.lag(matrix) <= LARGEST_FOLLOWED_SHARE * kept.rows:
            _kept.move_to_end(key)
            if kept.lag(matrix) > 0:
                kept.catch_up(matrix, compute)
            return np.unpackbits(kept.octets, axis=-1, count=len(matrix)).view(bool)
    mask = compute(slice(None))
    kept = _Kept(np.packbits(mask, axis=-1), len(matrix), len(matrix.changed))
    with _lock:
        _kept[key] = kept
        if len(_kept) > MOST_MASKS:
            _kept.popitem(last=False)
    return mask


def having(matrix: Matrix, column: str, *category_ids: int) -> Mask:
    """The rows whose set in this column has one of the categories."""
    if not category_ids:
        return np.zeros(len(matrix), bool)
    sets = getattr(matrix, column)
    return followed(matrix, (column, category_ids), lambda rows: sets[rows].has(*category_ids))


def having_any(matrix: Matrix, column: str) -> Mask:
    return followed(matrix, column, lambda rows: getattr(matrix, column)[rows].any())


def received_from(matrix: Matrix, seconds: int) -> Mask:
    return followed(matrix, ("received", seconds), lambda rows: matrix.received[rows] >= seconds)


def in_cases(matrix: Matrix) -> Mask:
    return followed(matrix, "case", lambda rows: matrix.case[rows] != 0)
