from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from ingest.models import Message, Outgoing, Sender
from ingest.senders import senders_with_addresses
from triage.accounts.models import AuditEvent, Team
from triage.categories.access.restrictions import restrict
from triage.categories.models import Bar, Cause
from triage.desk.referrals.referring import settle
from triage.governance.protection import retention
from triage.governance.protection.erasure import erase_messages
from triage.governance.protection.models import Retention, RetentionRun

PHONE = "+256772123456"
RUN = "/api/v1/retention/run/"


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def kept():
    return list(Message.objects.exclude(text="").order_by("pk").values_list("text", flat=True))


def runs():
    return list(AuditEvent.objects.filter(action="retention run").values_list("detail", flat=True))


@pytest.fixture
def retain(admin, api, work):
    def set_and_run(**periods):
        assert api(admin).put("/api/v1/retention/", {"message_days": 30, **periods}).status_code == 200
        work("protection")

    return set_and_run


@pytest.fixture
def resolve(api):
    def post(user, pk, category):
        fields = {"messages": [pk], "category": category, "outcome": "resolved"}
        assert api(user).post("/api/v1/outcomes/", fields).status_code < 300

    return post


@pytest.mark.parametrize(("category", "text"), [("abuse", "she was raped"), ("water", "no water")])
def test_a_case_keeps_its_follow_ups_and_notes_until_it_is_resolved(
    abuse, water, line, make_user, receive, api, decide, retain, resolve, work, category, text
):
    worker = make_user(categories=[abuse], is_limited=False)
    receive("an earlier matter", sender=PHONE, received_at=days_ago(60))
    (case,) = receive(text, sender=PHONE, received_at=days_ago(50))
    (follow_up,) = receive("he came back", sender=PHONE, received_at=days_ago(40))
    decide(worker, "yes", case, category=category)
    api(worker).post(f"/api/v1/messages/{follow_up}/notes/", {"text": "rang her"})
    Outgoing.objects.create(
        gateway=line, sender=Sender.objects.get(), created_at=days_ago(45), expires_at=days_ago(44)
    )
    retain()
    assert kept() == [text, "he came back"]
    assert Message.objects.get(pk=follow_up).events.filter(text="rang her").exists()
    assert Outgoing.objects.exists()

    resolve(worker, case, category)
    work("protection")
    assert (kept(), Sender.objects.count()) == ([], 0)


def test_assigned_and_referred_messages_stay(water, admin, make_user, receive, api, decide, retain):
    assigned, referred, _ = receive("assigned", "no water", "nothing owed", received_at=days_ago(40))
    agency = Team.objects.create(name="Relief", is_partner=True)
    api(admin).post("/api/v1/assignments/", {"messages": [assigned], "assignee": f"user-{admin.pk}"})
    decide(admin, "yes", referred, category="water")
    fields = {"category": "water", "partner": agency.pk, "shared": ["text"]}
    api(admin).post(f"/api/v1/messages/{referred}/referrals/", fields)
    referral = agency.referrals.get()
    settle(make_user("partner", team=agency), referral, referral.Status.ACCEPTED)
    retain()
    assert kept() == ["assigned", "no water"]


@pytest.mark.parametrize("cause", sorted(set(Cause) - {Cause.SENDER}))
def test_an_unreviewed_hold_stays(abuse, receive, retain, cause):
    restrict(abuse, receive("held", received_at=days_ago(40)), cause)
    retain()
    assert kept() == ["held"]


def test_a_case_that_is_opened_during_a_run_stays(water, admin, receive, decide, retain, monkeypatch):
    (pk,) = receive("no water", received_at=days_ago(40))
    locked = retention.locked

    def accept_first(message_ids):
        decide(admin, "yes", pk, category="water")
        return locked(message_ids)

    monkeypatch.setattr(retention, "locked", accept_first)
    retain()
    assert kept() == ["no water"]


def test_a_run_is_logged_once_with_a_count_that_leaves_out_hidden_messages(
    abuse, admin, make_user, receive, api, retain, work, monkeypatch
):
    monkeypatch.setattr(retention, "MOST_IN_A_TURN", 2)
    receive("one", "two", "three", "she was raped", received_at=days_ago(40))
    retain(keeps_open_cases=False)
    work("protection")
    assert (kept(), runs()) == ([], ["3 messages"])
    assert "3 messages" in api(admin).get("/api/v1/audit/").text
    assert "restricted message" not in api(admin).get("/api/v1/audit/").text
    assert "restricted message erased" in api(make_user("supervisor", [abuse])).get("/api/v1/audit/").text


def test_daily_runs_ask_nobody(receive, retain, work, wait):
    receive("old", received_at=days_ago(28))
    retain()
    for _ in range(4):
        wait(days=1)
        work("protection")
    assert (kept(), runs().count("1 messages")) == ([], 1)


