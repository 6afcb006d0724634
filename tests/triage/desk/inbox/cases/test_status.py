from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.gazetteers import load_districts
from triage.accounts.models import Team
from triage.categories.models import Entry
from triage.desk.inbox.models import AssignmentRule
from triage.gazetteer.models import Place
from triage.governance.team.staff import close_account


@pytest.fixture
def both(case, owner, make_category, call):
    make_category("food")
    call(owner, "decisions", action="yes", category="food", messages=[case])
    return case


def outcomes(call, user, pk):
    return {each["category"]: each["outcome"] for each in call(user, f"messages/{pk}", "get")["categories"]}


def test_the_status_follows_the_outcomes_and_resolve_settles_them_all(both, owner, call):
    call(owner, "outcomes", messages=[both], category="water", outcome="resolved")
    call(owner, "outcomes", messages=[both], outcome="needs_action")
    assert outcomes(call, owner, both) == {"water": "resolved", "food": "needs_action"}
    assert call(owner, f"cases/{both}", "get")["status"] == "needs_action"
    call(owner, "outcomes", messages=[both], outcome="resolved", note="Rations went.", key="done")
    assert call(owner, f"cases/{both}", "get").items() >= {"status": "resolved", "due_at": None}.items()
    assert call(owner, f"messages/{both}", "get")["timeline"][-1]["text"] == "Rations went."
    call(owner, "decisions/done", "delete")
    assert outcomes(call, owner, both) == {"water": "resolved", "food": "needs_action"}


def test_resolve_leaves_alone_what_the_user_may_not_see(abuse, make_category, make_user, write, call):
    fraud = make_category("fraud", "bribe", restricted=True)
    auditor, director = make_user("analyst", [fraud]), make_user("analyst", [fraud, abuse])
    pk = write("raped for not paying a bribe")
    for category in ("abuse", "fraud"):
        call(director, "decisions", action="yes", category=category, messages=[pk])
    call(auditor, "outcomes", messages=[pk], outcome="resolved")
    assert [call(user, f"cases/{pk}", "get")["status"] for user in (auditor, director)] == [
        "resolved",
        "open",
    ]


def test_a_due_time_alone_changes_nothing_else(line, case, owner, call, listed):
    call(owner, "outcomes", messages=[case], outcome="needs_action")
    call(owner, "outcomes", messages=[case], due_at=timezone.now() - timedelta(hours=1))
    call(owner, f"messages/{case}/replies", text="We are on it")
    assert (outcomes(call, owner, case), listed(owner, lane="overdue")) == ({"water": "needs_action"}, [case])


def test_an_owner_with_limits_can_finish_the_case_and_finds_what_they_accepted(
    case, owner, make_category, make_user, receive, call, listed, wait
):
    limited = make_user("analyst", [make_category("food", "food")])
    call(limited, "outcomes", status=404, messages=[case], category="water", outcome="resolved")
    call(owner, "assignments", messages=[case], assignee=f"user-{limited.pk}")
    wait(days=3)
    assert listed(limited, lane="overdue") == [case]
    call(limited, "outcomes", messages=[case], category="water", outcome="resolved")
    (moved,) = receive("food fell in the well")
    call(limited, "decisions", action="move", category="food", target="water", messages=[moved])
    assert listed(limited, q="well") == [moved]


@pytest.mark.parametrize("action", ["spam", "dismiss"])
def test_accepting_reopens_what_was_set_aside(action, water, owner, write, call, listed, wait):
    pk = write("no water")
    call(owner, "decisions", action=action, messages=[pk])
    call(owner, "decisions", action="yes", category="water", messages=[pk], key="yes")
    wait(days=3)
    assert listed(owner, lane="overdue") == [pk]
    call(owner, "decisions/yes", "delete")
    assert listed(owner, state="spam" if action == "spam" else "dismissed") == [pk]


