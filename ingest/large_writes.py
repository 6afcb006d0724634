"""More memory for SQLite during one write of many rows. Each thread usually has only a little."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

FEWEST_ROWS = 100
# Otherwise a changed page is written to the log several times, and to a temporary file for each statement.
PRAGMAS = {"cache_size": -16_000, "temp_store": "MEMORY"}


@contextmanager
def large_write(rows: int) -> Iterator[None]:
    """It goes around the transaction, and does nothing inside one."""
    if connection.vendor != "sqlite" or connection.in_atomic_block or rows < FEWEST_ROWS:
        yield
        return
    with connection.cursor() as cursor:
        usual = {name: cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in PRAGMAS}
    try:
        _set(PRAGMAS)
        yield
    finally:
        _set(usual)


def _set(pragmas: dict[str, object]) -> None:
    with connection.cursor() as cursor:
        for name, value in pragmas.items():
            cursor.execute(f"PRAGMA {name}={value}")
