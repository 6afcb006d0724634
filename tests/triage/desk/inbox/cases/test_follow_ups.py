import pytest

from ingest.intake import Incoming, store
from tests.triage.desk.conftest import PHONE
from triage.categories.models import Entry, Restriction
from triage.core.jobs import all_jobs
from triage.desk.inbox.models import Case


@pytest.fixture
def officer(abuse, make_user):
    return make_user("analyst", [abuse], is_limited=False)


def entry_of(call, user, pk):
    return call(user, "messages", "get", ids=pk)["results"][0]


def test_a_follow_up_joins_the_case_and_is_unread_until_its_owner_reads_it(
    case, owner, write, call, listed, make_user
):
    pk, colleague = write("it never came"), make_user()
    assert (entry_of(call, owner, pk)["case"], entry_of(call, owner, pk)["unread"]) == (case, True)
    assert listed(owner, lane="mine") == listed(owner, category="water", state="to_do") == [pk, case]
    assert listed(owner, lane="unsorted") == []
    assert [
        each["to_read"] for each in call(owner, "shelves", "get")["results"] if each["lane"] == "mine"
    ] == [1]

    later = write("still nothing")
    call(colleague, f"cases/{case}/read")
    assert entry_of(call, owner, pk)["unread"]
    call(owner, f"cases/{case}/read", last=pk)
    assert [entry_of(call, owner, each)["unread"] for each in (pk, later)] == [False, True]


def test_it_is_still_ranked_and_a_second_category_joins_the_same_case(
    case, owner, write, call, listed, make_category, make_user
):
    make_category("health", "cholera")
    pk = write("my child has cholera")
    assert listed(owner, category="health")[0] == pk
    call(make_user(), "decisions", action="yes", category="health", messages=[pk])
    call(owner, "outcomes", messages=[case], category="water", outcome="resolved")
    assert (
        call(owner, f"cases/{pk}", "get").items()
        >= {"id": case, "status": "open", "owner": owner.username}.items()
    )


@pytest.mark.parametrize(("days", "reopens"), [(6, True), (8, False)])
def test_it_reopens_a_case_that_was_resolved_in_the_last_week(
    days, reopens, wait, case, owner, write, call, listed
):
    call(owner, "outcomes", messages=[case], outcome="resolved", note="A truck came.")
    assert listed(owner, lane="mine") == []
    wait(days=days)
    pk = write("it is dry again")
    found = call(owner, f"cases/{case}", "get")
    assert (found["status"], bool(found["due_at"])) == (("open", True) if reopens else ("resolved", False))
    assert listed(owner, lane="mine") == [pk, case] * reopens
    assert listed(owner, lane="unsorted") == [pk] * (not reopens)


def test_what_came_before_anyone_read_the_first_message_joins_too(water, owner, write, call, listed):
    first, second = write("no water"), write("in block four")
    key = call(owner, "decisions", action="yes", category="water", messages=[first])["key"]
    assert call(owner, f"cases/{first}", "get")["messages"] == [first, second]
    call(owner, f"decisions/{key}", "delete")
    assert (Case.objects.count(), listed(owner, lane="unsorted")) == (0, [second])


def test_the_answer_to_a_reply_goes_to_whoever_asked(line, water, owner, write, call, listed):
    first = write("help us")
    call(owner, f"messages/{first}/replies", text="Where are you?")
    call(owner, "decisions", action="dismiss", messages=[first])
    assert listed(owner, lane="mine") == []
    pk = write("in block four")
    assert listed(owner, lane="mine") == [pk]


def test_stop_and_the_answer_to_a_poll_are_no_follow_ups(case, owner, write, call, supervisor, work):
    call(supervisor, "polls", question="Is the clinic open?", choices=["Yes", "No"], send=False)
    stop, answer = write("STOP"), write("1")
    work("polls")
    assert call(owner, f"cases/{case}", "get")["messages"] == [case]
    call(owner, f"messages/{answer}/poll-ruling", "put", off_topic=True)
    assert call(owner, f"cases/{case}", "get")["messages"] == [case, answer]
    assert entry_of(call, owner, stop)["case"] is None


def test_during_a_poll_the_answer_to_a_later_reply_is_a_follow_up(line, case, owner, write, call, supervisor):
    call(supervisor, "polls", question="Is the clinic open?", choices=["Yes", "No"], send=False)
    call(owner, f"messages/{case}/replies", text="Did the truck come?")
    assert entry_of(call, owner, write("no"))["case"] == case


def test_a_held_message_changes_nothing_that_others_see_and_joins_on_release(
    stopped_clock, case, owner, officer, write, call, pages
):
    call(owner, "outcomes", messages=[case], outcome="resolved")
    paths = [
        f"/api/v1/messages/{case}/",
        f"/api/v1/cases/{case}/",
        "/api/v1/shelves/",
        f"/messages/{case}/context/",
    ]
    paths.append(f"/inbox/shelves/?lane=mine&rows={case}&open={case}")
    client = pages(owner)
    before = [client.get(path).text for path in paths]
    held, later = write("they raped the land"), write("come and see")
    call(officer, "assignments", messages=[held], assignee=f"user-{officer.pk}")
    assert [client.get(path).text for path in paths] == before

    key = call(officer, "decisions", action="no", category="abuse", messages=[held])["key"]
    joined = {"status": "open", "messages": [case, held, later], "owner": owner.username, "unread": True}
    assert call(owner, f"cases/{case}", "get").items() >= joined.items()
    call(officer, f"decisions/{key}", "delete")
    assert call(owner, f"cases/{case}", "get").items() >= {"status": "resolved", "messages": [case]}.items()