def test_settled_messages_leave_unsure_and_my_work(water, make_category, owner, receive, call, listed):
    make_category("food")
    taken, rejected, left = receive("one", "two", "three")
    call(owner, "decisions", action="unsure", category="water", messages=[taken, left])
    call(owner, "assignments", messages=[rejected, left], assignee=f"user-{owner.pk}")
    call(owner, "decisions", action="yes", category="food", messages=[taken])
    call(owner, "decisions", action="no", category="water", messages=[rejected], key="no")
    assert listed(owner, lane="unsure") == listed(owner, lane="mine") == [left]
    call(owner, "decisions/no", "delete")
    assert listed(owner, lane="mine") == [left, rejected]


def test_rules_assign_by_category_place_and_language_in_turn(
    water, abuse, supervisor, make_user, receive, call
):
    load_districts()
    team = Team.objects.create(name="WASH")
    first, second = (make_user("analyst", [abuse], team=team, is_limited=False) for _ in range(2))
    local, speaker, place = make_user(), make_user(), Place.objects.exclude(parent=None).first()
    general = call(supervisor, "assignment-rules", assignee=f"team-{team.pk}")["id"]
    by_place = call(
        supervisor, "assignment-rules", place=place.parent_id, category="water", assignee=f"user-{local.pk}"
    )
    by_language = call(supervisor, "assignment-rules", language="sw", assignee=f"user-{speaker.pk}")
    call(supervisor, f"assignment-rules/{general}", "patch")
    for rule in (by_place, by_language):
        call(supervisor, f"assignment-rules/{rule['id']}", "patch", before=general)

    def owner_of(text, category="water", language="", **fields):
        (pk,) = receive(text, **fields)
        call(first, f"messages/{pk}/language", "put", language=language)
        call(first, "decisions", action="yes", category=category, messages=[pk])
        return call(first, f"cases/{pk}", "get")["owner"]

    found = [owner_of("a"), owner_of("raped", "abuse", "sw"), owner_of("b"), owner_of("c")]
    # The restricted case skips the rule of someone who is not cleared, and takes no open case's turn.
    assert found == [first.username, first.username, second.username, first.username]
    assert [owner_of("d", place=place.pcode), owner_of("e", language="sw")] == [
        local.username,
        speaker.username,
    ]
    close_account(None, speaker)
    assert owner_of("f", language="sw") == second.username


def test_a_removed_departments_cases_return_to_the_queues(water, admin, write, call, listed):
    team, pk = Team.objects.create(name="WASH"), write("hello")
    admin.team = team
    admin.save()
    call(admin, "assignments", messages=[pk], assignee=f"team-{team.pk}")
    assert listed(admin, lane="unsorted") == []
    call(admin, f"teams/{team.pk}", "delete")
    assert listed(admin, lane="unsorted") == [pk]


def test_people_land_in_their_work(case, owner, make_category, make_user, receive, pages):
    make_category("tents", "tent")
    receive("a tent", "two tents")
    assert pages(owner).get("/inbox/")["Location"] == "/inbox/?lane=mine"
    assert pages(make_user()).get("/inbox/")["Location"] == "/inbox/?lane=all"


def test_many_rules_cost_a_verdict_and_their_page_no_query_each(
    water, supervisor, receive, call, pages, django_assert_max_num_queries
):
    places = Place.objects.bulk_create(Place(name=f"Camp {n}", pcode=f"X{n}", level=1) for n in range(200))
    AssignmentRule.objects.bulk_create(
        AssignmentRule(place=place, user=supervisor, position=place.pk) for place in places
    )
    (pk,) = receive("no water")
    Entry.objects.filter(pk=pk).update(place=places[-1])
    with django_assert_max_num_queries(120):
        call(supervisor, "decisions", action="yes", category="water", messages=[pk])
        assert "Camp 199" in pages(supervisor).get("/assignment-rules/").text
    assert call(supervisor, f"cases/{pk}", "get")["owner"] == supervisor.username
