from datetime import timedelta

import pytest
from django.utils import timezone

from ingest.models import Message, Sender
from lexicons.keywords import Keyword
from triage.accounts.models import Team
from triage.categories.keywords import edit_keywords
from triage.categories.models import ModelVersion, Restriction, Verdict
from triage.desk.inbox.models import Case, Claim, Need
from triage.governance.team.staff import close_account, set_access


@pytest.fixture
def pk(water, receive):
    return receive("no water or food")[0]


@pytest.fixture
def analyst(make_user):
    return make_user()


def answers():
    return dict(Verdict.objects.values_list("category__slug", "answer"))


def test_a_verdict_leaves_the_queue_and_refits_the_category(pk, analyst, decide, listed, work):
    decide(analyst, "yes", pk, category="water")
    work()
    assert listed(analyst, category="water") == []
    assert listed(analyst, category="water", state="to_do") == [pk]
    assert ModelVersion.objects.latest("pk").yes_count == 1


def test_a_move_is_two_verdicts_and_undo_takes_both_back(pk, make_category, analyst, decide, api, listed):
    make_category("food")
    key = decide(analyst, "move", pk, category="water", target="food").json()["key"]
    assert answers() == {"water": "no", "food": "yes"}
    assert api(analyst).delete(f"/api/v1/decisions/{key}/").status_code == 204
    assert answers() == {}
    assert not Need.objects.exists()
    assert listed(analyst, category="water") == [pk]


def test_a_retried_decision_does_not_come_back_after_its_undo(pk, analyst, decide, api):
    decide(analyst, "yes", pk, category="water", key="k1")
    api(analyst).delete("/api/v1/decisions/k1/")
    assert decide(analyst, "yes", pk, category="water", key="k1").status_code == 200
    assert answers() == {}


def test_colleagues_never_overwrite_each_other_silently(pk, analyst, make_user, decide, api):
    first = decide(analyst, "yes", pk, category="water").json()["key"]
    colleague = make_user()
    refusal = decide(colleague, "no", pk, category="water")
    assert refusal.status_code == decide(colleague, "spam", pk).status_code == 409
    assert analyst.username in refusal.json()["detail"]

    second = decide(colleague, "no", pk, category="water", overwrite=True).json()["key"]
    assert api(analyst).delete(f"/api/v1/decisions/{first}/").status_code == 409
    api(colleague).delete(f"/api/v1/decisions/{second}/")
    assert (Verdict.objects.get().user, Verdict.objects.get().answer, Need.objects.count()) == (
        analyst,
        "yes",
        1,
    )


def test_unsure_passes_it_on_and_teaches_nothing(pk, analyst, make_user, decide, listed, work):
    decide(analyst, "unsure", pk, category="water")
    work()
    version, colleague = ModelVersion.objects.latest("pk"), make_user()
    assert (version.yes_count, version.no_count) == (0, 0)
    assert listed(colleague, lane="unsure") == [pk]
    assert decide(colleague, "yes", pk, category="water").status_code == 200
    assert listed(colleague, lane="unsure") == []


def test_anyone_can_restrict_but_only_cleared_staff_release(
    pk, abuse, analyst, make_user, decide, api, listed
):
    key = decide(analyst, "move", pk, target="abuse").json()["key"]
    assert listed(analyst) == []
    assert api(analyst).delete(f"/api/v1/decisions/{key}/").status_code == 400

    officer = make_user("analyst", [abuse])
    assert listed(officer, category="abuse") == [pk]
    release = decide(officer, "no", pk, category="abuse").json()["key"]
    assert listed(analyst) == [pk]
    api(officer).delete(f"/api/v1/decisions/{release}/")
    assert listed(analyst) == []


def test_a_viewer_decides_nothing(pk, make_user, decide):
    assert decide(make_user("viewer"), "yes", pk, category="water").status_code == 403


def test_outcomes_are_per_category_and_fall_due(pk, make_category, analyst, decide, api, listed):
    make_category("food")
    decide(analyst, "yes", pk, category="water")
    decide(analyst, "yes", pk, category="food")
    client, yesterday = api(analyst), timezone.now() - timedelta(days=1)
    client.post("/api/v1/outcomes/", {"messages": [pk], "category": "water", "outcome": "resolved"})
    assert listed(analyst, lane="overdue") == []
    client.post(
        "/api/v1/outcomes/",
        {"messages": [pk], "category": "food", "outcome": "needs_action", "due_at": yesterday},
    )
    standings = client.get(f"/api/v1/messages/{pk}/").json()["categories"]
    assert {item["category"]: item["outcome"] for item in standings} == {
        "water": "resolved",
        "food": "needs_action",
    }
    assert listed(analyst, lane="overdue") == [pk]


def test_a_due_time_at_the_dawn_of_the_calendar_is_refused(pk, analyst, api, settings):
    settings.TIME_ZONE = "Africa/Kampala"
    body = {"messages": [pk], "category": "water", "outcome": "needs_action", "due_at": "0001-01-01T00:00:00"}
    assert api(analyst).post("/api/v1/outcomes/", body).status_code == 400


def test_an_unread_restricted_message_falls_due_for_cleared_staff_alone(
    abuse, analyst, make_user, receive, listed, pages
):
    ids = receive("she was raped")
    Restriction.objects.update(at=timezone.now() - timedelta(hours=5))
    officer = make_user("analyst", [abuse])
    assert listed(officer, lane="overdue") == ids
    assert b"1 restricted message is overdue" in pages(officer).get("/type-in/").content
    assert b"overdue" not in pages(analyst).get("/type-in/").content