def test_a_follow_up_that_is_restricted_later_leaves_the_case(case, owner, officer, write, call, listed):
    pk = write("he comes at night")
    call(owner, "decisions", action="move", target="abuse", messages=[pk])
    assert call(owner, f"cases/{case}", "get").items() >= {"messages": [case], "unread": False}.items()
    call(officer, "decisions", action="yes", category="abuse", messages=[pk])
    later = write("he came again")
    assert call(officer, f"cases/{pk}", "get").items() >= {"messages": [pk, later], "owner": None}.items()
    assert "different staff" in call(officer, "merges", status=400, messages=[case, pk])["detail"]
    assert listed(owner) == [case]


def test_restricted_cases_stay_apart_from_each_others_staff(
    officer, make_category, make_user, write, call, listed
):
    auditor = make_user("analyst", [make_category("fraud", "bribe", restricted=True)])
    bribe = write("they want a bribe")
    call(auditor, "decisions", action="yes", category="fraud", messages=[bribe])
    more, report = write("at the east gate"), write("I was raped")
    assert listed(auditor) == [more, bribe]
    assert call(auditor, f"cases/{bribe}", "get")["messages"] == [bribe, more]
    call(auditor, f"messages/{report}", "get", status=404)
    call(officer, "decisions", action="no", category="abuse", messages=[report])
    assert call(auditor, f"cases/{bribe}", "get")["messages"] == [bribe, more, report]


def test_a_follow_up_reopens_a_restricted_case_in_secret_and_nothing_is_texted(
    line, wait, officer, owner, supervisor, write, call, listed, work
):
    call(supervisor, "acknowledgement", "put", enabled=True, text="Received {reference}")
    report = write("she was raped")
    call(officer, "decisions", action="yes", category="abuse", messages=[report])
    call(officer, "outcomes", messages=[report], outcome="resolved")
    wait(days=2)
    pk = write("he is back")
    work("replies")
    assert (listed(owner), listed(officer, lane="mine")) == ([], [pk, report])
    assert not Restriction.objects.get(message=report).closed
    assert not line.outgoing.exists()


def test_staff_split_and_merge_and_a_quoted_reference_chooses_the_case(case, owner, write, receive, call):
    other, third = write("and the school is shut"), write("since March")
    call(owner, "splits", messages=[other, third], key="split")
    assert call(owner, f"cases/{third}", "get").items() >= {"id": other, "owner": owner.username}.items()
    assert entry_of(call, owner, write(f"any news of #{case}?"))["case"] == case
    call(owner, "splits", status=400, messages=[other, third])
    call(owner, "merges", status=400, messages=[case, *receive("someone else")])
    call(owner, "merges", messages=[third, case], key="merge")
    assert len(call(owner, f"cases/{other}", "get")["messages"]) == 4
    call(owner, "merges", status=400, messages=[third, case])
    call(owner, "decisions/merge", "delete")
    assert call(owner, f"cases/{third}", "get")["messages"] == [other, third]


def test_splitting_off_the_first_message_leaves_the_rest_a_case(case, owner, write, call):
    other = write("and the school is shut")
    call(owner, "splits", messages=[case], key="split")
    assert [call(owner, f"cases/{pk}", "get")["messages"] for pk in (case, other)] == [[case], [other]]
    call(owner, "decisions/split", "delete")
    assert (call(owner, f"cases/{other}", "get")["id"], Case.objects.count()) == (case, 1)


def test_erasure_takes_the_case(case, admin, write, call):
    write("it never came")
    call(admin, "erasures", number=PHONE)
    assert not Case.objects.exists()


def test_an_accepted_message_that_a_hold_brings_back_from_spam_has_a_case(
    water, abuse, make_user, write, call
):
    officer = make_user(categories=[abuse], is_limited=False)
    first, later = write("good morning"), write("no water")
    call(officer, "decisions", action="yes", category="water", messages=[later])
    call(officer, "decisions", action="spam", messages=[later])
    call(officer, "decisions", action="yes", category="abuse", messages=[first])
    entry = entry_of(call, officer, later)
    assert entry["state"] == "open"
    assert entry["case"]


def test_many_follow_ups_join_with_one_query_for_each_case(
    water, owner, receive, call, django_assert_max_num_queries
):
    """They hold the lock that intake and alerts wait for."""
    people = [f"+2567720001{number:02}" for number in range(20)]
    firsts = [pk for sender in people for pk in receive("no water", sender=sender)]
    call(owner, "decisions", action="yes", category="water", messages=firsts)
    call(owner, "outcomes", messages=firsts[::2], outcome="resolved")
    later = [each.id for each in store(None, [Incoming(text="dry", sender=each) for each in people * 5])]
    with django_assert_max_num_queries(len(people) + 80):
        all_jobs()["categories.triage_new_messages"].step()
    assert dict(Entry.objects.filter(pk__in=later).values_list("pk", "case")) == dict(
        zip(later, firsts * 5, strict=True)
    )
    assert not Case.objects.exclude(resolved_at=None).exists()
