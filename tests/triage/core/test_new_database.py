from django.apps import apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from triage.core.schema_changes import apply_migrations, drop_tables

KINDS = ("columns", "primary_key", "unique", "foreign_key", "check", "index")


def facts_of(table):
    """Without the names of its indexes, which keep the old name of a table or column that was renamed."""
    with connection.cursor() as cursor:
        for each in connection.introspection.get_table_description(cursor, table):
            yield f"{table}.{each.name}: {each.type_code} {each.display_size} {each.null_ok} {each.default}"
        for each in connection.introspection.get_constraints(cursor, table).values():
            yield f"{table}: {[each[kind] for kind in KINDS]}"


def database_made_by(make):
    drop_tables(connection.introspection.table_names())
    make()
    # Django's own migration gives this table a wider id than its model has. We do not use it.
    tables = set(connection.introspection.table_names()) - {"auth_group_permissions"}
    facts = {fact for table in tables for fact in facts_of(table)}
    facts |= {f"{model}: {row}" for model in apps.get_models() for row in model._default_manager.values()}
    return facts | set(MigrationExecutor(connection).loader.applied_migrations)


def run_every_migration():
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


def test_a_new_database_is_what_the_migrations_would_have_made(transactional_db):
    assert database_made_by(apply_migrations) == database_made_by(run_every_migration)
