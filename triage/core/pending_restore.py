"""The record that a restore has begun and not finished.

On PostgreSQL it is a table, which every machine sees. SQLite's file is replaced whole, and may be
damaged, so there it is a file beside the database.
"""

from pathlib import Path

from django.conf import settings
from django.db import connection

from triage.core.workspaces import new_private_file

NAME = "unfinished_restore"


def is_pending() -> bool:
    if connection.vendor == "sqlite":
        return _file().exists()
    return NAME in connection.introspection.table_names()


def begin() -> None:
    if connection.vendor == "sqlite":
        with new_private_file(_file()) as file:
            file.write(b"A restore has not finished. Run `sms-triage restore` again.\n")
    else:
        connection.cursor().execute(f"CREATE TABLE IF NOT EXISTS {NAME} ()")


def end() -> None:
    if connection.vendor == "sqlite":
        _file().unlink()
    else:
        connection.cursor().execute(f"DROP TABLE {NAME}")


def _file() -> Path:
    return settings.DATA_DIR / NAME
