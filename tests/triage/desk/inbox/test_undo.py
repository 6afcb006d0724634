"""Undo takes back only one's own, for seven days."""

import pytest

from triage.accounts.models import AuditEvent
from triage.categories.models import Restriction, Verdict
from triage.desk.inbox.models import Case


@pytest.mark.parametrize("first_undoes_first", [True, False])
@pytest.mark.parametrize(("action", "state"), [("yes", "accepted"), ("spam", "spam")])
def test_what_two_people_did_stays_until_both_undo_it(
    action, state, first_undoes_first, water, make_user, write, call, listed
):
    pk, people = write("no water"), [make_user(), make_user()]
    for person in people:
        call(person, "decisions", action=action, category="water", messages=[pk], key="k")
    one, other = people if first_undoes_first else reversed(people)
    call(one, "decisions/k", "delete")
    assert listed(one, state=state) == [pk]
    assert list(Verdict.objects.values_list("user", flat=True)) == [other.pk] * (action == "yes")
    call(other, "decisions/k", "delete")
    assert (listed(one, state=state), listed(one, category="water"), Case.objects.count()) == ([], [pk], 0)


def test_a_change_to_a_case_is_not_undone_over_a_colleagues(case, owner, make_user, call):
    colleague = make_user()
    for person in (owner, colleague):
        call(person, "assignments", messages=[case], assignee=f"user-{colleague.pk}", key="k")
    call(owner, "decisions/k", "delete", status=409)
    assert call(owner, f"cases/{case}", "get")["owner"] == colleague.username


def test_a_resolve_is_not_undone_over_a_follow_up_and_a_retry_does_not_repeat_it(case, owner, write, call):
    resolve = {"messages": [case], "outcome": "resolved", "key": "k"}
    call(owner, "outcomes", **resolve)
    write("it is dry again")
    call(owner, "outcomes", **resolve)
    assert call(owner, f"cases/{case}", "get")["status"] == "open"
    call(owner, "decisions/k", "delete", status=409)


def test_a_wide_action_is_logged_and_listed_and_can_be_undone_days_later(
    wait, water, owner, receive, call, listed
):
    ids = receive(*(f"no water in block {number}" for number in range(25)))
    call(owner, "decisions", action="spam", messages=ids)
    assert AuditEvent.objects.get(action="many messages changed").detail == "spam: 25"
    wait(days=6)
    (action,) = call(owner, "decisions", "get")["results"]
    assert (action["name"], action["messages"], action["can_undo"]) == ("Spam", ids, True)
    call(owner, f"decisions/{action['key']}", "delete")
    assert sorted(listed(owner, category="water")) == ids
    wait(days=8)
    assert call(owner, "decisions", "get")["results"] == []


@pytest.mark.parametrize("seconds", [10, 40])
def test_a_slip_that_hides_a_message_can_be_taken_back_for_a_few_seconds(
    seconds, wait, case, abuse, owner, write, call, listed
):
    later = write("it never came")
    call(
        owner,
        "decisions",
        action="move",
        category="water",
        target="abuse",
        messages=[case],
        grace=True,
        key="k",
    )
    assert listed(owner) == []
    wait(seconds=seconds)
    call(owner, "decisions/k", "delete", status=204 if seconds == 10 else 400)
    assert listed(owner, lane="mine") == ([later, case] if seconds == 10 else [])
    assert Restriction.objects.exists() == (seconds == 40)


def test_a_slip_stays_once_cleared_staff_have_acted(case, abuse, owner, make_user, call, listed):
    call(owner, "decisions", action="move", target="abuse", messages=[case], grace=True, key="k")
    call(make_user("analyst", [abuse]), f"messages/{case}/notes", text="This one is real")
    call(owner, "decisions/k", "delete", status=400)
    assert listed(owner) == []


def test_a_slip_leaves_an_earlier_release_as_it_was(abuse, owner, make_user, write, call, listed):
    pk = write("they raped the land")
    call(make_user("analyst", [abuse]), "decisions", action="no", category="abuse", messages=[pk])
    call(owner, "decisions", action="move", target="abuse", messages=[pk], grace=True, key="k")
    call(owner, "decisions/k", "delete")
    assert (listed(owner), Verdict.objects.get().answer, Restriction.objects.get().released) == (
        [pk],
        "no",
        True,
    )


def test_resolving_from_a_queue_accepts_too_and_one_undo_takes_back_both(water, owner, write, call, listed):
    pk = write("no water")
    call(owner, "outcomes", messages=[pk], outcome="resolved", accept="water", key="k")
    assert (listed(owner, category="water"), listed(owner, state="resolved")) == ([], [pk])
    call(owner, "decisions/k", "delete")
    assert listed(owner, category="water") == [pk]
    call(owner, f"cases/{pk}", "get", status=404)
