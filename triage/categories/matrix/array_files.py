"""Arrays in files that only grow, shared between processes through the page cache."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike, NDArray

SMALLEST_FILE_BYTES = 1 << 16


class ShortFileError(Exception):
    """The file holds less than was written to it."""


class ArrayFile:
    """It never makes its file, because an empty one in place of a deleted one would read as zeros."""

    def __init__(self, path: Path, dtype: DTypeLike) -> None:
        self.path, self.dtype = path, np.dtype(dtype)
        self._mapped: NDArray = np.empty(0, self.dtype)

    def first(self, length: int) -> NDArray:
        """A view that shows, and takes, changes in place."""
        if length > len(self._mapped):
            if self.path.stat().st_size < length * self.dtype.itemsize:
                raise ShortFileError(self.path.name)
            self._mapped = np.memmap(self.path, self.dtype, "r+").view(np.ndarray)
        return self._mapped[:length]

    def write(self, start: int, values: NDArray) -> None:
        """Not through the mapping, where a full disk would kill the process instead of raising."""
        data, offset = np.asarray(values, self.dtype).tobytes(), start * self.dtype.itemsize
        with self.path.open("r+b") as file:
            # Room to spare, which takes no disk, saves every reader from mapping the file again.
            if offset + len(data) > os.fstat(file.fileno()).st_size:
                file.truncate(max(SMALLEST_FILE_BYTES, 2 * (offset + len(data))))
            file.seek(offset)
            file.write(data)
