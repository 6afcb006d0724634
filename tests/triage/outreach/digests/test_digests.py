from datetime import UTC, date, datetime, timedelta
from importlib import import_module
from itertools import product
from smtplib import SMTPDataError

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.mail.backends.locmem import EmailBackend
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.models import Outgoing, Sender
from ingest.segments import count_segments
from tests.support.gazetteers import load_districts
from triage.analysis.insights.census import Scope
from triage.categories.models import Category
from triage.detection.places.atlas import Site
from triage.outreach.announcements.groups import subscribers_of
from triage.outreach.announcements.models import Announcement
from triage.outreach.digests import sending
from triage.outreach.digests.models import Delivery, Digest
from triage.outreach.digests.schedule import next_due_time
from triage.outreach.digests.sending import send_due
from triage.outreach.digests.wording import Contents, sms_text

DAY = timedelta(days=1)
PHONE, EMAIL = "+256772555000", "officer@example.org"


@pytest.fixture
def subscribe(settings, api, make_user, make_category, receive, line):
    """Adds a digest of Léogâne, and some messages on the day before it is due."""
    settings.EMAIL_ENABLED, settings.TIME_ZONE = True, "Africa/Kampala"
    load_districts()
    make_category("Water", "water")
    make_category("Abuse", "beaten", restricted=True)

    def add(address):
        answer = api(make_user("supervisor")).post("/api/v1/digests/", {"address": address, "place": "W1"})
        digest = Digest.objects.get(pk=answer.json()["id"])
        texts = "water in Leogan", "hello from Leogan", "water in Jacmel", "beaten, no water, Leogan"
        receive(*texts, received_at=digest.due_at - DAY)
        return digest

    return add


def test_an_sms_digest_goes_once_at_its_hour_without_restricted_messages(subscribe):
    digest = subscribe(PHONE)
    assert digest.due_at.hour == 5  # 08:00 in Kampala
    assert [send_due(digest.due_at + timedelta(seconds=late)) for late in (-1, 0, 1)] == [0, 1, 0]
    heading, *rest = Outgoing.objects.get().text.splitlines()
    assert heading.startswith("Léogane, ") and heading.endswith(": 2 messages.")
    assert rest == ["Keyword matches: Water 1.", "STOP to end"]


def test_a_worker_that_read_the_digest_before_another_sent_it_sends_nothing(subscribe, monkeypatch):
    digest = subscribe(PHONE)

    class SlowWriter(sending.DigestWriter):
        def write(self, *arguments):
            monkeypatch.undo()
            send_due(digest.due_at)
            return super().write(*arguments)

    monkeypatch.setattr(sending, "DigestWriter", SlowWriter)
    send_due(digest.due_at)
    assert Outgoing.objects.count() == Delivery.objects.count() == 1


def test_missed_days_make_one_digest_with_the_announcements_that_waited(subscribe, receive, make_user):
    digest = subscribe(PHONE)
    send_due(digest.due_at)
    for day in range(3):
        receive("water in Leogan", received_at=digest.due_at + day * DAY)
    subscribers_of(digest.place).announcements.create(
        author=make_user(), text="Meeting on Friday", score=0, by_sms=False, created_at=digest.due_at + DAY
    )
    for day in 3, 3, 4:
        send_due(digest.due_at + day * DAY)
    _first, second = Outgoing.objects.order_by("pk")
    assert "Water 3.\nMeeting on Friday" in second.text
    assert digest.deliveries.first().reason == "There was nothing to report."


def test_an_announcement_that_does_not_fit_waits_for_the_next_digest(subscribe, make_user):
    digest, group = subscribe(PHONE), subscribers_of(Digest.objects.get().place)
    for word in "first ", "second ":
        group.announcements.create(author=make_user(), key=word, text=word * 25, score=0, by_sms=False)
    for day in range(3):
        send_due(digest.due_at + day * DAY)
    texts = Outgoing.objects.order_by("pk").values_list("text", flat=True)
    assert [(text.count("first"), text.count("second")) for text in texts] == [(25, 0), (0, 25)]


