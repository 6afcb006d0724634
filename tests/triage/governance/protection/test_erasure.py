from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from ingest import journal
from ingest.adapters.base import Part
from ingest.fragments import store_part
from ingest.intake import Incoming, store
from ingest.models import Fragment, Message, Outgoing, Sender
from ingest.outbox import why_not
from ingest.senders import find_sender, sender_for
from lexicons.errors import InputError
from triage.accounts.models import AuditEvent, Team
from triage.categories.matrix.cache import current_matrix
from triage.categories.models import ModelVersion, Usage, Word
from triage.governance.protection import erasure, purging
from triage.governance.protection.models import Purge
from triage.governance.protection.signals import retention_due
from triage.outreach.announcements.models import Group
from triage.outreach.digests.models import Digest
from triage.outreach.polls.models import Reply

PHONE = "+256772123456"
MARKER = "zqxmarker"


def days_ago(days):
    return timezone.now() - timedelta(days=days)


@pytest.fixture
def admin(make_user, api):
    return api(make_user("admin", may_see_numbers=True))


@pytest.fixture
def worked(traces, line, admin, make_category, receive, work):
    """A message with the marker in all that hangs on it, among enough others to fill many pages."""
    make_category("water", "water")
    admin.post("/api/v1/polls/", {"question": "Is there water?", "send": False})
    receive(*(f"water truck number {number} is late" for number in range(120)))
    (pk,) = receive(f"no water, says {MARKER} the teacher", sender=PHONE, place=f"house of {MARKER}")
    agency = Team.objects.create(name="Relief", is_partner=True)
    url = f"/api/v1/messages/{pk}/"
    answers = [
        admin.post("/api/v1/decisions/", {"action": "yes", "messages": [pk], "category": "water"}),
        admin.post("/api/v1/decisions/", {"action": "urgent", "messages": [pk]}),
        admin.put(url + "translation/", {"text": f"pas d'eau, dit {MARKER}"}),
        admin.post(url + "notes/", {"text": f"I rang {MARKER}"}),
        admin.post(url + "replies/", {"text": f"Thank you, {MARKER}"}),
        admin.post(url + "sender/number/", {"reason": f"to ring {MARKER}"}),
        admin.post(
            url + "referrals/",
            {"category": "water", "partner": agency.pk, "shared": ["text"], "note": MARKER},
        ),
    ]
    assert all(answer.status_code < 300 for answer in answers)
    receive(*(f"water tank number {number} is dry" for number in range(120)))
    work("polls")
    Usage.objects.update(counts=Usage.load().counts | {MARKER: 2})
    assert len(traces(MARKER)) >= 8
    return pk


def in_matrix(word_id):
    matrix = current_matrix()
    return bool(np.isin(word_id, matrix.ids) or np.isin(word_id, matrix.bag_ids))


def test_an_erased_sender_leaves_no_trace(worked, traces, line, admin, work):
    sender, word_id = find_sender(PHONE), Word.objects.get(text=MARKER).pk
    group = Group.objects.create(name="Teachers")
    group.members.add(sender)
    store(line, [Incoming(f"not yet triaged {MARKER}", PHONE, external_id=MARKER)])
    store_part(line, Part(content=Incoming(f"half {MARKER}", PHONE), reference="7", position=1, total=2))
    versions = list(ModelVersion.objects.values_list("pk", flat=True))
    assert Reply.objects.filter(pk=worked).exists()
    assert in_matrix(word_id)

    assert admin.post("/api/v1/erasures/", {"number": "256772123456"}).json()["messages"] == 1
    assert all(trace.endswith(".sqlite3") for trace in traces(MARKER))  # Only VACUUM removes stray copies.
    assert not in_matrix(word_id)
    assert not (group.members.exists() or Reply.objects.filter(pk=worked).exists())
    assert Fragment.objects.get().content_encrypted == ""

    work("protection")
    assert traces(MARKER) == []
    assert traces(sender.number_hash) == [str(journal.path())]
    assert traces(sender.number_encrypted.lower()) == traces(PHONE[4:]) == []
    assert ModelVersion.objects.exclude(pk__in=versions).count() == ModelVersion.objects.count() == 1
    assert not Purge.objects.exists()
    assert admin.get("/api/v1/messages/count/", {"q": "water"}).json() == {"count": 240}
    assert admin.get(f"/api/v1/messages/{worked}/").status_code == 404


def test_a_redacted_passage_leaves_no_trace_and_the_rest_stays(worked, traces, admin, work):
    word_id = Word.objects.get(text=MARKER).pk
    admin.post(f"/api/v1/messages/{worked}/redactions/", {"passage": MARKER.upper()})
    assert all(trace.endswith(".sqlite3") for trace in traces(MARKER))
    assert not in_matrix(word_id)
    work("protection")
    assert traces(MARKER) == []
    (found,) = admin.get("/api/v1/messages/", {"q": "teacher eau"}).json()["results"]
    assert (found["text"], found["translation"]) == ("no water, says ███ the teacher", "pas d'eau, dit ███")
    assert AuditEvent.objects.filter(action="message redacted", message_id=worked).exists()


