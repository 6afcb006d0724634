import json
import signal
import stat
import subprocess
import sys
import zipfile

import pyrage
import pytest

from tests.support.harness import ROOT, Deployment, wait_until
from tests.support.installations import (
    KILL,
    RELEASE,
    migrated,
    on_both_databases,
    refusal,
    restored,
    run_changed,
    unpack_data_folder,
)

pytestmark = pytest.mark.standalone

PASSPHRASE = "seven herons cross the river"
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
COUNT = "from ingest.models import Message; print(Message.objects.count())"
ERASE_AND_STOP = """
from ingest.intake import Incoming, store
from ingest.models import Gateway
from triage.governance.protection.erasure import erase_number
erase_number(None, "+256772000106")
store(Gateway.objects.get(), [Incoming("STOP", "+256772000107")])
"""
ERASED_AND_STOPPED = """
from ingest.models import Message
is_back = Message.objects.filter(text__contains="under a wall").exists()
print(is_back, Message.objects.get(pk=8).sender.opted_out)
"""
AWKWARD_ROWS = r"""
import datetime, uuid
from django.apps import apps
from django.db import connection, models
from ingest.models import Message

Message.objects.create(id=5000, text="The next id must be above this one.", fingerprint="gone").delete()
AWKWARD = {
    models.BinaryField: bytes(range(256)),
    models.JSONField: {"b": [1, 0.1, 1e-9, None, True], "a": "é\\n\t\"💧\n"},
    models.FloatField: 0.1 + 0.2,
    models.TimeField: datetime.time(23, 59, 1, 5),
    models.DateTimeField: datetime.datetime(1999, 12, 31, 23, 0, 0, 120000, datetime.UTC),
}
for model in apps.get_models():
    for field in model._meta.local_concrete_fields:
        if type(field) in AWKWARD and not field.unique and model._meta.app_label != "mfa":
            first = model._base_manager.order_by("pk").values_list("pk", flat=True).first()
            model._base_manager.filter(pk=first).update(**{field.name: AWKWARD[type(field)]})
"""
EVERY_ROW = """
import json
from django.apps import apps
from django.db import transaction
from ingest.models import Message

def plain(value):
    return bytes(value).hex() if isinstance(value, bytes | memoryview) else str(value)

tables = {
    model._meta.db_table: sorted(
        json.dumps(row, default=plain, sort_keys=True) for row in model._base_manager.values()
    )
    for model in apps.get_models(include_auto_created=True)
}
with transaction.atomic():
    tables["next id"] = Message.objects.create(text="new", fingerprint="new").pk
    transaction.set_rollback(True)
print(json.dumps(tables))
"""


@pytest.fixture
def stocked(tmp_path):
    with restored(tmp_path) as installed:
        yield installed


@pytest.fixture
def backup(stocked, tmp_path):
    """Of this release, so that restoring it needs no slow upgrade."""
    stocked.run("backup", tmp_path / "stocked.zip")
    return tmp_path / "stocked.zip"


@on_both_databases
def test_a_backup_taken_during_a_write_restores_messages_and_their_key(tmp_path, scaled):
    archive = tmp_path / "backup.zip"
    with migrated(tmp_path, scaled) as deployment:
        assert "in use" in deployment.script(WHILE_SERVING, archive)
        assert stat.S_IMODE(archive.stat().st_mode) == 0o600

        (tmp_path / "data/secret_key").unlink()
        assert "--replace" in deployment.run("restore", archive, check=False).stderr
        with archive.open("rb") as piped:
            deployment.run("restore", "-", "--replace", stdin=piped)
        assert deployment.script(CONTENTS) == "[('لا يوجد ماء', '+256772123456')] unknown\n"


def test_every_row_survives_the_move_to_postgresql_and_back(stocked, tmp_path):
    stocked.script(AWKWARD_ROWS)
    before = json.loads(stocked.script(EVERY_ROW))
    stocked.run("backup", tmp_path / "there.zip")
    (tmp_path / "scaled").mkdir()
    with migrated(tmp_path / "scaled", scaled=True) as scaled:
        scaled.run("add_category", "replaced")
        scaled.run("restore", tmp_path / "there.zip", "--replace")
        scaled.run("backup", tmp_path / "back.zip")
        there = json.loads(scaled.script(EVERY_ROW))
    stocked.run("restore", tmp_path / "back.zip", "--replace")

    assert before["next id"] == 5001
    for after in (there, json.loads(stocked.script(EVERY_ROW))):
        assert set(before["accounts_auditevent"]) < set(after["accounts_auditevent"])
        changed = {table for table in before if before[table] != after[table]}
        assert changed == {"accounts_auditevent", "categories_ledger"}  # A restore writes to these.


