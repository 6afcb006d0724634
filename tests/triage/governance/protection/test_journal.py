import subprocess
import sys
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import TestCase
from django.utils import timezone

from ingest import journal
from ingest.consent import set_opted_out
from ingest.intake import Incoming, store
from ingest.models import Message, Sender
from ingest.senders import find_sender, sender_for
from triage.accounts.models import AuditEvent
from triage.analysis.lab.models import TableRow
from triage.categories.matrix.ledger import rebuild_matrices
from triage.governance.protection.erasure import erase_number
from triage.governance.protection.replaying import replay_journal

PHONE, OTHER = "+256772123456", "+256772999888"
WRITER = """
import django
django.setup()
from ingest import journal
for number in range(20):
    journal.append("test", [{"number": number, "padding": "x" * 20_000}])
"""

pytestmark = pytest.mark.django_db


@contextmanager
def lost_in_a_restore():
    """The database goes back to what it was before, and the journal does not."""
    with transaction.atomic():
        with TestCase.captureOnCommitCallbacks(execute=True):
            yield
        transaction.set_rollback(True)
    rebuild_matrices()


def texts():
    return list(Message.objects.exclude(text="").order_by("pk").values_list("text", flat=True))


def test_an_erased_person_is_erased_again(receive):
    receive("no water", sender=PHONE)
    receive("no food", sender=OTHER)
    with lost_in_a_restore():
        receive("after the backup", sender=PHONE, external_id="7")
        erase_number(None, PHONE)
    assert [replay_journal(), replay_journal()] == [1, 0]
    assert AuditEvent.objects.filter(action="sender erased").count() == 1
    receive("after the backup", sender=PHONE, external_id="7")  # The gateway sends it again.
    assert (texts(), Sender.objects.get().number) == (["no food"], OTHER)
    assert PHONE[4:] not in journal.path().read_text()


def test_a_message_without_a_sender_is_erased_again(receive, admin, api):
    (pk,) = receive("from nobody", sender="")
    with lost_in_a_restore():
        api(admin).delete(f"/api/v1/messages/{pk}/sender/")
    replay_journal()
    assert texts() == []


def test_someone_who_never_texted_leaves_restored_uploads(admin, api):
    def upload(path, text):
        file = SimpleUploadedFile("a.csv", text.encode())
        return api(admin).post(f"/api/v1/{path}/", {"file": file}, format="multipart").json()["id"]

    chat = upload("chats", f"id,speaker,text\n1,{PHONE},my shelter\n2,Nurse,where?\n")
    upload("lab/tables", f"text,mood,phone\nno tent,sad,{PHONE}\nfine,calm,{OTHER}\n")
    with lost_in_a_restore():
        erase_number(None, PHONE)
    replay_journal()
    lines = api(admin).get(f"/api/v1/chats/{chat}/lines/").json()["results"]
    assert [line["text"] for line in lines] == ["", "where?"]
    assert TableRow.objects.get().text == "fine"


def test_later_messages_stay_whatever_the_clock_says(receive):
    receive("before", sender=PHONE)
    erase_number(None, PHONE)
    receive("after", sender=PHONE, received_at=timezone.now() - timedelta(hours=3))
    replay_journal()
    assert texts() == ["after"]


def test_later_messages_stay_in_a_database_that_missed_the_erasure(receive):
    receive("before", sender=PHONE)
    with lost_in_a_restore():
        erase_number(None, PHONE)
    receive("after", sender=PHONE)
    replay_journal()
    assert (texts(), find_sender(PHONE).number) == (["after"], PHONE)


@pytest.mark.parametrize(
    ("before", "after", "opted_out"),
    [
        (["hello"], ["STOP"], True),
        ([], ["STOP"], True),
        (["STOP"], ["START"], False),
        ([], ["STOP", "START"], False),
        (["START"], ["STOP", "START", "STOP"], True),
    ],
)
def test_the_latest_stop_or_start_holds(receive, before, after, opted_out):
    for text in before:
        receive(text, sender=PHONE)
    with lost_in_a_restore():
        for text in after:
            receive(text, sender=PHONE)
    for _ in range(2):
        replay_journal()
        assert sender_for(PHONE).opted_out == opted_out


def test_a_stop_holds_though_the_person_was_erased(receive):
    receive("hello", sender=PHONE)
    with lost_in_a_restore():
        receive("STOP", sender=PHONE)
    with lost_in_a_restore():
        erase_number(None, PHONE)
    replay_journal()
    assert (texts(), find_sender(PHONE).number, find_sender(PHONE).opted_out) == ([], "", True)


def test_a_stop_outweighs_a_start_from_the_future(receive):
    set_opted_out(sender_for(PHONE).pk, False, timezone.now() + timedelta(days=400))
    receive("STOP", sender=PHONE)
    assert find_sender(PHONE).opted_out


def test_rules_blocks_and_redactions_are_applied_again(receive, admin, api, listed, work):
    (pk,) = receive("Amina of Kotido has no water", sender=PHONE)
    url = f"/api/v1/messages/{pk}/"
    api(admin).post(url + "notes/", {"text": "I rang Amina"})
    with lost_in_a_restore():
        api(admin).put(url + "sender/contact-rule/", {"contact_rule": "never"})
        api(admin).post(url + "sender/block/")
        for passage in ("amina", "Kotido"):
            api(admin).post(url + "redactions/", {"passage": passage})
    for _ in range(2):
        replay_journal()
    work()
    message = Message.objects.get()
    assert (message.sender.contact_rule, message.sender.blocked) == ("never", True)
    assert (message.text, message.events.get().text) == ("███ of ███ has no water", "I rang ███")
    assert listed(admin, q="amina") == []


def test_opt_outs_from_before_the_journal_reach_it_once(work):
    with lost_in_a_restore():
        Sender.objects.filter(pk=sender_for(PHONE).pk).update(opted_out=True)
        work("protection")
        work("protection")
    assert len(journal.read("rules")) == 1
    replay_journal()
    assert sender_for(PHONE).opted_out


def test_a_journal_of_another_key_changes_nothing(receive, settings):
    receive("no water", sender=PHONE)
    key, settings.SECRET_KEY = settings.SECRET_KEY, "another key"
    with lost_in_a_restore():
        store(None, [Incoming("STOP", PHONE)])
        erase_number(None, PHONE)
    settings.SECRET_KEY = key
    assert replay_journal() == 0
    assert (Message.objects.get().text, Sender.objects.get().opted_out) == ("no water", False)


def test_a_line_that_was_cut_short_spoils_no_other():
    journal.append("test", [{"number": 1}, {"number": 2}])
    journal.path().write_bytes(journal.path().read_bytes()[:-5] + b"\xff\0")
    journal.append("test", [{"number": 3}])
    assert [line["number"] for line in journal.read("test")] == [1, 3]


def test_several_processes_write_at_once(monkeypatch, settings):
    monkeypatch.setenv("TRIAGE_SECRET_KEY", settings.SECRET_KEY)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "triage.settings")
    writers = [subprocess.Popen([sys.executable, "-c", WRITER]) for _ in range(2)]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(journal.read("test")) == 40
