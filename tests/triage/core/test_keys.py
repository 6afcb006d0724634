"""Nothing starts with a key that is not the database's."""

import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.harness import Deployment, find_program
from tests.support.installations import (
    RELEASE,
    migrated,
    on_both_databases,
    refusal,
    run_python,
    unpack_data_folder,
)

pytestmark = pytest.mark.standalone

WRONG = "is not the key that this database was encrypted with"
CELERY = ["-m", "celery", "-A", "triage.celery"]


@on_both_databases
def test_no_process_starts_with_a_wrong_key_and_no_new_key_is_made(tmp_path, scaled):
    key_file = tmp_path / "data/secret_key"
    with migrated(tmp_path, scaled) as deployment:
        deployment.run("add_category", "water")  # Nothing is encrypted yet.
        key = key_file.read_text()
        key_file.unlink()
        assert "secret_key is missing" in refusal(deployment, "serve", "--port", deployment.port)
        assert not key_file.exists()

        key_file.write_text("k" * 50)
        for command in (["add_category", "food"], ["backup", tmp_path / "new.zip"], ["dumpdata"]):
            assert WRONG in refusal(deployment, *command)
        workers = (
            [[*CELERY, "worker"], [*CELERY, "beat"]] if scaled else [["-m", "triage.core.worker", "fast"]]
        )
        for program in [["-c", "import triage.wsgi"], *workers]:
            done = run_python(deployment, *program)
            assert done.returncode == 1
            assert WRONG in done.stdout + done.stderr

        deployment.environment["TRIAGE_SECRET_KEY"] = key
        deployment.run("add_category", "food")


def test_commands_that_start_together_agree_on_one_key(unstarted):
    with ThreadPoolExecutor() as pool:
        list(pool.map(unstarted.add_gateway, ["one", "two", "three"]))
    script = "from ingest.models import Gateway; print(len({each.secret for each in Gateway.objects.all()}))"
    assert unstarted.script(script) == "3\n"


@on_both_databases
def test_an_upgrade_does_not_adopt_a_wrong_key(tmp_path, scaled):
    with Deployment(tmp_path, scaled) as deployment:
        unpack_data_folder(deployment)
        key = (tmp_path / "data/secret_key").read_text()
        if scaled:
            with zipfile.ZipFile(RELEASE / "postgresql.zip") as backup:
                key = backup.read("secret_key").decode()
                psql = [find_program("psql"), "--quiet", deployment.postgres.url]
                subprocess.run(psql, input=backup.read("database"), check=True, capture_output=True)
        (tmp_path / "data/secret_key").unlink()
        assert "is missing" in refusal(deployment, "add_category", "food")
        deployment.environment["TRIAGE_SECRET_KEY"] = "k" * 50
        # Release 0.1.0 may have run with the wrong key for a while, and stored a sender with it.
        stray = (
            "import django; django.setup(); from django.db import connection\n"
            "from ingest.crypto import encrypt\n"
            "connection.cursor().execute('UPDATE ingest_sender SET number_encrypted = %s "
            "WHERE id = (SELECT max(id) FROM ingest_sender)', [encrypt('+256772000999')])"
        )
        assert run_python(deployment, "-c", stray).returncode == 0
        assert WRONG in refusal(deployment, "add_category", "food")
        assert WRONG in refusal(deployment, "backup", tmp_path / "new.zip")
        deployment.environment["TRIAGE_SECRET_KEY"] = key
        deployment.run("add_category", "food")
