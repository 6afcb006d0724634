import signal
import sqlite3
from contextlib import closing

import pytest

from tests.support.harness import Deployment
from tests.support.installations import (
    KILL,
    refusal,
    run_changed,
    run_python,
    unpack_data_folder,
)


@pytest.mark.parametrize(
    ("start", "unwanted"),
    [
        ("import triage.wsgi", {"sklearn", "symspellpy", "wordfreq", "onnxruntime", "nltk", "celery"}),
        ("from triage import cli; cli.print_overview()", {"django", "numpy", "rich"}),
    ],
    ids=["web", "help"],
)
def test_start_up_loads_nothing_heavy(start, unwanted, deployment):
    loaded = run_python(deployment, "-c", f"{start}; import sys; print(*sys.modules)")
    assert loaded.returncode == 0, loaded.stderr
    assert not unwanted & set(loaded.stdout.splitlines()[-1].split())


def test_a_bad_setting_is_named(unstarted):
    unstarted.environment["TRIAGE_TIME_ZONE"] = "Kampala"
    done = unstarted.run("add_category", "water", check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "TRIAGE_TIME_ZONE" in done.stderr


def dump(deployment):
    with closing(sqlite3.connect(deployment.folder / "data/triage.sqlite3")) as database:
        return list(database.iterdump())


def killing_migration(app, name):
    """Kills the process when this migration has made its changes, and is about to be recorded."""
    return f"""
from django.db import connection
kill = {KILL}

def kill_at_record(execute, sql, params, *rest):
    if sql.startswith('INSERT INTO "django_migrations"') and tuple(params[:2]) == {(app, name)}:
        kill()
    return execute(sql, params, *rest)

watching = connection.execute_wrapper(kill_at_record)
watching.__enter__()
"""


@pytest.mark.parametrize(
    ("scaled", "by_old_release"), [(False, True), (True, False)], ids=["0.1.0, SQLite", "PostgreSQL"]
)
def test_a_killed_first_migration_is_recovered_from(tmp_path, scaled, by_old_release):
    change = killing_migration("ingest", "0001_initial")
    if by_old_release:
        change += "from django.core.management import call_command; call_command('migrate')"
    with Deployment(tmp_path, scaled) as deployment:
        assert run_changed(deployment, change, "add_category", "water").returncode == -signal.SIGKILL
        assert "ready" in deployment.run("add_category", "water").stdout
        assert not list(tmp_path.glob("data/backup-*"))


def test_an_upgrade_of_sqlite_happens_whole_or_not_at_all(unstarted, tmp_path):
    unpack_data_folder(unstarted)
    before, killing = dump(unstarted), killing_migration("team", "0002_more_access_notices")
    assert run_changed(unstarted, killing, "add_category", "food").returncode == -signal.SIGKILL
    failed = run_changed(unstarted, killing + "kill = lambda: 1 / 0", "add_category", "food")
    assert "The database is as it was" in failed.stderr
    with closing(sqlite3.connect(tmp_path / "data/triage.sqlite3")) as old_server:
        old_server.execute("SELECT * FROM ingest_message").fetchall()
        assert "in use" in refusal(unstarted, "add_category", "food")
    assert dump(unstarted) == before
    unstarted.run("add_category", "food")
    assert not list(tmp_path.glob("data/backup-*"))