@pytest.mark.parametrize("periods", [{"audit_days": 365}, {"message_days": None, "audit_days": 365}])
def test_nothing_goes_while_the_clock_is_far_ahead(admin, receive, api, pages, retain, work, wait, periods):
    receive("recent")
    retain(**periods)
    events = AuditEvent.objects.filter(action="retention changed")
    wait(days=400)
    work("protection")
    retain(**periods)  # Saving the same periods again confirms nothing.
    assert (kept(), events.count()) == (["recent"], 2)
    assert "unusually large run" in pages(admin).get("/audit/").text
    shown = api(admin).get(RUN).json()["day"]

    wait(days=-400)
    assert api(admin).post(RUN, {"day": shown}).status_code == 409
    work("protection")
    assert (kept(), events.count()) == (["recent"], 2)
    assert "unusually large run" not in pages(admin).get("/audit/").text


def test_an_admin_confirms_the_run_that_they_were_shown(admin, receive, api, retain, work, wait):
    receive("recent")
    retain()
    wait(days=400)
    work("protection")
    waiting = api(admin).get(RUN).json()
    assert waiting["messages"] == 1
    assert api(admin).post(RUN, {"day": waiting["last_run_on"]}).status_code == 409
    assert [api(admin).post(RUN, {"day": waiting["day"]}).status_code for _ in range(2)] == [204, 409]
    work("protection")
    assert (kept(), runs()[0], api(admin).get(RUN).json()["day"]) == ([], "1 messages", None)


def test_many_old_messages_wait_unless_an_admin_has_just_shortened_the_period(receive, retain, work):
    retain()
    receive(*(f"dated by a dead clock {number}" for number in range(101)), received_at=days_ago(9000))
    work("protection")
    assert (len(kept()), RetentionRun.objects.get().waiting) == (101, True)
    retain(message_days=29)
    assert kept() == []


def test_an_admin_confirms_a_run_in_the_browser(browse, admin, receive, retain, work, wait):
    receive("recent")
    retain()
    wait(days=400)
    work("protection")
    tab = browse(admin, "/data-protection/")
    tab.on("dialog", lambda dialog: dialog.accept())
    with tab.expect_navigation():
        tab.get_by_role("button", name="The date is right").click()
    work("protection")
    assert kept() == []


def test_a_bar_stays_with_the_person_and_can_be_lifted(supervisor, make_user, receive, api, listed, retain):
    barred = make_user("supervisor")
    (old,) = receive("about your colleague", sender=PHONE, received_at=days_ago(40))
    bar = api(supervisor).post(f"/api/v1/messages/{old}/bars/", {"user": barred.pk}).json()
    retain()
    assert not senders_with_addresses().exists()
    (new,) = receive("hello again", sender=PHONE)
    assert listed(barred) == []
    assert api(supervisor).get(f"/api/v1/messages/{new}/bars/").json()["results"] == [bar]
    url = f"/api/v1/bars/{bar['id']}/"
    assert [api(user).delete(url).status_code for user in (barred, make_user(), supervisor)] == [
        404,
        404,
        204,
    ]
    assert listed(barred) == [new]


def test_a_bar_from_an_erased_restricted_message_is_for_cleared_staff(
    abuse, supervisor, make_user, receive, api, retain
):
    worker, barred = make_user(categories=[abuse]), make_user()
    (old,) = receive("she was raped", sender=PHONE, received_at=days_ago(40))
    bar = api(worker).post(f"/api/v1/messages/{old}/bars/", {"user": barred.pk}).json()
    retain(keeps_open_cases=False)
    (new,) = receive("hello again", sender=PHONE)
    bars, url = f"/api/v1/messages/{new}/bars/", f"/api/v1/bars/{bar['id']}/"
    assert api(supervisor).get(bars).json()["results"] == []
    assert api(supervisor).delete(url).status_code == 404
    assert api(worker).get(bars).json()["results"] == [bar]
    assert api(worker).delete(url).status_code == 204
    assert barred.username not in api(supervisor).get("/api/v1/audit/").text


def test_an_upgrade_dates_the_last_run_and_keeps_old_bars_secret(abuse, make_user, receive):
    migration = import_module("triage.governance.protection.migrations.0003_fill_pending_work")
    (pk,) = receive("hello", sender=PHONE)
    bar = Bar.objects.create(user=make_user(), message_id=pk, sender=Sender.objects.get())
    erase_messages([pk])
    Retention.objects.create(pk=1, message_days=30)
    AuditEvent.objects.all().delete()
    AuditEvent.objects.create(action="logged in", at=days_ago(400))
    for operation in migration.Migration.operations:
        operation.code(apps, None)
    assert Retention.load().last_run_on == days_ago(400).date()
    assert bar.former_holds.get().category == abuse
