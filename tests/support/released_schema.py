"""A database with the tables of the first release, to fill and then upgrade."""

import json
import zipfile
from pathlib import Path

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

RELEASE = Path(__file__).parents[1] / "triage" / "releases" / "0.1.0.zip"


def upgrade():
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


@pytest.fixture
def old(transactional_db):
    """`old("app.Model", **fields)` adds a row to a database that has the released tables."""
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.constraint_checks_disabled(), connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'DROP TABLE "{table}"{cascade}')
    with zipfile.ZipFile(RELEASE) as backup:
        latest = dict(sorted(json.loads(backup.read("manifest.json"))["migrations"]))
    apps = MigrationExecutor(connection).migrate(list(latest.items())).apps
    yield lambda model, **fields: apps.get_model(model).objects.create(**fields)
    upgrade()
    connection.close()
