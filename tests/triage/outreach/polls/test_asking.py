from datetime import timedelta

import pytest
from django.utils import timezone

from ingest.intake import Incoming, store
from ingest.models import Message, Outgoing, Sender
from ingest.senders import sender_for
from triage.categories.matrix.ledger import touch
from triage.categories.models import State
from triage.governance.protection.signals import retention_due
from triage.outreach.polls import attaching
from triage.outreach.polls.models import Poll, Recipient, Reply

POLL = {"question": "Is the pump working?", "send": True}


def ids(replies):
    return {reply["id"] for reply in replies}


def test_a_poll_is_texted_once_to_each_member_who_may_be_texted(
    start, read, group, numbers, make_category, receive
):
    make_category("Violence", "beaten", restricted=True)
    receive("I was beaten", sender=numbers[0])
    Sender.objects.filter(pk=sender_for(numbers[1]).pk).update(opted_out=True)
    poll = start(group=group.pk, send=True, key="once")
    assert start(group=group.pk, send=True, key="once") == poll
    assert sorted(text.sender.number for text in Outgoing.objects.all()) == numbers[2:]
    assert set(Outgoing.objects.values_list("text", "purpose", "expires_at")) == {
        ("Do you have safe water where you live?\n1. Yes\n2. No", "bulk", Poll.objects.get().closes_at)
    }
    assert read(poll).items() >= {"asked": 3, "left_out": 1}.items()


def test_a_preview_and_a_recorded_poll_send_nothing(api, supervisor, start, group):
    fields = {**POLL, "group": group.pk, "choices": ["0\n1", "2"]}
    preview = api(supervisor).post("/api/v1/polls/preview/", fields).json()
    assert preview == {"text": "Is the pump working?\n0 / 1 / 2", "members": 4, "segments": 4}
    start(group=group.pk)
    assert (Poll.objects.count(), Outgoing.objects.count()) == (1, 0)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"group": None}, "Choose a group"),
        ({"question": "???"}, "no words"),
        ({"choices": ["Yes"]}, "2 to 12"),
        ({"choices": ["Bore hole", "borehole"]}, "its own"),
        ({"question": "ماء " * 240}, "too long"),
        ({"opens_at": "2026-01-01T00:00Z"}, "at once"),
        ({"send": False, "opens_at": "9999-12-31T00:00Z"}, "year"),
    ],
)
def test_a_faulty_poll_is_refused_with_the_reason(api, supervisor, group, fields, complaint):
    answer = api(supervisor).post("/api/v1/polls/", {**POLL, "group": group.pk, **fields})
    assert answer.status_code == 400
    assert complaint in answer.json()["detail"]


def test_only_supervisors_start_close_and_delete(api, make_user, start):
    poll, analyst = start(), api(make_user())
    answers = [analyst.post("/api/v1/polls/", POLL), analyst.post(f"{poll}close/"), analyst.delete(poll)]
    assert [answer.status_code for answer in answers] == [403] * 3


def test_closing_withdraws_unsent_texts_and_ends_the_window(
    api, supervisor, start, read, group, numbers, receive
):
    poll = start(group=group.pk, send=True)
    assert not api(supervisor).post(f"{poll}close/").json()["is_open"]
    receive("yes", sender=numbers[0])
    assert not Outgoing.objects.filter(state="queued").exists()
    assert read(f"{poll}replies/") == []


def test_only_those_asked_reply_and_only_in_the_window(start, read, group, numbers, receive):
    receive("no", sender=numbers[0])
    poll = start(group=group.pk, send=True, hours=1)
    expected = receive("yes", sender=numbers[0])
    receive("yes")
    receive("STOP", sender=numbers[1])
    receive("no", sender=numbers[2], received_at=timezone.now() + timedelta(hours=2))
    assert ids(read(f"{poll}replies/")) == set(expected)


def test_a_recorded_poll_takes_earlier_messages_and_late_imports(start, read, receive, monkeypatch):
    monkeypatch.setattr(attaching, "STEP", 2)
    monday = timezone.now() - timedelta(days=5)
    expected = receive("yes", "no", "no", received_at=monday)
    poll = start(opens_at=monday.isoformat())
    expected += receive("yes", "yes", "no", received_at=monday)
    assert ids(read(f"{poll}replies/")) == set(expected)


def test_an_imported_message_is_a_reply_only_by_a_date_of_its_own(start, read, work):
    def imported():
        _undated, dated = store(None, [Incoming("yes"), Incoming("no", sent_at=timezone.now())], "import")
        work()
        return dated.id

    before = imported()
    poll = start(opens_at=(timezone.now() - timedelta(hours=1)).isoformat())
    after = imported()
    assert ids(read(f"{poll}replies/")) == {before, after}


def test_a_reply_follows_the_latest_poll_and_goes_back_if_that_is_deleted(
    api, supervisor, start, read, receive
):
    first, early = start(), receive("yes")
    second, late = start("Is the school open?"), receive("no")
    assert [ids(read(f"{poll}replies/")) for poll in (first, second)] == [set(early), set(late)]
    api(supervisor).delete(second)
    assert ids(read(f"{first}replies/")) == {*early, *late}
    assert Message.objects.count() == 2


def test_an_erased_message_leaves_no_answer_behind(start, receive, work):
    start()
    sent = receive("yes")
    work("polls")
    touch(sent, state=State.ERASED)
    work("polls")
    assert not Reply.objects.exists()


def test_retention_forgets_who_was_asked_once_the_poll_is_old(start, group):
    start(group=group.pk, hours=1)
    retention_due.send(None, cutoff=timezone.now())
    assert Recipient.objects.count() == 4
    retention_due.send(None, cutoff=timezone.now() + timedelta(hours=2))
    assert not Recipient.objects.exists()
