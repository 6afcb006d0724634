import re
from datetime import UTC, date, datetime, timedelta
from importlib import import_module
from itertools import product

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.models import Gateway, Outgoing, Sender
from ingest.segments import count_segments
from triage.analysis.insights.census import Scope
from triage.categories.models import Category, Restriction
from triage.detection.places.atlas import Site
from triage.gazetteer.models import Place
from triage.outreach.announcements.groups import subscribers_of
from triage.outreach.announcements.models import Announcement, Group
from triage.outreach.digests import sending
from triage.outreach.digests.models import Delivery, Digest
from triage.outreach.digests.schedule import next_due_time
from triage.outreach.digests.sending import send_due
from triage.outreach.digests.wording import Contents, sms_text

DAY = timedelta(days=1)
PHONE, EMAIL = "+256772555000", "officer@example.org"


def deliver(now):
    send_due(now)
    Outgoing.objects.update(state="delivered")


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
    deliver(digest.due_at)
    for day in range(3):
        receive("water in Leogan", received_at=digest.due_at + day * DAY)
    subscribers_of(digest.place).announcements.create(
        author=make_user(), text="Meeting on Friday", score=0, by_sms=False, created_at=digest.due_at + DAY
    )
    for day in 3, 3, 4:
        deliver(digest.due_at + day * DAY)
    _first, second = Outgoing.objects.order_by("pk")
    assert "Water 3.\nMeeting on Friday" in second.text
    assert digest.deliveries.first().reason == "There was nothing to report."


def test_an_announcement_that_does_not_fit_waits_for_the_next_digest(subscribe, make_user):
    digest, group = subscribe(PHONE), subscribers_of(Digest.objects.get().place)
    for word in "first ", "second ":
        group.announcements.create(author=make_user(), key=word, text=word * 25, score=0, by_sms=False)
    for day in range(3):
        deliver(digest.due_at + day * DAY)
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
    assert first.json() == second.json()
    account = api(uncleared).post("/api/v1/digests/retry/").json()
    assert (account["hidden"], account["failed"], account["reasons"]) == (2, None, [])
    send_due(with_case.due_at)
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


def test_the_upgrade_hides_the_old_refusals_of_sms_digests(subscribe):
    for digest, state in product([subscribe(PHONE), subscribe(EMAIL)], ["failed", "skipped"]):
        digest.deliveries.create(state=state)
    import_module("triage.outreach.digests.migrations.0003_confidential_deliveries").mark_sms_deliveries(
        apps, None
    )
    hidden = Delivery.objects.get(is_confidential=True)
    assert (hidden.digest.channel, hidden.state) == ("sms", "failed")


@pytest.mark.parametrize("fate", ["failed", "expired", "queued", "held back", "no gateway"])
def test_the_news_of_an_sms_that_did_not_go_is_in_the_next(fate, subscribe, announce, receive, line):
    digest = subscribe(PHONE)
    announce("W1", "Meeting on Friday")
    if fate == "held back":
        receive("I was beaten", sender=PHONE)
    Gateway.objects.update(enabled=fate != "no gateway")
    for day in 0, 1:
        send_due(digest.due_at + day * DAY)
        if fate in Outgoing.State.values:
            Outgoing.objects.filter(state="queued").update(state=fate)
    Gateway.objects.update(enabled=True)
    Restriction.objects.update(closed=True)
    send_due(digest.due_at + 2 * DAY)
    text = Outgoing.objects.get(state="queued").text
    assert "Water 1.\nMeeting on Friday" in text
    Outgoing.objects.filter(state="queued").update(state="delivered")
    send_due(digest.due_at + 3 * DAY)
    assert digest.deliveries.first().reason == "There was nothing to report."


