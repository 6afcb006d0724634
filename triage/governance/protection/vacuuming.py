"""Removes deleted text from SQLite's files.

`secure_delete` overwrites a deleted row. Copies can remain in the write-ahead log, which we empty at once,
and in the unused parts of pages that were once split, which only VACUUM removes. VACUUM stops all writes.
"""

import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from django.db import connection
from django.utils import timezone

from ingest.models import Message
from ingest.regional import local_zone
from triage.core import sqlite, storage
from triage.governance.protection.models import FileCleanup

LARGE_FILE_BYTES = 100 * 2**20
COMMAND_TRIES = 30  # A command waits about half a minute for a long read to end.
SAMPLED_MESSAGES = 20_000
USUAL_QUIET_HOUR = 3
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def database_file() -> Path | None:
    return Path(connection.settings_dict["NAME"]).resolve() if connection.vendor == "sqlite" else None


def empty_log() -> bool:
    file = database_file()
    return not file or (not connection.in_atomic_block and sqlite.empty_log(file))


def vacuum_now() -> bool:
    """Returns False if the disk has no room, or if a long read was in the way."""
    if not (file := database_file()):
        return True
    if connection.in_atomic_block or not _empty_log_patiently() or missing_bytes():
        return False
    sqlite.vacuum(file)
    return _empty_log_patiently()


def _empty_log_patiently() -> bool:
    for _ in range(COMMAND_TRIES):
        if empty_log():
            return True
        time.sleep(sqlite.CHECKPOINT_WAIT_SECONDS)  # Writers have their turn.
    return False


def missing_bytes() -> int:
    """VACUUM writes one copy to a temporary file and one to the log. Intake needs room as well."""
    file = database_file()
    return max(2 * file.stat().st_size + storage.LOW_BYTES - storage.free_bytes(), 0) if file else 0


def schedule_cleanup() -> None:
    if database_file():
        cleanup = FileCleanup.load()
        cleanup.log_pending = True
        cleanup.vacuum_due_at = cleanup.vacuum_due_at or _next_quiet_hour(cleanup.vacuumed_at)
        cleanup.save()


def continue_cleanup() -> None:
    """Only the job that calls `schedule_cleanup` calls this, so the two never run together."""
    cleanup, file = FileCleanup.load(), database_file()
    if file and _is_vacuum_due(cleanup, file) and empty_log() and not missing_bytes():
        # This is saved first, so that a large VACUUM that fails is not tried again until tomorrow.
        cleanup.vacuumed_at, cleanup.log_pending = timezone.now(), True
        cleanup.vacuum_due_at = _next_quiet_hour(cleanup.vacuumed_at)
        cleanup.save()
        sqlite.vacuum(file)
        cleanup.vacuum_due_at = None
        cleanup.save()
    if cleanup.log_pending and empty_log():
        cleanup.log_pending = False
        cleanup.save()


def _is_vacuum_due(cleanup: FileCleanup, file: Path) -> bool:
    if not cleanup.vacuum_due_at:
        return False
    late = timezone.now() - cleanup.vacuum_due_at
    # A server that is always off at its quiet hour must not wait for ever.
    is_overdue, clock_was_set_back = late >= DAY, late < -2 * DAY
    is_small = file.stat().st_size <= LARGE_FILE_BYTES
    return is_small or timedelta(0) <= late < HOUR or is_overdue or clock_was_set_back


def _next_quiet_hour(vacuumed_at: datetime | None) -> datetime:
    """The hour of the day in which the fewest recent messages came, about a day after the last VACUUM."""
    live = Message.objects.filter(source=Message.Source.GATEWAY).order_by("-pk")[:SAMPLED_MESSAGES]
    zone, now = local_zone(), timezone.now()
    counts = Counter(at.astimezone(zone).hour for at in live.values_list("received_at", flat=True))
    earliest = max(now, min(vacuumed_at, now) + DAY - HOUR) if vacuumed_at else now
    start = earliest.astimezone(zone).replace(minute=0, second=0, microsecond=0)
    hours = [start + HOUR * step for step in range(1, 25)]
    return min(hours, key=lambda at: (counts[at.hour], abs(at.hour - USUAL_QUIET_HOUR)))