def test_an_officer_who_wrote_stop_gets_nothing(subscribe, pages, make_user):
    digest = subscribe(PHONE)
    Sender.objects.filter(pk=digest.sender_id).update(opted_out=True)
    send_due(digest.due_at)
    assert not Outgoing.objects.exists() and digest.deliveries.get().state == "skipped"
    assert "The officer has opted out." in pages(make_user("supervisor")).get(f"/digests/{digest.pk}/").text


def test_only_cleared_staff_learn_that_a_digest_was_held_back(
    subscribe, receive, api, pages, make_user, wait
):
    with_case, without = subscribe(PHONE), subscribe("+256772555001")
    receive("I was beaten", sender=PHONE)
    assert send_due(with_case.due_at) == 2 and Outgoing.objects.get().sender == without.sender
    wait(days=3)

    def deliveries(user):
        return [each["deliveries"] for each in api(user).get("/api/v1/digests/").json()["results"]]

    uncleared = make_user("supervisor")
    assert deliveries(uncleared) == [[], []]
    first, second = (
        api(uncleared).get(f"/api/v1/digests/{each.pk}/preview/") for each in (with_case, without)
    )
    assert first.json()["subject"] == second.json()["subject"]
    for path in ("/digests/", f"/digests/{with_case.pk}/", f"/digests/{without.pk}/"):
        assert not any(word in pages(uncleared).get(path).text for word in ("contacted", "Failed", "Queued"))
    cleared = make_user("supervisor", Category.objects.filter(restricted=True))
    assert [latest["state"] for (latest,) in deliveries(cleared)] == ["failed", "queued"]


def test_any_supervisor_learns_that_no_gateway_can_send_a_digest(subscribe, receive, api, supervisor, line):
    digest = subscribe(PHONE)
    receive("I was beaten", sender=PHONE)
    line.delete()
    send_due(digest.due_at)
    ((delivery,),) = (
        each["deliveries"] for each in api(supervisor).get("/api/v1/digests/").json()["results"]
    )
    assert (delivery["state"], delivery["reason"]) == ("failed", "No gateway is set up to send.")
    assert Digest.objects.get().covered_until is None


def test_the_upgrade_hides_the_old_refusals_of_sms_digests(subscribe):
    for digest, state in product([subscribe(PHONE), subscribe(EMAIL)], ["failed", "skipped"]):
        digest.deliveries.create(state=state)
    import_module("triage.outreach.digests.migrations.0003_confidential_deliveries").mark_sms_deliveries(
        apps, None
    )
    hidden = Delivery.objects.get(is_confidential=True)
    assert (hidden.digest.channel, hidden.state) == ("sms", "failed")


def test_an_email_is_not_repeated_after_a_crash_in_sending(subscribe, mailoutbox, monkeypatch):
    digest, really_send = subscribe(EMAIL), EmailBackend.send_messages

    def send_and_die(*arguments):
        really_send(*arguments)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(EmailBackend, "send_messages", send_and_die)
        send_due(digest.due_at)
    send_due(digest.due_at + timedelta(hours=1))
    assert len(mailoutbox) == 1 and digest.deliveries.get().state == "unknown"


def test_an_email_waits_while_the_mail_server_is_down(subscribe, mailoutbox, monkeypatch):
    digest = subscribe(EMAIL)

    def refuse(backend):
        raise ConnectionRefusedError

    with monkeypatch.context() as patch:
        patch.setattr(EmailBackend, "open", refuse)
        assert [send_due(digest.due_at), send_due(digest.due_at)] == [1, 0]
    send_due(digest.due_at + timedelta(hours=1))
    assert ["- Water: 1" in mail.body for mail in mailoutbox] == [True]


