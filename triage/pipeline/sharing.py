"""When a second process helps to read a large import, and which messages are then its own.

The two divide the senders, so each sender's messages are still read in order. A message that both happen to
read is saved only once.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.conf import settings
from django.db.models import BigIntegerField, Q
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from ingest.intake import IMPORTED
from ranking.encoder import encoder_stamp
from triage.categories.backlog import new_messages
from triage.core.machine import usable_bytes, usable_cores
from triage.core.pacing import line_is_busy

FEWEST_WAITING = 30_000  # The process takes seconds to start.
FEWEST_BYTES = 1_800_000_000

_SIDE = Coalesce("sender", "pk", output_field=BigIntegerField()) % 2
FIRST_HALF, SECOND_HALF = (IMPORTED & Q(Exact(_SIDE, side)) for side in (0, 1))


def second_reader_is_due() -> bool:
    """With Celery, further workers do this. The encoder is too large to load twice."""
    return (
        not settings.REDIS_URL
        and new_messages().filter(IMPORTED)[FEWEST_WAITING:].exists()
        and new_messages().filter(SECOND_HALF)[FEWEST_WAITING // 4 :].exists()
        and not (line_is_busy() or encoder_stamp(settings.DATA_DIR))
        and usable_cores() > 1
        and usable_bytes() >= FEWEST_BYTES
    )


@contextmanager
def taking_second_half() -> Iterator[None]:
    """The lock ends with the process, however that happens. The first reader then takes every message."""
    with _lock_file() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def first_readers_share() -> Q:
    with _lock_file() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return FIRST_HALF
    return IMPORTED


def _lock_file() -> IO[str]:
    return (settings.DATA_DIR / "second-reader.lock").open("a")
