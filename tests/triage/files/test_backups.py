import io
import json
import stat
import subprocess
import sys
import zipfile

import pytest
from django.db import connection

from benchmarks.harness import ROOT, Deployment
from lexicons.errors import InputError
from triage.files.backups import restore_backup

WHILE_SERVING = """
import subprocess, sys
from ingest.gateways import add_gateway
from ingest.intake import Incoming, store
from ingest.outbox import queue_text
from ingest.senders import sender_for
from django.db import transaction

def command(*arguments):
    return subprocess.run([sys.executable, "manage.py", *arguments], capture_output=True, text=True)

gateway = add_gateway("line", options={"send_url": "https://gateway.invalid/"})
store(gateway, [Incoming("لا يوجد ماء", "+256772123456")])
queue_text(sender_for("+256772123456"), "A truck is coming")
with transaction.atomic():
    store(gateway, [Incoming("not yet committed")])
    assert command("backup", sys.argv[1]).returncode == 0
print(command("restore", sys.argv[1], "--replace").stderr)
"""
CONTENTS = """
from ingest.models import Message, Outgoing
messages = [(message.text, message.sender.number) for message in Message.objects.all()]
print(messages, Outgoing.objects.get().state)
"""


def run_script(deployment, script, *arguments):
    opening = "from triage.core.startup import open_database; open_database()"
    environment = deployment.environment | {"DJANGO_SETTINGS_MODULE": "triage.settings"}
    command = [sys.executable, "-c", opening + script, *arguments]
    return subprocess.run(
        command, env=environment, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


@pytest.mark.standalone
@pytest.mark.parametrize("scaled", [False, True], ids=["SQLite", "PostgreSQL"])
def test_a_backup_taken_during_a_write_restores_messages_and_their_key(tmp_path, scaled):
    archive = tmp_path / "backup.zip"
    with Deployment(tmp_path, scaled) as deployment:
        assert "in use" in run_script(deployment, WHILE_SERVING, archive)
        assert stat.S_IMODE(archive.stat().st_mode) == 0o600

        (tmp_path / "data/secret_key").unlink()
        assert "--replace" in deployment.run("restore", archive, check=False).stderr
        with archive.open("rb") as piped:
            deployment.run("restore", "-", "--replace", stdin=piped)
        assert run_script(deployment, CONTENTS) == "[('لا يوجد ماء', '+256772123456')] unknown\n"


def archive_of(**changes):
    manifest = {"made_at": "", "engine": connection.display_name, "migrations": [], **changes}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in {
            "manifest.json": json.dumps(manifest),
            "secret_key": "k",
            "database": "rows",
        }.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"text\n", "not a backup"),
        (archive_of().replace(b"rows", b"cows"), "damaged"),
        (archive_of(engine="Oracle"), "a backup of Oracle"),
        (archive_of(migrations=[["ingest", "9999_later"]]), "newer release"),
        (archive_of(), "not this backup's key"),
    ],
    ids=["other file", "damaged", "other engine", "newer release", "other key"],
)
def test_a_backup_that_does_not_fit_is_refused_before_the_database_is_touched(data, cause, monkeypatch):
    monkeypatch.setenv("TRIAGE_SECRET_KEY", "x" * 50)
    with pytest.raises(InputError, match=cause):
        restore_backup(io.BytesIO(data), replace=True)