def test_what_a_refused_email_held_goes_with_the_next(subscribe, make_user, mailoutbox, monkeypatch):
    digest = subscribe(EMAIL)
    group = subscribers_of(digest.place)
    group.announcements.create(author=make_user(), text="Meeting on Friday", score=0, by_sms=False)

    def refuse(*arguments):
        raise SMTPDataError(451, "Try again later")

    with monkeypatch.context() as patch:
        patch.setattr(EmailBackend, "send_messages", refuse)
        send_due(digest.due_at)
    send_due(digest.due_at + DAY)
    assert ["Meeting on Friday" in mail.body for mail in mailoutbox] == [True]


def test_the_link_in_an_email_opts_out_but_only_when_confirmed(subscribe, mailoutbox, receive):
    digest = subscribe(EMAIL)
    send_due(digest.due_at)
    link, officer = mailoutbox[0].body.split()[-1], Client(enforce_csrf_checks=True)
    assert officer.get(link).status_code == 200 and not Digest.objects.get().opted_out
    officer.post(link)
    receive("water in Leogan", received_at=digest.due_at)
    send_due(digest.due_at + DAY)
    assert len(mailoutbox) == 1


def test_a_preview_sends_nothing_and_shows_no_number(subscribe, api, pages, make_user):
    digest, boss = subscribe(PHONE), make_user("supervisor")
    assert api(boss).get(f"/api/v1/digests/{digest.pk}/preview/").json()["segments"] == 1
    for path in "/digests/", f"/digests/{digest.pk}/", "/api/v1/digests/":
        assert "Léogâne" in (text := pages(boss).get(path).text) and PHONE[4:] not in text
    assert not Outgoing.objects.exists()


def test_a_paused_digest_waits(subscribe, api, make_user):
    digest = subscribe(PHONE)
    api(make_user("supervisor")).patch(f"/api/v1/digests/{digest.pk}/", {"paused": True})
    assert send_due(digest.due_at) == 0


def test_officers_come_from_a_file_all_or_none(subscribe, api, make_user):
    def upload(rows):
        file = SimpleUploadedFile("officers.csv", f"District,Phone,E-mail\n{rows}".encode())
        return (
            api(make_user("admin")).post("/api/v1/digest-imports/", {"file": file}, format="multipart").json()
        )

    good = f"Jacmel,{PHONE},{EMAIL}\nW1,{PHONE},\n"
    assert "row 4: No place is called “Mars”" in upload(f"{good}Mars,{PHONE},\n")["detail"]
    assert not Digest.objects.exists()
    assert upload(good) == upload(good) == {"count": 3} == {"count": Digest.objects.count()}


def test_summer_time_does_not_move_the_hour(db, settings):
    settings.TIME_ZONE = "Europe/Kyiv"
    first = next_due_time(Digest(hour=8, weekday=0), datetime(2026, 3, 20, tzinfo=UTC))
    second = next_due_time(Digest(hour=8, weekday=0), first)
    assert [first, second] == [datetime(2026, 3, 23, 6, tzinfo=UTC), datetime(2026, 3, 30, 5, tzinfo=UTC)]


@settings(max_examples=40)
@given(st.text(max_size=100), st.lists(st.text(max_size=80), max_size=30), st.lists(st.text(), max_size=3))
def test_an_sms_digest_never_takes_over_two_segments(place, categories, announcements):
    scope = Scope(date(2026, 9, 1), date(2026, 9, 30), Site(1, place, "A", 1, None, False))
    contents = Contents(
        scope,
        10**6,
        [(name, 99_999) for name in categories],
        [],
        [Announcement(text=text * 9) for text in announcements],
    )
    assert count_segments(sms_text(contents)[0]) <= 2


def test_a_long_file_of_officers_holds_the_write_lock_for_a_few_queries(
    subscribe, api, make_user, django_assert_max_num_queries
):
    rows = "".join(f"Jacmel,+256772555{at:03}\n" for at in range(40))
    admin, file = api(make_user("admin")), SimpleUploadedFile("a.csv", f"place,phone\n{rows}".encode())
    with django_assert_max_num_queries(25):
        assert admin.post("/api/v1/digest-imports/", {"file": file}, format="multipart").json() == {
            "count": 40
        }