def test_nothing_starts_after_a_killed_restore_until_it_is_run_again(backup, tmp_path):
    (folder := tmp_path / "new").mkdir()
    with Deployment(folder) as deployment:
        change = f"from triage.setup.backups import snapshots; snapshots.load_snapshot = {KILL}"
        killed = run_changed(deployment, change, "restore", backup)
        assert killed.returncode == -signal.SIGKILL
        for command in (["serve", "--port", deployment.port], ["backup", tmp_path / "new.zip"]):
            assert "restore did not finish" in refusal(deployment, *command)
        deployment.run("restore", backup)
        assert int(deployment.script(COUNT)) > 10
        assert not list(folder.glob("data/backup-*"))


def test_a_restore_keeps_later_erasures_and_stops_even_if_it_is_killed_before_them(stocked, backup, tmp_path):
    stocked.script(ERASE_AND_STOP)
    change = f"from triage.governance.protection import replaying; replaying.replay_journal = {KILL}"
    assert run_changed(stocked, change, "restore", backup, "--replace").returncode == -signal.SIGKILL
    assert "restore did not finish" in refusal(stocked, "add_category", "food")
    stocked.run("restore", backup)
    assert stocked.script(ERASED_AND_STOPPED) == "False True\n"
    assert not any(b"under a wall" in file.read_bytes() for file in tmp_path.glob("data/**/*.sqlite3*"))


def test_a_damaged_database_can_be_restored_over(stocked, backup, tmp_path):
    for file in tmp_path.glob("data/triage.sqlite3*"):
        file.write_bytes(b"noise" * 1000)
    assert "--replace" in refusal(stocked, "restore", backup)
    stocked.run("restore", backup, "--replace")
    assert int(stocked.script(COUNT)) > 10


def test_a_stopped_backup_is_swept_away_and_a_running_one_is_not(stocked, tmp_path):
    def start():
        """It stops half way, since nobody reads what it writes."""
        command = [sys.executable, ROOT / "manage.py", "backup", "-"]
        backup = subprocess.Popen(command, env=stocked.environment, stdout=subprocess.PIPE, pipesize=4096)
        wait_until(backup.stdout.peek)
        return backup

    def copies():
        return len(list(tmp_path.glob("data/backup-*/database")))

    with start() as running, start() as ended, start() as killed:
        ended.terminate()
        ended.communicate()
        assert copies() == 2
        # The erasure is in a process that had started before the kill, as a web server has.
        stocked.script(
            "import os, psutil, sys; from tests.support.harness import has_ended, wait_until\n"
            "from triage.governance.protection.erasure import erase_number\n"
            "backup = psutil.Process(int(sys.argv[1])); backup.kill()\n"
            "wait_until(lambda: has_ended(backup))\n"
            "erase_number(None, '+256772000106')",
            killed.pid,
        )
        assert copies() == 1
        (tmp_path / "whole.zip").write_bytes(running.stdout.read())
    assert (running.returncode, copies()) == (0, 0)
    assert zipfile.ZipFile(tmp_path / "whole.zip").testzip() is None


def test_a_sweep_finds_drafts_and_what_an_old_release_left_but_spares_the_operators_files(stocked, tmp_path):
    (tmp_path / "out").mkdir()
    run_changed(stocked, f"os.fsync = {KILL}", "backup", tmp_path / "out/new.zip")
    assert len(list((tmp_path / "out").iterdir())) == 1
    for folder, file in [("backup-k3_x9q1z", "database"), ("backup-20260314", "notes.txt")]:
        (tmp_path / "data" / folder).mkdir()
        (tmp_path / "data" / folder / file).touch()
    stocked.run("add_category", "food")
    assert not list((tmp_path / "out").iterdir())
    assert [folder.name for folder in tmp_path.glob("data/backup-*")] == ["backup-20260314"]