def test_failed_digests_are_tried_again_once(subscribe, api, make_user, time_machine):
    first, *_others = (subscribe(f"+25677255500{digit}") for digit in range(3))
    boss = api(make_user("supervisor", Category.objects.filter(restricted=True)))
    time_machine.move_to(first.due_at)
    send_due(timezone.now())
    Outgoing.objects.update(state="failed", reason="HTTP 400")
    account = boss.get("/api/v1/digests/account/").json()
    assert account["reasons"] == [{"state": "failed", "reason": "HTTP 400", "people": 3}]
    Sender.objects.filter(pk=first.sender_id).update(opted_out=True)
    for _click in range(2):
        boss.post("/api/v1/digests/retry/")
        account = boss.post("/api/v1/digests/retry/").json()
        send_due(timezone.now())
    assert (account["queued"], account["failed"], account["can_retry"]) == (2, 1, False)
    assert ["Water 3" in each.text for each in Outgoing.objects.filter(state="queued")] == [True, True]
    assert set(Digest.objects.values_list("due_at", flat=True)) == {first.due_at + DAY}


def test_a_digest_has_the_news_of_places_inside_and_around_its_own(subscribe, announce, api, supervisor):
    region = Place.objects.get(pcode="W1").parent.pcode
    assert "No digest would carry it" in announce("W1", "unread").json()["detail"]
    for number, place in enumerate(["", region, "W1", "Jacmel"]):
        api(supervisor).post("/api/v1/digests/", {"address": f"{number}{EMAIL}", "place": place})
    assert announce("W1", "local").json()["recipients"] == 3
    announce(region, "regional")
    notes = [
        re.findall("- (.*)", api(supervisor).get(f"/api/v1/digests/{pk}/preview/").json()["text"])
        for pk in Digest.objects.order_by("pk").values_list("pk", flat=True)
    ]
    assert notes == [
        ["Léogâne: local", "Ouest: regional"],
        ["Léogâne: local", "regional"],
        ["local", "Ouest: regional"],
        [],
    ]


def test_news_for_a_group_is_refused_unless_a_members_digest_can_go(subscribe, api, supervisor, line):
    boss, digest = api(supervisor), subscribe(PHONE)
    group = Group.objects.create(name="Officers")

    def is_taken():
        draft = {"group": group.pk, "text": "Minutes are filed"}
        can_post = boss.post("/api/v1/announcements/preview/", draft).json()["can_post"]
        assert boss.post("/api/v1/announcements/", draft).status_code == (200 if can_post else 400)
        return can_post

    assert not is_taken()
    group.members.add(digest.sender)
    assert is_taken()
    assert "Minutes are filed" in boss.get(f"/api/v1/digests/{digest.pk}/preview/").json()["text"]
    for model, field in (Digest, "paused"), (Sender, "opted_out"):
        model.objects.update(**{field: True})
        assert not is_taken()
        model.objects.update(**{field: False})


def test_unnamed_officers_are_told_apart(subscribe, pages, supervisor):
    subscribe(PHONE), subscribe("+256773555000")
    assert len(set(re.findall("•••000[^<]*", pages(supervisor).get("/digests/").text))) == 2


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
def test_an_sms_digest_fits_two_segments_with_the_first_announcement(place, categories, announcements):
    scope = Scope(date(2026, 9, 1), date(2026, 9, 30), Site(1, place, "A", 1, None, False))
    contents = Contents(
        scope,
        10**6,
        [(name, 99_999) for name in categories],
        [],
        [Announcement(text=f"news {text * 9}") for text in announcements],
    )
    text, _left_over = sms_text(contents)
    assert count_segments(text) <= 2 and text.count("news") >= bool(announcements)


def test_a_long_file_of_officers_holds_the_write_lock_for_a_few_queries(
    subscribe, api, make_user, django_assert_max_num_queries
):
    rows = "".join(f"Jacmel,+256772555{at:03}\n" for at in range(40))
    admin, file = api(make_user("admin")), SimpleUploadedFile("a.csv", f"place,phone\n{rows}".encode())
    with django_assert_max_num_queries(25):
        assert admin.post("/api/v1/digest-imports/", {"file": file}, format="multipart").json() == {
            "count": 40
        }
