"""Announcements and polls go out in one way, and have one account."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from ingest import outbox
from ingest.models import Gateway, Message, Outgoing, Sender
from ingest.senders import sender_for
from tests.support.fake_gateway import Answer
from triage.governance.protection.erasure import erase_number
from triage.governance.protection.signals import retention_due
from triage.outreach.announcements.models import Dispatch, Group, Mailing
from triage.outreach.polls.asking import people_reached
from triage.outreach.polls.models import Poll

NUMBERS = [f"+25677200000{digit}" for digit in range(7)]
DRAFTS = {"announcements": {"text": "[sms] Flood"}, "polls": {"question": "Is there water?", "send": True}}
STATES = ["queued", "sent", "delivered", "failed", "unknown"]


class Outreach:
    def __init__(self, kind, client, work):
        self.kind, self.client, self.work = kind, client, work

    def post(self, numbers):
        self.group = Group.objects.create(name=str(Group.objects.count()))
        self.group.members.add(*map(sender_for, numbers))
        return self.client.post(f"/api/v1/{self.kind}/", {"group": self.group.pk, **DRAFTS[self.kind]})

    def send(self, numbers):
        self.path = f"/api/v1/mailings/{self.post(numbers).json()['account']['mailing']}/"
        return self.settle()

    def settle(self):
        self.work("announcements", "polls", "gateways")
        return self.client.get(self.path).json()

    def retry(self):
        return self.client.post(f"{self.path}retry/")


@pytest.fixture(params=DRAFTS)
def outreach(request, api, supervisor, work, line):
    Gateway.objects.update(per_minute=10**6)
    return Outreach(request.param, api(supervisor), work)


def refuse_all(fake):
    fake.answer = lambda seen: Answer(400)


def counts(account):
    return {state: account[state] for state in [*STATES, "left_out"] if account[state]}


def test_the_account_follows_the_outbox(outreach, fake, pages, supervisor):
    Sender.objects.filter(pk=sender_for(NUMBERS[6]).pk).update(opted_out=True)
    refuse_all(fake)
    account = outreach.send(NUMBERS)
    assert account["reasons"] == [
        {"state": "failed", "reason": "HTTP 400", "people": 6},
        {"state": "left_out", "reason": "The sender has opted out with STOP.", "people": 1},
    ]
    page = pages(supervisor).get(f"/{outreach.kind}/").text
    assert "Failed: 6" in page and "Sent:" not in page and "Try the failed again" in page
    for text, state in zip(Outgoing.objects.all(), ["sent", "delivered", "expired", "unknown"], strict=False):
        Outgoing.objects.filter(pk=text.pk).update(state=state)
    assert counts(outreach.settle()) == {"sent": 1, "delivered": 1, "failed": 3, "unknown": 1, "left_out": 1}
    for poll in Poll.objects.all():
        assert (people_reached(supervisor, poll), poll.asked, poll.left_out) == (3, 6, 1)


def test_a_retry_reaches_only_those_who_failed_and_still_want_it_once(outreach, fake):
    refuse_all(fake)
    outreach.send(NUMBERS)
    fake.answer, fake.seen = lambda seen: Answer(), []
    stopped, erased, removed, unsure, cancelled, *wanted = NUMBERS
    Sender.objects.filter(pk=sender_for(stopped).pk).update(opted_out=True)
    erase_number(None, erased)
    outreach.group.members.remove(sender_for(removed))
    sender_for(unsure).outgoing.update(state="unknown")
    sender_for(cancelled).outgoing.update(state="queued")
    outbox.cancel(Outgoing.objects.all())
    for _colleague in range(2):
        assert outreach.retry().json() == outreach.retry().json()
        account = outreach.settle()
    assert sorted(seen.json["to"] for seen in fake.seen) == wanted
    assert counts(account) == {"sent": 2, "failed": 3, "unknown": 2} and not account["can_retry"]
    assert Outgoing.objects.count() == 6


def test_a_stop_just_after_a_retry_still_holds(outreach, fake):
    refuse_all(fake)
    outreach.send(NUMBERS[:1])
    outreach.retry()
    Sender.objects.update(opted_out=True)
    assert "STOP" in outreach.settle()["reasons"][0]["reason"] and len(fake.seen) == 1


def test_nothing_is_tried_again_once_it_is_over(outreach, fake, wait):
    refuse_all(fake)
    outreach.send(NUMBERS[:1])
    if outreach.kind == "polls":
        outreach.client.post(f"/api/v1/polls/{Poll.objects.get().pk}/close/")
    else:
        wait(days=7)
    from_outbox = outreach.client.post(f"/api/v1/outbox/{Outgoing.objects.get().pk}/resend/")
    assert [outreach.retry().status_code, from_outbox.status_code] == [409, 409]
    assert not outreach.settle()["can_retry"] and len(fake.seen) == 1


def test_a_late_retry_gives_the_text_time_to_leave(outreach, fake, wait):
    fake.answers.append(Answer(400))
    outreach.send(NUMBERS[:1])
    wait(hours=40)
    outreach.retry()
    assert counts(outreach.settle()) == {"sent": 1}
    assert Outgoing.objects.get().expires_at <= Mailing.objects.get().closes_at


def test_nothing_is_accepted_that_reaches_nobody(outreach, receive, make_category, make_user, api):
    abuse = make_category("Abuse", "beaten", restricted=True)
    receive("I was beaten", sender=NUMBERS[0])
    receive("hello", sender=NUMBERS[1])
    Message.objects.filter(text="hello").update(gateway=Gateway.objects.create(name="old", kind="json"))
    Sender.objects.filter(pk=sender_for(NUMBERS[2]).pk).update(opted_out=True)
    outreach.client = api(make_user("supervisor", [abuse]))
    reasons = ["no members", "must not be contacted", "old is not set up", "STOP"]
    for numbers, reason in zip([[], *([each] for each in NUMBERS)], reasons, strict=False):
        assert reason in outreach.post(numbers).json()["detail"]
    assert not Mailing.objects.exists() and not Poll.objects.exists()


@pytest.mark.parametrize("is_refusing", [False, True])
@pytest.mark.parametrize("others", [[], NUMBERS[2:]], ids=["alone", "among five"])
def test_nothing_tells_the_uncleared_who_has_a_case(
    outreach, others, is_refusing, fake, make_category, receive, pages, supervisor
):
    make_category("Abuse", "beaten", restricted=True)
    receive("I was beaten", sender=NUMBERS[0])
    if is_refusing:
        refuse_all(fake)

    def seen(number):
        answers = [outreach.send([number, *others]), outreach.retry().json()]
        answers += [outreach.client.get(f"/api/v1/{outreach.kind}/").json()["results"][0], outreach.settle()]
        page = pages(supervisor).get(outreach.path.removeprefix("/api/v1")).text
        unlike = r"'(id|mailing|group|audience|\w+_at)': [^,]+|mailings/\d+"
        return re.sub(unlike, "", f"{answers} {page}"), answers[0]

    (with_case, account), (without, _account) = map(seen, NUMBERS[:2])
    assert with_case == without
    assert NUMBERS[0] not in {each.json["to"] for each in fake.seen}
    assert [account[state] for state in STATES] == [None] * 5 and account["hidden"] == 1 + len(others)
    assert ("HTTP 400" in account["warning"]) == bool(is_refusing and others)


def test_retention_forgets_whom_it_went_to(outreach):
    outreach.send(NUMBERS[:2])
    retention_due.send(None, cutoff=timezone.now() + timedelta(seconds=1))
    kept = [None, None] if outreach.kind == "polls" else []
    assert list(Dispatch.objects.values_list("sender", flat=True)) == kept
