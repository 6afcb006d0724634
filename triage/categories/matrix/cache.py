"""Keeps this machine's copy of the matrix in step with the database.

The files are never synced to disk. Instead the first process to use them after all others have
ended starts afresh, so nothing that a power cut left behind is trusted. Anyone may delete the files
at any time: the next process to need them builds a new store, in a folder with a new name.
"""

import fcntl
import itertools
import secrets
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from lexicons.corpus import bag_of
from triage.categories.matrix.array_files import ArrayFile, ShortFileError
from triage.categories.matrix.arrays import COLUMNS, REPLACED, SET_COLUMNS, Matrix
from triage.categories.matrix.category_sets import CategorySets, Positions, plane_count, positions_of
from triage.categories.matrix.changes import Chunk, changes_since, closed_since
from triage.categories.matrix.ledger import is_changing
from triage.categories.matrix.word_rows import forget_rows
from triage.categories.models import Ledger, State

ARRAYS = COLUMNS | {
    "ids": np.int32,
    "offsets": np.int64,
    "bag_ids": np.int32,
    "bag_offsets": np.int64,
    "row_by_message": np.int32,
    "changed": np.int32,
    "category_ids": np.int64,  # in the order of their positions in the sets of categories
}
MOST_BUILDS = 5


@dataclass
class Header:
    revision: int = 0
    rows: int = 0
    message_ids: int = 0  # the length of `row_by_message`
    width: int = 1
    categories: int = 0
    changes: int = 0  # the length of `changed`


