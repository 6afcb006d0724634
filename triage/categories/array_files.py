"""Arrays in files that only grow, shared between processes through the page cache."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike, NDArray

SMALLEST_FILE_BYTES = 1 << 16


class ArrayFile:
    def __init__(self, path: Path, dtype: DTypeLike) -> None:
        path.touch(mode=0o600)
        self.path, self.dtype = path, np.dtype(dtype)
        self._mapped: NDArray = np.empty(0, self.dtype)

    def first(self, length: int) -> NDArray:
        """A view that shows, and takes, changes in place."""
        if length > len(self._mapped):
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
