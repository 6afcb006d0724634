"""Copies a whole database to a file and back, with each engine's own tools."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from django.db import DatabaseError, connection, transaction

from lexicons.errors import InputError
from triage.core import pending_restore
from triage.core.schema_changes import IN_USE, drop_tables, exclusive_sqlite, using_sqlite_file
from triage.setup.backups.converting import convert
from triage.setup.backups.readers import PostgresqlDump, Snapshot, SqliteFile

DAMAGED = ("SQLITE_NOTADB", "SQLITE_CORRUPT")


def take_snapshot(path: Path) -> None:
    """Copies the database as it is at one moment, without stopping writers."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("VACUUM INTO %s", [str(path)])
    else:
        options = ["--clean", "--if-exists", "--no-owner", "--no-privileges", "--encoding=UTF8"]
        _run_client("pg_dump", *options, f"--file={path}")


def has_database() -> bool:
    try:
        return bool(_tables())
    except DatabaseError:  # A damaged file is still one that only --replace may overwrite.
        return True


def refuse_if_in_use() -> None:
    if connection.vendor == "sqlite":
        _is_sqlite_damaged()  # It needs the database to itself.
        return
    with connection.cursor() as cursor:
        # A process that waits for an advisory lock is only starting, and waits for this restore.
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
            "AND backend_type = 'client backend' AND pid <> pg_backend_pid() "
            "AND wait_event IS DISTINCT FROM 'advisory'"
        )
        if cursor.fetchone()[0]:
            raise InputError(IN_USE)


def load_snapshot(snapshot: Snapshot, migrations: list[tuple[str, str]]) -> None:
    """Replaces everything in one transaction, so a failure leaves the database as it was."""
    if connection.vendor == "sqlite":
        path = snapshot.path
        if not isinstance(snapshot, SqliteFile):
            path = path.with_name("converted")
            with using_sqlite_file(path):
                convert(snapshot, migrations)
        _load_sqlite(path)
    elif isinstance(snapshot, PostgresqlDump):
        # The dump drops only what it holds, and tables from a later release would be in the way.
        drops = [f"--command=DROP TABLE {connection.ops.quote_name(table)} CASCADE" for table in _tables()]
        options = ["--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"]
        _run_client("psql", *options, *drops, f"--file={snapshot.path}")
    else:
        with transaction.atomic():
            drop_tables(_tables())
            convert(snapshot, migrations)


def _tables() -> list[str]:
    return [table for table in connection.introspection.table_names() if table != pending_restore.NAME]


def _load_sqlite(path: Path) -> None:
    if _is_sqlite_damaged():
        for suffix in ("-wal", "-shm", ""):
            Path(f"{connection.settings_dict['NAME']}{suffix}").unlink(missing_ok=True)
    with exclusive_sqlite() as target, closing(sqlite3.connect(path)) as snapshot:
        snapshot.backup(target)


def _is_sqlite_damaged() -> bool:
    try:
        with exclusive_sqlite():
            return False
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname not in DAMAGED:
            raise
        return True


def _run_client(program: str, *options: str) -> None:
    (_, *arguments), credentials = connection.client.settings_to_cmd_args_env(
        connection.settings_dict, options
    )
    try:
        done = subprocess.run(
            [program, "--no-password", *arguments],
            env=os.environ | (credentials or {}),
            capture_output=True,
            text=True,
        )
    except FileNotFoundError:
        raise InputError(f"{program} is not installed. It comes with PostgreSQL's client tools.") from None
    if done.returncode:
        # Only the error itself: the lines of context after it can quote a row.
        cause = next((line for line in done.stderr.splitlines() if "error" in line.lower()), "no cause given")
        raise InputError(f"{program} failed: {cause}")