def test_the_worker_finishes_an_erasure_that_was_cut_short(receive, work):
    erasure.erase_messages(receive(MARKER))
    assert Word.objects.filter(text=MARKER).exists()
    work("protection")
    assert not Word.objects.filter(text=MARKER).exists()


def test_a_word_that_someone_writes_during_the_sweep_stays(receive, monkeypatch, make_user, listed):
    erasure.erase_messages(receive(MARKER))
    arrived = []

    def matrix_then_a_message():
        matrix = current_matrix()
        arrived.extend(receive(MARKER))
        return matrix

    monkeypatch.setattr(purging, "current_matrix", matrix_then_a_message)
    purging.purge_words()
    assert listed(make_user(), q=MARKER) == arrived


def test_a_stop_outlives_erasure_and_a_start_ends_it(transactional_db, receive, command):
    receive("hello", "STOP", sender=PHONE)
    before = find_sender(PHONE)
    assert "Messages: 2" in command("erase_sender", PHONE)
    assert (find_sender(PHONE).number, find_sender(PHONE).pseudonym == before.pseudonym) == ("", False)
    assert "STOP" in why_not(sender_for(PHONE))
    receive("START", sender=PHONE)
    assert why_not(find_sender(PHONE)) is None


def test_the_command_says_when_it_knows_no_such_number(db, command):
    with pytest.raises(InputError, match="Nobody here"):
        command("erase_sender", PHONE)


def test_a_repeat_does_not_bring_an_erased_message_back(receive, admin):
    (pk,) = receive(MARKER, sender=PHONE, external_id="7")
    admin.delete(f"/api/v1/messages/{pk}/sender/")
    receive(MARKER, sender=PHONE, external_id="7")
    assert (Message.objects.get().text, Sender.objects.count()) == ("", 0)


def test_erasing_a_restricted_case_tells_the_cleared_and_not_the_admin(abuse, receive, make_user, admin, api):
    cleared = make_user("supervisor", categories=[abuse])
    receive("she was raped", sender=PHONE)
    answers = [
        admin.post("/api/v1/erasures/", {"number": number}).json() for number in (PHONE, "+256772000000")
    ]
    assert answers[0] | {"read_as": ""} == answers[1] | {"read_as": ""}
    assert [event["action"] for event in admin.get("/api/v1/audit/").json()["results"]].count(
        "erasure requested"
    ) == 2
    assert "erased" not in admin.get("/api/v1/audit/").text
    assert "restricted message erased" in api(cleared).get("/api/v1/audit/").text
    assert Message.objects.get().text == ""
    assert "erased a sender" in cleared.access_notices.get().text


def test_nothing_expires_until_a_period_is_set(receive, work):
    receive("ancient", received_at=days_ago(5000))
    work("protection")
    assert Message.objects.get().text == "ancient"


def test_retention_spares_recent_messages_and_open_cases(abuse, make_category, receive, admin, work):
    make_category("water", "water")
    _, case, _ = receive("old", "no water", "she was raped", received_at=days_ago(40))
    receive("recent", received_at=days_ago(29))
    admin.post("/api/v1/decisions/", {"action": "yes", "messages": [case], "category": "water"})

    def kept_with(**periods):
        admin.put("/api/v1/retention/", {"message_days": 30, **periods})
        work("protection")
        texts = list(Message.objects.exclude(text="").order_by("pk").values_list("text", flat=True))
        assert Sender.objects.count() == len(texts)
        return texts

    preview = admin.post("/api/v1/retention/preview/", {"message_days": 30, "keeps_open_cases": False})
    assert preview.json() == {"messages": 2, "audit_events": 0}
    assert kept_with() == ["no water", "she was raped", "recent"]
    assert kept_with(keeps_open_cases=False, restricted_days=60) == ["she was raped", "recent"]
    assert kept_with(keeps_open_cases=False) == ["recent"]
    assert admin.put("/api/v1/retention/", {"message_days": 1}).status_code == 400


def test_retention_keeps_numbers_in_use_and_tells_other_apps(line, admin, work):
    member, officer, idle = (sender_for(f"+25677200000{digit}") for digit in "123")
    Group.objects.create(name="Teachers").members.add(member)
    Digest.objects.create(sender=officer, due_at=timezone.now())
    Outgoing.objects.create(gateway=line, sender=idle, created_at=days_ago(40), expires_at=days_ago(39))
    AuditEvent.objects.create(action="ancient", at=days_ago(400))
    cutoffs = []

    def hear(cutoff, **_):
        cutoffs.append(cutoff)

    retention_due.connect(hear)
    admin.put("/api/v1/retention/", {"message_days": 30, "audit_days": 365})
    work("protection")
    retention_due.disconnect(hear)
    assert set(Sender.objects.all()) == {member, officer}
    assert [event.action for event in AuditEvent.objects.all()] == ["retention run", "retention changed"]
    assert days_ago(31) < cutoffs[0] < days_ago(30)
