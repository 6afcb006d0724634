"""Arrays with a value for each row of the matrix. Rows never change, so only new ones are worked out."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import nullcontext, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from triage.categories.matrix import Matrix

SMALLEST_SHARED_ROWS = 50_000
SHARED_FILES = 120
ENTRY_BYTES = 100_000  # at least, so that small arrays do not pile up without end


class RowCache:
    """Up to a total size in this process; the least recently used go first."""

    def __init__(self, megabytes: int, *, shared: bool) -> None:
        self.most_bytes, self.shared = megabytes * 1_000_000, shared
        self.arrays: OrderedDict[Hashable, NDArray] = OrderedDict()
        self.lock, self.first_use_lock = threading.Lock(), threading.Lock()

    def get(self, matrix: Matrix, key: Hashable, compute_from: Callable[[int], NDArray]) -> NDArray:
        known = self.arrays.get((matrix.folder, key))
        if known is None:
            known = self._first_use(matrix, key, compute_from)
        if len(known) < len(matrix):
            known = np.concatenate([known, compute_from(len(known))])
        with self.lock:
            self.arrays[matrix.folder, key] = known
            self.arrays.move_to_end((matrix.folder, key))
            while (
                len(self.arrays) > 1 and len(self.arrays) * max(known.nbytes, ENTRY_BYTES) > self.most_bytes
            ):
                self.arrays.popitem(last=False)
        return known[: len(matrix)]

    def holds(self, matrix: Matrix, key: Hashable) -> bool:
        return (matrix.folder, key) in self.arrays

    def _first_use(self, matrix: Matrix, key: Hashable, compute_from: Callable[[int], NDArray]) -> NDArray:
        # One thread at a time, so that the others find its file instead of repeating its work.
        with self.first_use_lock if self.shared else nullcontext():
            with suppress(FileNotFoundError):
                return np.load(_shared_path(matrix, key))
            values = compute_from(0)
            if self.shared:
                share(matrix, key, values)
            return values


def share(matrix: Matrix, key: Hashable, values: NDArray) -> None:
    """Leave an array for this machine's other processes, so that no page waits while it is worked out."""
    if len(values) < SMALLEST_SHARED_ROWS:
        return
    path = _shared_path(matrix, key)
    with suppress(OSError):
        draft = path.with_suffix(f".{threading.get_native_id()}.npy")
        np.save(draft, values)
        draft.replace(path)
        for old in sorted(matrix.folder.glob("*.npy"), key=lambda file: file.stat().st_mtime)[:-SHARED_FILES]:
            old.unlink()


def _shared_path(matrix: Matrix, key: Hashable) -> Path:
    return matrix.folder / f"{hashlib.blake2b(repr(key).encode(), digest_size=16).hexdigest()}.npy"