def test_an_encrypted_backup_needs_a_long_passphrase(deployment, tmp_path):
    assert "PASSPHRASE" in refusal(deployment, "backup", tmp_path / "backup.age")
    deployment.environment["TRIAGE_BACKUP_PASSPHRASE"] = "a guess"
    assert "at least 12" in refusal(deployment, "backup", tmp_path / "weak.age")


@pytest.mark.parametrize("is_large", [False, True], ids=["small", "large"])
def test_only_its_passphrase_opens_an_encrypted_backup(stocked, tmp_path, is_large):
    backup, passphrase_file = tmp_path / "backup.age", tmp_path / "passphrase"
    passphrase_file.write_text(f"{PASSPHRASE}\n")
    change = (
        "from triage.setup.backups import encryption; encryption.LARGEST_IN_MEMORY = 1000" if is_large else ""
    )
    done = run_changed(stocked, change, "backup", backup, "--passphrase-file", passphrase_file)
    assert done.returncode == 0, done.stderr
    assert b"secret_key" not in backup.read_bytes()
    if is_large:
        assert zipfile.ZipFile(backup).namelist() == ["key.age", "backup.zip.age"]
    else:
        assert pyrage.passphrase.decrypt(backup.read_bytes(), PASSPHRASE).startswith(b"PK")

    assert "is encrypted" in refusal(stocked, "restore", backup, "--replace")
    stocked.environment["TRIAGE_BACKUP_PASSPHRASE"] = "a guess"
    assert "passphrase is wrong" in refusal(stocked, "restore", backup, "--replace")
    stocked.environment["TRIAGE_BACKUP_PASSPHRASE"] = PASSPHRASE
    with backup.open("rb") as piped:
        stocked.run("restore", "-", "--replace", stdin=piped)
    assert int(stocked.script(COUNT)) > 10


def changed_backup(path, **changes):
    with zipfile.ZipFile(RELEASE / "sqlite.zip") as source, zipfile.ZipFile(path, "w") as archive:
        manifest = json.loads(source.read("manifest.json"))
        archive.writestr("manifest.json", json.dumps(manifest | changes))
        for name in ("secret_key", "database"):
            archive.writestr(name, changes.get(name) or source.read(name))
    return path


def test_a_backup_that_does_not_fit_is_refused_before_anything_changes(deployment, tmp_path):
    deployment.run("add_category", "water")
    stored = {file: file.read_bytes() for file in tmp_path.glob("data/*")}
    (tmp_path / "text").write_text("text\n")
    damaged = changed_backup(tmp_path / "damaged")
    damaged.write_bytes(damaged.read_bytes().replace(b"borehole", b"bore hol"))
    for file, cause in [
        (tmp_path / "text", "not a backup"),
        (damaged, "damaged"),
        (changed_backup(tmp_path / "rows", database="rows"), "damaged"),
        (changed_backup(tmp_path / "newer", migrations=[["ingest", "9999_later"]]), "newer release"),
        (changed_backup(tmp_path / "key", secret_key="k" * 50), "does not open its data"),
    ]:
        assert cause in refusal(deployment, "restore", file, "--replace")
    deployment.environment["TRIAGE_SECRET_KEY"] = "x" * 50
    assert "not this backup's key" in refusal(deployment, "restore", RELEASE / "sqlite.zip", "--replace")
    assert {file: file.read_bytes() for file in tmp_path.glob("data/*")} == stored


def test_a_row_that_postgresql_refuses_leaves_the_database_as_it_was(stocked, tmp_path):
    stocked.script("from ingest.models import Message; Message.objects.update(place='Kotido' * 1000)")
    stocked.run("backup", tmp_path / "long.zip")
    (tmp_path / "scaled").mkdir()
    with migrated(tmp_path / "scaled", scaled=True) as scaled:
        scaled.add_gateway("line")
        line = refusal(scaled, "restore", tmp_path / "long.zip", "--replace")
        assert "refused a row of ingest_message" in line
        assert "Kotido" not in line
        assert (
            scaled.script("from ingest.models import Gateway; print(len(Gateway.objects.get().secret) > 0)")
            == "True\n"
        )


def test_a_backup_that_packed_the_wrong_key_is_restored_with_the_right_one(unstarted, tmp_path):
    unpack_data_folder(unstarted)
    key = (tmp_path / "data/secret_key").read_text()
    unstarted.run("restore", changed_backup(tmp_path / "key", secret_key="k" * 50), "--replace")
    assert (tmp_path / "data/secret_key").read_text() == key
