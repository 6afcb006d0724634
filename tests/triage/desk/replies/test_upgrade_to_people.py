"""The first release kept a sender for each address. Its tables are filled here as it filled them."""

import json
from datetime import timedelta

import numpy as np
from django.utils import timezone

from ingest.crypto import encrypt, keyed_hash
from ingest.intake import Incoming, store
from ingest.models import Gateway, Message, Outgoing, Sender
from ingest.outbox import LIFETIME, queue_text
from ingest.pull_plan import Plan
from ingest.senders import addresses_of, find_sender, sender_with_hashes, senders_with_addresses
from tests.support.released_schema import old, upgrade  # noqa: F401
from triage.accounts.models import User
from triage.analysis.lab.models import TableRow
from triage.categories.access.visibility import visible_messages
from triage.categories.models import Rereading
from triage.desk.replies.models import Acknowledgement
from triage.detection.alerts.models import Contact
from triage.outreach.announcements.models import Dispatch, Membership
from triage.outreach.polls.models import Recipient

NUMBER, WHATSAPP = "+256772123456", "whatsapp:+256772123456"


def test_the_upgrade_makes_one_person_of_their_addresses_and_loses_nothing(old, work, api):  # noqa: F811
    now = timezone.now()
    options = encrypt(json.dumps({"send_url": "http://127.0.0.1/unused"}))
    until = now + timedelta(hours=1)
    state = {"old_secret_encrypted": "old", "old_secret_until": until, "pull_state": {"watermark": str(now)}}
    gateway = old(
        "ingest.Gateway", name="line", kind="json", country="UG", options_encrypted=options, **state
    )

    def sender(form, code, is_erased=False, **rules):
        number = "" if is_erased else encrypt(form)
        row = old(
            "ingest.Sender", number_encrypted=number, number_hash=keyed_hash(form), pseudonym=code, **rules
        )
        row.form = form
        return row

    def message(by, text):
        fingerprint = keyed_hash(str(gateway.pk), "id", by.form, text)
        row = old(
            "ingest.Message", gateway=gateway, sender=by, text=text, fingerprint=fingerprint, stage="done"
        )
        old("categories.Entry", message=row, revision=1)
        return row

    chat = sender(WHATSAPP, "BBB2", contact_rule="call")
    phone = sender(NUMBER, "AAA1")
    relayed = sender("whatsapp:256772123456", "CCC3", blocked=True)
    mexican = sender("5215512340002", "DDD4", can_reply=False)
    chat_only = sender("whatsapp:+256772000111", "EEE5")
    telegram = sender("telegram:772123456", "FFF6")
    sender("+256772000222", "AAA7")
    sender("whatsapp:+256772000222", "AAA8", is_erased=True, opted_out=True, opted_at=now)
    sender("whatsapp:+256772000333", "AAA9", is_erased=True, opted_out=True)

    old("categories.Ledger", pk=1, revision=1, entries=7)
    earlier, report, follow_up = (
        message(chat, "no water"),
        message(phone, "he hit me"),
        message(chat, "again"),
    )
    others = [message(mexican, "sin agua"), message(chat_only, "no food"), message(telegram, "no tents")]
    quoting = message(telegram, "call 0772/999/888")
    abuse = old("categories.Category", name="Abuse", slug="abuse", slot=0, restricted=True)
    old("categories.Restriction", message=report, category=abuse, cause="person")
    analyst, barred = (old("accounts.User", username=name, role="analyst") for name in ("analyst", "barred"))
    old("inbox.Assignment", message=follow_up, user=analyst)
    old("categories.Bar", user=barred, message=earlier, sender=chat)
    waiting = old("ingest.Outgoing", gateway=gateway, sender=chat, text="News", expires_at=now)
    both, one = old("announcements.Group", name="Both"), old("announcements.Group", name="One")
    poll = old("polls.Poll", sent_here=True, author=analyst, opens_at=now, closes_at=now)
    for each in (phone, chat, relayed):
        old("announcements.Membership", group=both, sender=each)
        old("polls.Recipient", poll=poll, sender=each)
        old("replies.Acknowledgement", sender=each, at=now)
    old("announcements.Membership", group=one, sender=relayed)
    news = {"group": both, "author": analyst, "score": 0, "by_sms": True, "created_at": now - LIFETIME}
    old("announcements.Announcement", key="went", recipients=3, refused=1, **news)
    old("announcements.Announcement", key="going", recipients=1, queuing=True, **news | {"author": barred})
    Outgoing.objects.filter(pk=waiting.pk).update(purpose="bulk", author_id=analyst.pk)
    old("alerts.Contact", user=analyst, phone=chat)
    table = old("lab.Table", user=analyst, name="labels.csv")
    old("lab.TableRow", table=table, number=1, text="ring 3712-34-56", cells=["0772/999/888"])

    upgrade()

    upgraded = Gateway.objects.get()
    assert upgraded.lasting_secrets == [("old", until.timestamp())]
    assert Plan.load(upgraded.pull_state, 0, now.timestamp()).watermark == now.timestamp()
    person = find_sender(WHATSAPP)
    assert (person.pseudonym, person.contact_rule, person.blocked) == ("AAA1", "call", True)
    assert set(addresses_of(person)) == {NUMBER, WHATSAPP, "whatsapp:256772123456"}
    assert senders_with_addresses().count() == 5
    assert {each.pk for each in person.messages.all()} == {earlier.pk, report.pk, follow_up.pk}
    assert sorted(Membership.objects.values_list("group", "sender")) == [
        (both.pk, person.pk),
        (one.pk, person.pk),
    ]
    assert Recipient.objects.get().sender == Acknowledgement.objects.get().sender == person
    dispatches = Dispatch.objects.order_by("pk")
    assert list(dispatches.values_list("mailing__subject", "sender", "state", "outgoing")) == [
        ("announcement 1", person.pk, "unknown", waiting.pk),
        ("announcement 1", None, "unknown", None),
        ("announcement 1", None, "skipped", None),
        ("announcement 2", person.pk, "queued", None),
        ("poll 1", person.pk, "unknown", None),
    ]
    assert Contact.objects.get().phone == person
    assert Outgoing.objects.get(pk=waiting.pk).destination == WHATSAPP
    replies = [
        queue_text(each.sender, "Soon", in_reply_to=each).destination
        for each in Message.objects.filter(pk__in=[each.pk for each in others]).order_by("pk")
    ]
    assert replies == ["+525512340002", chat_only.form, telegram.form]
    assert find_sender("+256772000111").pseudonym == "EEE5"
    assert sender_with_hashes([chat_only.number_hash]).pk == chat_only.pk
    assert Sender.objects.get(pseudonym="AAA7").opted_out

    assert np.frombuffer(Rereading.objects.get().message_ids, "<i8").tolist() == [quoting.pk]
    assert TableRow.objects.values_list("text", "cells").get() == ("ring ••••-••-••", ["••••/•••/•••"])

    work("replies")
    analyst, barred = User.objects.order_by("pk")
    assert [each.pk for each in visible_messages(analyst).filter(sender=person)] == [earlier.pk]
    assert not analyst.cases.exists()
    assert not visible_messages(barred).filter(sender=person).exists()
    for code in ("AAA1", "BBB2", "ccc3"):
        found = api(analyst).get("/api/v1/messages/", {"q": code}).json()["results"]
        assert [each["id"] for each in found] == [earlier.pk]

    line = Message.objects.get(pk=report.pk).gateway
    retries = [Incoming("again", WHATSAPP, "id"), Incoming("sin agua", "+5215512340002", "id")]
    assert store(line, retries) == [(follow_up.pk, False), (others[0].pk, False)]
    store(line, [Incoming("hello", "0772000333")])
    assert find_sender("+256772000333").opted_out