def test_the_admin_is_warned_when_nobody_is_cleared(abuse, make_user, pages):
    admin = pages(make_user("admin"))
    assert b"Nobody is cleared for abuse" in admin.get("/type-in/").content
    make_user("analyst", [abuse])
    assert b"Nobody is cleared" not in admin.get("/type-in/").content


def test_a_claim_names_its_holder_expires_and_can_be_taken_over(pk, analyst, make_user, api):
    url, colleague = f"/api/v1/messages/{pk}/claim/", make_user()
    api(analyst).post(url)
    assert analyst.username in api(colleague).post(url).json()["detail"]
    assert api(colleague).post(url, {"take_over": True}).status_code == 204
    Claim.objects.update(until=timezone.now())
    assert api(analyst).post(url).status_code == 204


def test_only_its_holder_gives_up_a_claim(pk, analyst, make_user, api):
    url, colleague = f"/api/v1/messages/{pk}/claim/", api(make_user())
    api(analyst).post(url)
    assert [colleague.delete(url).status_code, colleague.post(url).status_code] == [204, 409]
    assert [api(analyst).delete(url).status_code, colleague.post(url).status_code] == [204, 204]


def test_my_work_has_what_is_assigned_to_me_or_my_team(water, make_user, receive, api, listed):
    team = Team.objects.create(name="WASH")
    member, outsider = make_user(team=team), make_user()
    mine, ours, free = receive("one", "two", "three")
    api(outsider).post("/api/v1/assignments/", {"messages": [mine], "assignee": f"user-{member.pk}"})
    api(outsider).post("/api/v1/assignments/", {"messages": [ours], "assignee": f"team-{team.pk}"})
    assert listed(member, lane="mine") == [ours, mine]
    assert listed(outsider, lane="mine") == []
    assert listed(outsider, assignee="nobody") == [free]


def test_work_returns_to_the_queues_when_someone_leaves_or_loses_a_clearance(
    pk, abuse, make_user, receive, api, decide
):
    officer = make_user("analyst", [abuse], is_limited=False)
    (secret,) = receive("she was raped")
    decide(officer, "yes", pk, category="water")
    api(officer).post("/api/v1/assignments/", {"messages": [pk, secret], "assignee": f"user-{officer.pk}"})
    set_access(None, officer, [], is_limited=False)
    assert [case.pk for case in officer.cases.all()] == [pk]
    close_account(None, officer)
    assert not Case.objects.exclude(user=None).exists()
    assert Verdict.objects.get().user == officer


def test_a_restricted_message_is_not_assigned_to_someone_who_cannot_see_it(
    abuse, analyst, make_user, receive, api
):
    body = {"messages": receive("she was raped"), "assignee": f"user-{analyst.pk}"}
    assert api(make_user("analyst", [abuse])).post("/api/v1/assignments/", body).status_code == 400


def test_a_note_on_a_restricted_message_stays_secret_after_its_release(
    abuse, analyst, make_user, receive, api, decide
):
    (pk,) = receive("they raped the land")
    officer = make_user("analyst", [abuse])
    api(officer).post(f"/api/v1/messages/{pk}/notes/", {"text": "I know the family"})
    decide(officer, "no", pk, category="abuse")
    seen = api(analyst).get(f"/api/v1/messages/{pk}/").json()
    assert seen["timeline"] == seen["categories"] == []
    assert api(officer).get(f"/api/v1/messages/{pk}/").json()["timeline"][0]["text"] == "I know the family"


def test_the_need_alone_is_passed_on(water, abuse, analyst, make_user, receive, api, listed, work):
    (secret,) = receive("raped at the dry well")
    body = {"category": "water", "text": "A household in Kotido needs water, call 0772123456"}
    need = api(make_user("analyst", [abuse])).post(f"/api/v1/messages/{secret}/needs/", body).json()["id"]
    work()
    assert listed(analyst, category="water", state="to_do") == [need]
    seen = api(analyst).get(f"/api/v1/messages/{need}/").json()
    assert (seen["sender"], seen["timeline"]) == (None, [])
    assert "0772" not in Message.objects.get(pk=need).text


def test_a_typed_report_is_triaged_like_any_other(water, abuse, analyst, api, listed, work):
    client = api(analyst)
    plain = client.post("/api/v1/reports/", {"text": "caller has no water"}).json()["id"]
    client.post("/api/v1/reports/", {"text": "he comes at night", "category": "abuse"})
    work()
    assert listed(analyst) == listed(analyst, category="water") == [plain]


def test_a_typed_report_is_no_way_to_look_a_number_up(analyst, make_user, api):
    body = {"text": "hello", "sender": "+256772123456"}
    assert api(analyst).post("/api/v1/reports/", body).status_code == 400
    assert api(make_user(may_see_numbers=True)).post("/api/v1/reports/", body).status_code == 200


def test_what_was_set_aside_is_reopened_when_it_is_restricted(pk, abuse, analyst, make_user, decide, listed):
    decide(analyst, "spam", pk)
    edit_keywords(None, abuse, [Keyword("food")])
    assert listed(make_user("analyst", [abuse]), category="abuse") == [pk]


def test_a_blocked_senders_messages_are_set_aside_not_lost(water, analyst, receive, listed):
    first = receive("water", sender="+256772123456")
    Sender.objects.update(blocked=True)
    second = receive("more water", sender="+256772123456")
    assert listed(analyst, category="water") == first
    assert listed(analyst, state="spam") == second
