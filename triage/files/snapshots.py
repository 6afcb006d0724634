"""Copies a whole database to a file and back, with each engine's own tools."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from django.db import connection

from lexicons.errors import InputError

IN_USE = "The database is in use. Stop the server and its workers, then restore."


def take_snapshot(path: Path) -> None:
    """One consistent moment. Writers are not held up."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("VACUUM INTO %s", [str(path)])
    else:
        _run_client("pg_dump", "--clean", "--if-exists", "--no-owner", "--no-privileges", f"--file={path}")


def load_snapshot(path: Path) -> None:
    """Replaces everything in one transaction, so a failure leaves the database as it was."""
    if connection.vendor == "sqlite":
        _load_sqlite(path)
    else:
        _load_postgresql(path)


def _load_sqlite(path: Path) -> None:
    connection.close()
    with (
        closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=1)) as target,
        closing(sqlite3.connect(path)) as snapshot,
    ):
        try:
            # Granted only if no other process has the database open, and then kept until we close.
            target.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        except sqlite3.OperationalError:
            raise InputError(IN_USE) from None
        snapshot.backup(target)


def _load_postgresql(path: Path) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
            "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        if cursor.fetchone()[0]:
            raise InputError(IN_USE)
    # The dump drops only what it holds, and tables from a later release would be in the way.
    drops = [
        f"--command=DROP TABLE {connection.ops.quote_name(table)} CASCADE"
        for table in connection.introspection.table_names()
    ]
    connection.close()
    _run_client(
        "psql", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1", *drops, f"--file={path}"
    )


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