class Store:
    """The header is written last, so whatever a killed process left half done is simply done again."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files = {name: ArrayFile(folder / name, dtype) for name, dtype in ARRAYS.items()}
        self.header_file = ArrayFile(folder / "header", np.int64)
        self.header = Header()

    @classmethod
    def create(cls, folder: Path) -> "Store":
        folder.mkdir(parents=True)
        store = cls(folder)
        for name in store._file_names():
            (folder / name).touch(mode=0o600)
        store.files["offsets"].write(0, np.zeros(1))
        store.files["bag_offsets"].write(0, np.zeros(1))
        store._save_header()
        return store

    def catch_up(self, revision: int) -> Matrix:
        self.header = Header(*self.header_file.first(len(astuple(self.header))).tolist())
        # A deleted file stays mapped here, but other processes could not follow what we write to it.
        if not {file.name for file in self.folder.iterdir()}.issuperset(self._file_names()):
            raise FileNotFoundError(self.folder)
        if self.header.revision < revision:
            if self.header.rows:
                for message_ids in closed_since(self.header.revision):
                    self._close(message_ids)
            for chunk in changes_since(self.header.revision):
                self._add_categories(chunk.category_ids())
                self._apply(chunk.columns | self._planes_of(chunk), chunk.words)
                self._save_header()
            self.header.revision = revision
            self._save_header()
        return self._view()

    def _save_header(self) -> None:
        self.header_file.write(0, np.array(astuple(self.header)))

    def _plane(self, name: str) -> ArrayFile:
        return self.files.setdefault(name, ArrayFile(self.folder / name, np.uint64))

    def _file_names(self) -> list[str]:
        return [*ARRAYS, *self._plane_names(), "header"]

    def _plane_names(self, columns: Iterable[str] = SET_COLUMNS) -> list[str]:
        planes = range(plane_count(self.header.categories))
        return [f"{column}-{plane}" for column in columns for plane in planes]

    def _positions(self) -> Positions:
        return positions_of(self.files["category_ids"].first(self.header.categories).tolist())

    def _add_categories(self, category_ids: set[int]) -> None:
        """A store never gives a position to a second category, so its older views cannot mistake one."""
        if new := sorted(category_ids - self._positions().keys()):
            old_planes = set(self._plane_names())
            self.files["category_ids"].write(self.header.categories, np.array(new))
            self.header.categories += len(new)
            for name in set(self._plane_names()) - old_planes:
                (self.folder / name).touch(mode=0o600)
                self._plane(name).write(0, np.zeros(self.header.rows))
            self._save_header()

    def _planes_of(self, chunk: Chunk) -> dict[str, NDArray]:
        planes: dict[str, NDArray] = {}
        for column, sets in chunk.sets(self._positions()).items():
            planes.update(zip(self._plane_names([column]), sets.planes, strict=True))
        return planes

    def _view(self) -> Matrix:
        rows, files, positions = self.header.rows, self.files, self._positions()
        columns: dict[str, Any] = {name: files[name].first(rows) for name in COLUMNS}
        for column in SET_COLUMNS:
            planes = [self._plane(name).first(rows) for name in self._plane_names([column])]
            columns[column] = CategorySets(planes, positions)
        offsets, bag_offsets = files["offsets"].first(rows + 1), files["bag_offsets"].first(rows + 1)
        return Matrix(
            folder=self.folder,
            ids=files["ids"].first(offsets[-1]),
            offsets=offsets,
            bag_ids=files["bag_ids"].first(bag_offsets[-1]),
            bag_offsets=bag_offsets,
            row_by_message=files["row_by_message"].first(self.header.message_ids),
            changed=files["changed"].first(self.header.changes),
            width=self.header.width,
            **columns,
        )

    def _close(self, message_ids: NDArray) -> None:
        matrix = self._view()
        rows = matrix.known_rows(message_ids)
        matrix.state[rows[matrix.state[rows] == State.OPEN.value]] = State.NOT_REVIEWED.value

    def _apply(self, columns: dict[str, NDArray], words: list[bytes]) -> None:
        matrix = self._view()
        rows = matrix.rows_of(columns["message_id"])
        self._log(old := rows[rows >= 0])
        for index in np.flatnonzero(rows >= 0):
            row = rows[index]
            if matrix.state[row] == REPLACED or matrix.words_of(row).tobytes() != words[index]:
                matrix.state[row] = REPLACED
                # Redacted and erased words must not linger.
                matrix.words_of(row)[:] = matrix.sender[row] = matrix.place[row] = matrix.fold[row] = 0
                matrix.bag_ids[matrix.bag_offsets[row] : matrix.bag_offsets[row + 1]] = 0
                rows[index] = -1
        forget_rows(self.folder, old[matrix.state[old] == REPLACED])
        kept = rows >= 0
        for name, values in columns.items():
            self.files[name].first(len(matrix))[rows[kept]] = values[kept]
        if not kept.all():
            added = {name: values[~kept] for name, values in columns.items()}
            self._append(matrix, added, list(itertools.compress(words, ~kept)))

    def _log(self, rows: NDArray) -> None:
        """Before they change, so that a killed process leaves no change that is not in the log."""
        if len(rows):
            self.files["changed"].write(self.header.changes, rows)
            self.header.changes += len(rows)
            self._save_header()

    def _append(self, matrix: Matrix, columns: dict[str, NDArray], words: list[bytes]) -> None:
        header, files = self.header, self.files
        ids = np.frombuffer(b"".join(words), "<i4")
        offsets = np.cumsum([0, *map(len, words)]) // ids.itemsize
        header.width = max(header.width, int(ids.max(initial=0)) + 1)
        bag = bag_of(ids, offsets, header.width)
        files["ids"].write(len(matrix.ids), ids)
        files["offsets"].write(header.rows + 1, len(matrix.ids) + offsets[1:])
        files["bag_ids"].write(len(matrix.bag_ids), bag.indices)
        files["bag_offsets"].write(header.rows + 1, len(matrix.bag_ids) + bag.indptr[1:].astype(np.int64))
        for name, values in columns.items():
            files[name].write(header.rows, values)
        size = max(header.message_ids, int(columns["message_id"].max()) + 1)
        files["row_by_message"].write(header.message_ids, np.full(size - header.message_ids, -1))
        files["row_by_message"].first(size)[columns["message_id"]] = header.rows + np.arange(len(words))
        header.rows, header.message_ids = header.rows + len(words), size


_thread_lock = threading.Lock()
_store: Store | None = None
_latest: tuple[tuple[str, int], Matrix] | None = None


def current_matrix() -> Matrix:
    """Everything that was committed before this call."""
    global _latest
    assert not is_changing(), "Other processes would see changes that may yet be rolled back."
    position, latest = _position(), _latest
    if latest and latest[0] == position and latest[1].folder.exists():
        return latest[1]
    with _thread_lock, _locked_cache() as folder:
        position = _position()
        _latest = position, _catch_up_or_rebuild(folder, *position)
        return _latest[1]


def _catch_up_or_rebuild(folder: Path, epoch: str, revision: int) -> Matrix:
    for _ in range(MOST_BUILDS - 1):  # The deleting may still be going on.
        try:
            return _open_store(folder, epoch).catch_up(revision)
        except (FileNotFoundError, ShortFileError):
            _remove_stores(folder)
    return _open_store(folder, epoch).catch_up(revision)


def _open_store(folder: Path, epoch: str) -> Store:
    """Each build orders its rows and categories differently, so each gets a new name."""
    global _store
    found = next((header.parent for header in folder.glob(f"{epoch}-*/header")), None)
    if found is None:
        _remove_stores(folder)
        _store = Store.create(folder / f"{epoch}-{secrets.token_hex(8)}")
    elif _store is None or _store.folder != found:
        _store = Store(found)
    return _store


def _position() -> tuple[str, int]:
    for epoch, revision in Ledger.objects.values_list("epoch", "revision"):
        return epoch.hex, revision
    Ledger.objects.get_or_create(pk=1)
    return _position()


@contextmanager
def _locked_cache() -> Iterator[Path]:
    """The locks lie outside the folder, so that they still hold when it is deleted."""
    folder = settings.DATA_DIR / "cache"
    with (folder.parent / "cache-writing.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _join_users(folder)
        yield folder


@cache
def _join_users(folder: Path) -> IO[str]:
    """Hold a shared lock for the rest of this process's life."""
    lock = (folder.parent / "cache-users.lock").open("w")
    with suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _remove_stores(folder)
    fcntl.flock(lock, fcntl.LOCK_SH)
    return lock


def _remove_stores(folder: Path) -> None:
    """Someone else may be deleting them too, or sharing scores in one. What is left goes the next time."""
    with suppress(FileNotFoundError):
        for store in filter(Path.is_dir, folder.iterdir()):
            (store / "header").unlink(missing_ok=True)  # Nobody opens a store that has none.
            shutil.rmtree(store, ignore_errors=True)
