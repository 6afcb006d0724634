"""Gets SQLite's write lock soon after it is free.

SQLite has no queue. A waiting writer sleeps for longer and longer, and newcomers pass it meanwhile.
"""

import sqlite3
from collections.abc import Callable
from typing import Any

from django.db import OperationalError

QUICK_TRIES = 100
QUICK_TRY_MILLISECONDS = 3


def watch_transactions(connection: Any, **_: Any) -> None:
    if connection.vendor == "sqlite" and _begin_promptly not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _begin_promptly)


def _begin_promptly(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> Any:
    if sql == "BEGIN IMMEDIATE":
        database, seconds = (
            context["connection"].connection,
            context["connection"].settings_dict["OPTIONS"]["timeout"],
        )
        database.execute(f"PRAGMA busy_timeout={QUICK_TRY_MILLISECONDS}")
        try:
            for _ in range(QUICK_TRIES):
                try:
                    return execute(sql, params, many, context)
                except OperationalError as error:
                    if getattr(error.__cause__, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                        raise
        finally:
            database.execute(f"PRAGMA busy_timeout={seconds * 1000}")
    return execute(sql, params, many, context)
