"""SQLite has one writer and no queue for it, so a long run of writes pauses to let live messages in."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from ingest.models import Gateway, Message

GAP_SHARE = 0.5  # Of the time that the last write took.
IDLE_GAP_SHARE = 0.05  # This is long enough to notice another writer.
CONTENTION_SECONDS = 3
BUSY = timedelta(minutes=1)


def line_is_busy() -> bool:
    """Live messages are coming, so an import must take little of the processor and of the write lock."""
    since = timezone.now() - BUSY
    return Message.objects.filter(gateway__in=Gateway.objects.all(), received_at__gt=since).exists()


class Pacer:
    def __init__(self) -> None:
        self.gap_ends = self.contended_until = 0.0
        self.version: int | None = None

    @contextmanager
    def turn(self, *, gives_way: bool = True) -> Iterator[None]:
        """Wraps each write. Work done since the last write counts towards the pause.

        Unless it `gives_way`, the pause is only long enough for a waiting writer to get in.
        """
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
            self.version, self.contended_until = version, ended + CONTENTION_SECONDS
        share = GAP_SHARE if gives_way and ended < self.contended_until else IDLE_GAP_SHARE
        self.gap_ends = ended + (ended - began) * share
