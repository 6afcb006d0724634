"""Loads a snapshot that the other engine made, one row at a time.

The tables are built by the migrations that the backup had, so that its columns are the same as theirs.
"""

import json
import tempfile
from collections.abc import Iterable, Iterator
from typing import Any

import psycopg2
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader

from lexicons.errors import InputError
from triage.core.schema_changes import apply_migrations
from triage.setup.backups.readers import Snapshot, unescape

COPY_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


def convert(snapshot: Snapshot, migrations: list[tuple[str, str]]) -> None:
    """The default database must be empty."""
    apply_migrations(migrations)
    state = MigrationLoader(None).project_state(migrations)
    tables = {
        model._meta.db_table: model
        for model in state.apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    }
    fill = _fill_sqlite if connection.vendor == "sqlite" else _fill_postgresql
    with connection.constraint_checks_disabled(), transaction.atomic():
        connection.check_constraints()  # PostgreSQL empties no table that has checks waiting.
        # Migrations may have made rows that the snapshot has too.
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), list(tables)))
        for table, model in tables.items():
            fields = {field.column: field for field in model._meta.local_concrete_fields}
            columns = [fields[column] for column in snapshot.columns[table]]
            fill(table, columns, snapshot.rows(table), snapshot.last_ids.get(table))
        connection.check_constraints()


def _fill_sqlite(table: str, fields: list[models.Field], rows: Iterator[Any], last_id: int | None) -> None:
    values = ([_for_sqlite(field, text) for field, text in zip(fields, row, strict=True)] for row in rows)
    database = connection.connection  # Django's own executemany would keep every row in memory.
    database.executemany(
        f"INSERT INTO {_target(table, fields)} VALUES ({', '.join('?' * len(fields))})", values
    )
    if last_id:
        database.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table])
        database.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, last_id])


def _for_sqlite(field: models.Field, text: str | None) -> Any:
    if text is None or isinstance(field, models.CharField | models.TextField):
        return text
    if isinstance(field, models.BinaryField):
        return bytes.fromhex(text[2:]) if text.startswith("\\x") else unescape(text.encode())
    if isinstance(field, models.JSONField):
        return json.dumps(json.loads(text))
    return field.get_db_prep_save(field.to_python(text), connection)


def _fill_postgresql(
    table: str, fields: list[models.Field], rows: Iterator[Any], last_id: int | None
) -> None:
    with tempfile.TemporaryFile(dir=settings.DATA_DIR) as file, connection.cursor() as cursor:
        for row in rows:
            file.write("\t".join(map(_for_postgresql, fields, row)).encode() + b"\n")
        file.seek(0)
        try:
            cursor.copy_expert(f"COPY {_target(table, fields)} FROM STDIN", file)
        except psycopg2.Error as error:
            # Only the kind of error is given, since its text can quote a row.
            raise InputError(f"PostgreSQL refused a row of {table}: {type(error).__name__}.") from None
        if last_id:
            key = next(field.column for field in fields if field.primary_key)
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, key, last_id])


def _for_postgresql(field: models.Field, value: Any) -> str:
    """PostgreSQL reads SQLite's booleans, UUIDs and JSON as they are, and its times as UTC."""
    if value is None:
        return "\\N"
    if isinstance(value, bytes):
        return f"\\\\x{value.hex()}"
    if isinstance(field, models.DurationField):
        return f"{value} microseconds"
    return str(value).translate(COPY_ESCAPES)


def _target(table: str, fields: Iterable[models.Field]) -> str:
    quote = connection.ops.quote_name
    return f"{quote(table)} ({', '.join(quote(str(field.column)) for field in fields)})"
