"""What every process does before it uses the database."""

import atexit
import fcntl
import gc
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.db import Error, connection, connections

from ingest.regional import activate_local_zone
from lexicons.errors import InputError
from triage.core import keys, pending_restore
from triage.core.schema_changes import migrate
from triage.core.workspaces import sweep_workspaces

MIGRATION_LOCK = 1
RETRY_SECONDS = 2


class DatabaseUnavailableError(InputError):
    pass


def tune_interpreter() -> None:
    # A thread releases the GIL for each database row. Beside a thread that only computes, the default
    # wait of 5 ms to get it back would stretch a short transaction to seconds.
    sys.setswitchinterval(0.0005)
    # Batches make many short-lived objects and few cycles, so the default of 700 collects too often.
    gc.set_threshold(50_000)
    # Collecting everything on the way out would take a third of a short command's time.
    atexit.register(gc.freeze)
    atexit.register(connections.close_all)


def open_database() -> None:
    """Set Django up and bring the database up to date, however many commands start at once."""
    tune_interpreter()
    with startup_lock():
        check_database()
        _bring_up_to_date()
        from triage.core.regional import store_first_languages  # It needs Django's models.

        store_first_languages()
        activate_local_zone()


def join_database(*, wait: bool = False) -> None:
    """For web servers and workers, which leave upgrades to `serve`. A refusal ends the process."""
    while True:
        try:
            with startup_lock():
                check_database()
                if not keys.is_key_recorded():
                    _bring_up_to_date()
            return
        except InputError as error:
            print(f"Error: {error}", file=sys.__stderr__)  # Celery replaces sys.stderr.
            if not (wait and isinstance(error, DatabaseUnavailableError)):
                sys.exit(1)
            time.sleep(RETRY_SECONDS)


def check_database() -> None:
    if pending_restore.is_pending():
        raise InputError("A restore did not finish. Run `sms-triage restore` again with the backup's file.")
    keys.check_key()


def _bring_up_to_date() -> None:
    keys.save_key()
    migrate()
    keys.record_key()


@contextmanager
def startup_lock() -> Iterator[None]:
    """Sets Django up. While this is held, no other process starts, migrates or restores."""
    django.setup()
    with (settings.DATA_DIR / "migrate.lock").open("w") as lock, database_errors_in_one_line():
        fcntl.flock(lock, fcntl.LOCK_EX)
        sweep_workspaces()
        try:
            if connection.vendor == "postgresql":
                connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            yield
        finally:
            connection.close()


@contextmanager
def database_errors_in_one_line() -> Iterator[None]:
    try:
        yield
    except (Error, sqlite3.Error) as error:
        cause = str(error).partition("\n")[0]  # The later lines can quote a row.
        raise DatabaseUnavailableError(f"The database is not available: {cause}") from None
