"""Decides when SQLite's writes, checkpoints and VACUUM may run.

A checkpoint copies the write-ahead log into the database file. Before SQLite 3.51.3, a checkpoint that
runs beside a write can lose commits (https://sqlite.org/wal.html). Even a TRUNCATE checkpoint runs beside
a write once its busy timeout has passed. So automatic checkpoints are off, and we use a lock file:

- A connection holds it shared while it starts a write.
- A checkpoint holds it exclusively, so no write can start, and then waits for the current write to end.
"""

import fcntl
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from django.db import OperationalError

from ingest.subprocesses import run_in_subprocess

# After a checkpoint, the next write starts the log again and cuts its file back to this size.
MAX_LOG_BYTES = 16 * 2**20
CHECKPOINT_WAIT_SECONDS = 0.5  # New writes wait while a checkpoint waits, so this is short.
VACUUM_WAIT_SECONDS = 20
MAX_VACUUM_SECONDS = 3600
QUICK_TRIES = 100
QUICK_TRY_SECONDS = 0.003
READ_STATEMENTS = ("SELECT", "PRAGMA", "VACUUM INTO")


def configure_connection(connection: Any, **_: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA wal_autocheckpoint=0")
        connection.connection.execute(f"PRAGMA journal_size_limit={MAX_LOG_BYTES}")
        if _start_write not in connection.execute_wrappers:
            connection.execute_wrappers.insert(0, _start_write)


def empty_log(path: Path) -> bool:
    """Returns False if a long read or write, such as an export, was in the way."""
    with closing(_connect(path)) as database, _lock(path, fcntl.LOCK_EX):
        return _checkpoint(database, "TRUNCATE")


def vacuum(path: Path) -> None:
    """Rewrites the database. Old pages stay in its file until `empty_log` has succeeded."""
    # VACUUM makes a temporary copy, which must stay in the data folder. SQLite reads this variable
    # only when it is loaded, so we need a new process.
    environment = {"SQLITE_TMPDIR": str(path.parent)}
    run_in_subprocess(_vacuum, path, seconds=MAX_VACUUM_SECONDS, niceness=0, environment=environment)


def _vacuum(path: Path) -> None:
    # Writers wait for the lock file without a timeout, so a long pause refuses no message.
    with closing(_connect(path)) as database, _lock(path, fcntl.LOCK_EX):
        database.execute("VACUUM")
        _checkpoint(database, "TRUNCATE")


def _start_write(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> Any:
    database, path = context["connection"].connection, context["connection"].settings_dict["NAME"]
    # Our transactions are IMMEDIATE, so one that has begun already holds SQLite's write lock.
    if database.in_transaction or sql.lstrip().startswith(READ_STATEMENTS):
        return execute(sql, params, many, context)
    if _log_bytes(path) > MAX_LOG_BYTES:
        # If it fails, as on a full disk, the next write tries again.
        with suppress(sqlite3.OperationalError), _lock(path, fcntl.LOCK_EX):
            _checkpoint(database, "PASSIVE")
    with _lock(path, fcntl.LOCK_SH):
        if sql == "BEGIN IMMEDIATE":
            # SQLite has no queue. A waiting writer sleeps for longer each time, and newer ones pass it.
            with _busy_timeout(database, QUICK_TRY_SECONDS):
                for _ in range(QUICK_TRIES):
                    try:
                        return execute(sql, params, many, context)
                    except OperationalError as error:
                        if not _is_busy(error.__cause__):
                            raise
        return execute(sql, params, many, context)


def _checkpoint(database: sqlite3.Connection, mode: str) -> bool:
    """The caller holds the lock file exclusively."""
    with _busy_timeout(database, CHECKPOINT_WAIT_SECONDS):
        try:
            database.execute("BEGIN IMMEDIATE")  # This waits for the current write to end.
        except sqlite3.OperationalError as error:
            if _is_busy(error):
                return False
            raise
        database.execute("COMMIT")
        was_blocked, _, _ = database.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
    return not was_blocked


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, VACUUM_WAIT_SECONDS, isolation_level=None)
    database.executescript("PRAGMA wal_autocheckpoint=0; PRAGMA secure_delete=ON; PRAGMA synchronous=FULL")
    return database


def _log_bytes(path: Path) -> int:
    try:
        return Path(f"{path}-wal").stat().st_size
    except FileNotFoundError:
        return 0


def _is_busy(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY


@contextmanager
def _busy_timeout(database: sqlite3.Connection, seconds: float) -> Iterator[None]:
    (usual,) = database.execute("PRAGMA busy_timeout").fetchone()
    database.execute(f"PRAGMA busy_timeout={round(seconds * 1000)}")
    try:
        yield
    finally:
        database.execute(f"PRAGMA busy_timeout={usual}")


@contextmanager
def _lock(path: Path, mode: int) -> Iterator[None]:
    descriptor = os.open(Path(path).with_name("write.lock"), os.O_RDONLY | os.O_CREAT, 0o644)
    try:
        fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)
