"""Migrating and replacing the database, in ways that a failure or a kill cannot leave half done."""

import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from django.apps import apps
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.dispatch import Signal

from lexicons.errors import InputError
from triage.core.workspaces import workspace

logger = logging.getLogger(__name__)

# For the rows that a migration would have added to a new database.
tables_created = Signal()

IN_USE = "The database is in use. Stop the server and its workers, then try again."


def migrate() -> None:
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    if connection.vendor != "sqlite":
        _migrate_in_place()
        return
    # The copy is upgraded, and takes the database's place only when every migration has succeeded.
    with workspace() as folder, exclusive_sqlite() as database:
        with closing(sqlite3.connect(folder / "database")) as copy:
            database.backup(copy)
        try:
            with using_sqlite_file(folder / "database"):
                _migrate_in_place()
        except Exception as error:
            logger.exception("A migration failed")
            raise InputError(
                f"The upgrade failed ({type(error).__name__}). The database is as it was, "
                "so the release that you had before can still run."
            ) from None
        with closing(sqlite3.connect(folder / "database")) as copy:
            copy.backup(database)


def _migrate_in_place() -> None:
    if not holds_data():
        # Release 0.1.0, if killed during its first start, left tables that no migration had recorded.
        drop_tables(_our_tables())
    apply_migrations()


def apply_migrations(targets: list[tuple[str, str]] | None = None) -> None:
    executor = MigrationExecutor(connection)
    targets = executor.loader.graph.leaf_nodes() if targets is None else targets
    needed = {node for target in targets for node in executor.loader.graph.forwards_plan(target)}
    if needed == executor.loader.graph.nodes.keys() and not _our_tables():
        _create_tables(executor)
        return
    state = None
    for migration, _ in executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if (migration.app_label, migration.name) in needed:
            # Django may commit a migration before it records it. Here the two commit together.
            together = migration.atomic and connection.vendor == "postgresql"
            with transaction.atomic() if together else nullcontext():
                state = executor.migrate(targets, plan=[(migration, False)], state=state)


def _create_tables(executor: MigrationExecutor) -> None:
    """A new database skips the history, which takes ten seconds. A test holds the two results together."""
    with transaction.atomic() if connection.vendor == "postgresql" else nullcontext():
        with connection.schema_editor() as editor:
            for model in apps.get_models():
                editor.create_model(model)
        executor.migrate(executor.loader.graph.leaf_nodes(), fake=True)
        tables_created.send(None)


def holds_data() -> bool:
    with connection.cursor() as cursor:
        for table in set(_our_tables()) - {"django_migrations"}:
            cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
            if cursor.fetchall():
                return True
    return False


def _our_tables() -> list[str]:
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    return [table for table in connection.introspection.table_names() if table.startswith(prefixes)]


def drop_tables(tables: Iterable[str]) -> None:
    with connection.schema_editor() as editor:
        for table in tables:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


@contextmanager
def exclusive_sqlite() -> Iterator[sqlite3.Connection]:
    """A connection that is granted only if no other process has the database open, and keeps them out."""
    connection.close()
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=2)) as database:
        try:
            database.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise InputError(IN_USE) from None
            raise
        yield database


@contextmanager
def using_sqlite_file(path: Path) -> Iterator[None]:
    """Points the default connection at another file, as Django's test runner does."""
    connection.close()
    usual, connection.settings_dict["NAME"] = connection.settings_dict["NAME"], path
    try:
        yield
    finally:
        connection.close()
        connection.settings_dict["NAME"] = usual
