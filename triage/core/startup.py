import fcntl

import django
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from lexicons.errors import InputError

MIGRATION_LOCK = 1


def open_database() -> None:
    """Set Django up and bring the database up to date, however many commands start at once."""
    django.setup()
    from django.conf import settings

    try:
        with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if connection.vendor == "postgresql":
                connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            executor = MigrationExecutor(connection)
            targets = executor.loader.graph.leaf_nodes()
            if executor.migration_plan(targets):
                executor.migrate(targets)
            connection.close()
    except OperationalError as error:
        raise InputError(f"The database is not available: {str(error).splitlines()[0]}") from None
