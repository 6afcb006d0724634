"""Arrays with a value for each row of the matrix. Rows never change, so only new ones are worked out."""

import hashlib
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage.categories.matrix.arrays import Matrix

SMALLEST_SHARED_ROWS = 50_000
SHARED_BYTES, SHARED_BYTES_PER_ROW = 300_000_000, 1000
TIDY_SECONDS = 2
SPARE_ROWS = 25_000  # so that new rows seldom mean copying the old ones
ENTRY_BYTES = 25_000  # A smaller array counts as this large, so that their number has a limit too.

Compute = Callable[[int], NDArray]  # the values of all rows from a given one

_tidied_at = 0.0


class _Known(NamedTuple):
    room: NDArray
    rows: int

    def with_more(self, values: NDArray) -> "_Known":
        """This needs no lock, since threads that do it at once write the same values."""
        room, rows = self.room, self.rows + len(values)
        if rows > len(room):
            room = np.empty(rows + SPARE_ROWS, values.dtype)
            room[: self.rows] = self.room[: self.rows]
        room[self.rows : rows] = values
        return _Known(room, rows)


class RowCache:
    """Up to a total size in this process; the least recently used go first."""

    def __init__(self, megabytes: int, *, shared: bool) -> None:
        self.most_bytes, self.shared = megabytes * 1_000_000, shared
        self.known: OrderedDict[Hashable, _Known] = OrderedDict()
        self.lock, self.first_use_lock = threading.Lock(), threading.Lock()

    def get(self, matrix: Matrix, key: Hashable, compute_from: Compute) -> NDArray:
        known = self.known.get((matrix.folder, key)) or _shared(matrix, key)
        known = known or self._first_use(matrix, key, compute_from)
        if known.rows < len(matrix):
            known = known.with_more(compute_from(known.rows))
        with self.lock:
            self.known[matrix.folder, key] = known
            self.known.move_to_end((matrix.folder, key))
            while len(self.known) > max(1, self.most_bytes // max(known.room.nbytes, ENTRY_BYTES)):
                self.known.popitem(last=False)
        return known.room[: len(matrix)]

    def _first_use(self, matrix: Matrix, key: Hashable, compute_from: Compute) -> _Known:
        # One thread at a time, so that the others find its file instead of repeating its work.
        with self.first_use_lock if self.shared else nullcontext():
            if known := _shared(matrix, key):
                return known
            values = compute_from(0)
            if self.shared:
                share(matrix, key, values)
            # The file is in memory only once, however many processes map it.
            return _shared(matrix, key) or _Known(values, len(values))


def share(matrix: Matrix, key: Hashable, values: NDArray, *, always: bool = False) -> None:
    """Leave an array for this machine's other processes, so that no page waits while it is worked out."""
    if always or len(values) >= SMALLEST_SHARED_ROWS:
        write_table(matrix, key, values, spare_bytes=SPARE_ROWS * values.itemsize)


def write_table(matrix: Matrix, key: Hashable, values: NDArray, spare_bytes: int = 0) -> None:
    """Share an array of any shape. It may be deleted at any time."""
    path = _shared_path(matrix, key)
    draft = path.with_suffix(f".{threading.get_native_id()}.npy")
    with suppress(OSError):
        np.save(draft, values)
        os.truncate(draft, draft.stat().st_size + spare_bytes)
        draft.replace(path)
        _remove_oldest(matrix)
    draft.unlink(missing_ok=True)  # A full disk leaves half of one.


def read_table(matrix: Matrix, key: Hashable) -> NDArray | None:
    with suppress(FileNotFoundError):
        return np.load(_shared_path(matrix, key), mmap_mode="r").view(np.ndarray)
    return None


def _remove_oldest(matrix: Matrix) -> None:
    global _tidied_at
    if time.monotonic() - _tidied_at < TIDY_SECONDS:  # A refit shares hundreds of files in a row.
        return
    _tidied_at, room = time.monotonic(), SHARED_BYTES + SHARED_BYTES_PER_ROW * len(matrix)
    files = {path: path.stat() for path in matrix.folder.glob("*.npy")}
    for path in sorted(files, key=lambda path: -files[path].st_mtime):
        if room < 0:
            path.unlink()
        room -= files[path].st_size


def is_shared(matrix: Matrix, key: Hashable) -> bool:
    return _shared_path(matrix, key).exists()


def _shared(matrix: Matrix, key: Hashable) -> _Known | None:
    """Mapped, so that only the rows that a page needs are read. What we add stays in this process."""
    with suppress(FileNotFoundError), _shared_path(matrix, key).open("rb") as file:
        np.lib.format.read_magic(file)
        (rows,), _order, dtype = np.lib.format.read_array_header_1_0(file)
        return _Known(np.memmap(file, dtype, "c", offset=file.tell()).view(np.ndarray), rows)
    return None


def _shared_path(matrix: Matrix, key: Hashable) -> Path:
    return matrix.folder / f"{hashlib.blake2b(repr(key).encode(), digest_size=16).hexdigest()}.npy"
