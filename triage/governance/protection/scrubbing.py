"""Getting deleted text out of SQLite's files, without holding up intake.

`secure_delete` overwrites a row where it is, but not the copies in the write-ahead log, nor those
that a page split left in the gap between a page's index of cells and its cells. VACUUM would remove
them, but shuts writers out for as long as it takes to rewrite everything. So we zero the gaps
ourselves: the file format calls them unallocated (https://www.sqlite.org/fileformat.html#b_tree_pages).

Run `scrub_file` in a process of its own. Closing a file drops all of a process's locks on it.
"""

import os
import sqlite3
import struct
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # By the first byte of a b-tree page.
# Other pages start with a page number, whose first byte is then 0 or 1.
MOST_PAGES = 2**25 - 1
PAGES_IN_A_TURN = 2000
PATIENCE_SECONDS = 0.5  # Writers wait while a checkpoint waits for readers.
PAUSE_SECONDS = 0.05
TRIES = 3


def scrub_file(path: Path) -> bool:
    """False if a long read, such as an export, was in the way. What was done by then stays done."""
    with (
        path.open("r+b", buffering=0) as file,
        closing(sqlite3.connect(path, PATIENCE_SECONDS, isolation_level=None)) as database,
    ):
        size, count = _pragma(database, "page_size"), _pragma(database, "page_count")
        if count > MOST_PAGES or _pragma(database, "auto_vacuum"):
            database.execute("VACUUM")  # Here a page's first byte does not tell its kind.
            return _empty_log(database)
        if not _empty_log(database):
            return False
        version = _pragma(database, "data_version")
        starts = [at for at in range(0, count * size, size) if _stale_gap(os.pread(file.fileno(), size, at))]
        for first in range(0, len(starts), PAGES_IN_A_TURN):
            if not _take_turn(database, path):
                return False
            _wipe(database, file.fileno(), starts[first : first + PAGES_IN_A_TURN])
        if _pragma(database, "data_version") != version:
            # A split renumbers pages, gaps and all, so a writer may have moved one past the search.
            if not _take_turn(database, path):
                return False
            _wipe(database, file.fileno(), range(0, path.stat().st_size, size))
        return True


def _wipe(database: sqlite3.Connection, file: int, starts: Iterable[int]) -> None:
    """Zeroes the gaps of these pages, and ends the turn."""
    size = _pragma(database, "page_size")
    for at in starts:
        if gap := _stale_gap(os.pread(file, size, at)):
            os.pwrite(file, bytes(len(gap)), at + gap.start)
    # Any commit makes the other connections drop the pages that they have cached.
    database.execute(f"PRAGMA user_version={_pragma(database, 'user_version')}")
    database.execute("COMMIT")
    os.fsync(file)
    time.sleep(PAUSE_SECONDS)


def _stale_gap(page: bytes) -> range | None:
    """A b-tree page's gap, if anything is left in it."""
    if not page or page[0] not in HEADER_BYTES:
        return None
    cell_count, cells_start = struct.unpack_from(">HH", page, 3)
    gap = range(HEADER_BYTES[page[0]] + 2 * cell_count, min(cells_start, len(page)))
    return gap if page.count(0, gap.start, gap.stop) < len(gap) else None


def _take_turn(database: sqlite3.Connection, path: Path) -> bool:
    """With the write lock and an empty log, the file is the whole database, and nobody else changes it."""
    for _ in range(TRIES):
        with suppress(sqlite3.OperationalError):
            if _empty_log(database):
                database.execute("BEGIN IMMEDIATE")
                if not Path(f"{path}-wal").stat().st_size:
                    return True
                database.execute("ROLLBACK")
        time.sleep(PAUSE_SECONDS)
    return False


def _empty_log(database: sqlite3.Connection) -> bool:
    return not _pragma(database, "wal_checkpoint(TRUNCATE)")


def _pragma(database: sqlite3.Connection, command: str) -> int:
    return database.execute(f"PRAGMA {command}").fetchone()[0]
