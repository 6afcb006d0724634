"""SQLite has one writer and no queue for it, so live messages get in only if an import leaves gaps."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

GAP_SHARE = 0.5  # Of the time that the last write took.
LONE_GAP_SHARE = 0.05  # Enough for another writer to make itself known.
COMPANY_SECONDS = 3


class Pacer:
    def __init__(self) -> None:
        self.gap_ends = self.alone_from = 0.0
        self.version: int | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Around each write. Work done since the last one counts towards the gap."""
        if connection.vendor != "sqlite":
            yield
            return
        time.sleep(max(0, self.gap_ends - time.monotonic()))
        began = time.monotonic()
        yield
        ended = time.monotonic()
        # It changes only when another connection has committed.
        (version,) = connection.cursor().execute("PRAGMA data_version").fetchone()
        if version != self.version:
            self.version, self.alone_from = version, ended + COMPANY_SECONDS
        self.gap_ends = ended + (ended - began) * (GAP_SHARE if ended < self.alone_from else LONE_GAP_SHARE)
