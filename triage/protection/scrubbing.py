"""Getting deleted text out of SQLite's files.

`secure_delete` overwrites a row where it is, but not the stale copies that page splits left in
unused space, nor those in the write-ahead log. Only rewriting the file removes them all.
"""

from django.db import connection

# Writers wait for a rewrite, and a gateway must not wait long.
LARGEST_UNASKED_BYTES = 200_000_000
CHECKPOINT_PATIENCE_MS = 500


def scrub(*, at_any_size: bool = False) -> bool:
    """False if a long read, such as an export, was in the way."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return True
    if not _empty_log():
        return False
    if at_any_size or _pragma("page_count") * _pragma("page_size") <= LARGEST_UNASKED_BYTES:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
    return _empty_log()


def _empty_log() -> bool:
    """Writers wait while this waits for readers, so it soon gives up."""
    usual = _pragma("busy_timeout")
    _pragma(f"busy_timeout={CHECKPOINT_PATIENCE_MS}")
    try:
        return not _pragma("wal_checkpoint(TRUNCATE)")
    finally:
        _pragma(f"busy_timeout={usual}")


def _pragma(command: str) -> int:
    with connection.cursor() as cursor:
        return cursor.execute(f"PRAGMA {command}").fetchone()[0]
