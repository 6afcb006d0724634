from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse
from playwright.sync_api import expect

from ingest.models import Message
from triage.categories.access.restrictions import release, restrict
from triage.categories.matrix.ledger import touch
from triage.categories.models import Cause, Entry
from triage.governance.protection.signals import forgetting
from triage.outreach.polls.models import Reply

QUESTION, SOURCES = "Where do you get water?", ["Tap", "Borehole", "River"]


@pytest.fixture
def poll(start):
    return start(QUESTION, SOURCES)


@pytest.fixture
def tally(poll, read):
    """The votes for each choice, and then the unsettled replies."""

    def count(*user):
        results = read(f"{poll}results/", *user)
        return [choice["people"] for choice in results["choices"]], results["unsettled"]

    return count


@pytest.fixture
def rule(api, supervisor):
    def send(pk, choice=None, user=supervisor, method="put", **more):
        body = {"off_topic": False, **({} if choice is None else {"choice": choice}), **more}
        return getattr(api(user), method)(f"/api/v1/messages/{pk}/poll-ruling/", body)

    return send


def test_a_report_that_mentions_a_choice_is_flagged_and_replaces_no_vote(
    poll, read, receive, tally, numbers, listed, supervisor
):
    reports = ["My child fell in the river and is drowning", "A man was shot near the borehole"]
    _vote, *sent = receive("1", *reports, sender=numbers[0])
    receive("We don't have a borehole", "Option 2", "number 3", "Two", "1 thank you", "3 but it is dirty")
    assert tally() == ([2, 2, 2], 0)
    assert read(f"{poll}results/")["no_choice"] == 1
    flagged = read(f"{poll}replies/?kind=off_topic")
    assert {(reply["id"], reply["choice"]) for reply in flagged} == {(pk, None) for pk in sent}
    assert set(sent) <= set(listed(supervisor))


def test_alike_replies_follow_a_ruling_and_its_undoing(poll, read, receive, tally, rule):
    lone, first, *_ = receive("maybe river", "tap and river", "The tap and the rivr, thanks", "1")
    waiting = read(f"{poll}unsettled/")
    assert [(reply["id"], reply["alike"]) for reply in waiting] == [(first, 1), (lone, 0)]
    assert rule(first, "River").status_code == 204
    receive("TAP AND RIVER")
    assert tally() == ([1, 0, 3], 1)
    rule(first, method="delete")
    assert tally() == ([1, 0, 0], 4)
    rule(first, "River", alike=False)
    assert tally() == ([1, 0, 1], 3)


def test_a_ruling_on_a_clear_vote_changes_no_other(receive, tally, rule):
    first, _second = receive("1", "1")
    tally()
    rule(first, off_topic=True)
    assert tally() == ([1, 0, 0], 0)


def test_a_follower_can_be_an_exception_and_follows_no_more_once_redacted(receive, tally, rule):
    first, second, third = receive(*["tap and river"] * 3)
    tally()
    rule(first, "Tap")
    rule(second, "River", alike=False)
    assert tally() == ([2, 0, 1], 0)
    forgetting.send(None, message_ids=[third], person=None)
    Message.objects.filter(pk=third).update(text="███")
    assert tally() == ([1, 0, 1], 0)


def test_a_stale_page_asks_before_it_replaces_or_undoes_a_colleagues_ruling(
    poll, read, receive, tally, rule, make_user
):
    first, second = receive("tap and river", "tap and river")
    seen, colleague = read(f"{poll}unsettled/")[0]["version"], make_user()
    rule(first, "Tap", colleague, version=seen)
    refusals = [rule(pk, "River", version=seen) for pk in (first, second)]
    refusals.append(rule(first, method="delete", version=seen))
    assert [answer.status_code for answer in refusals] == [409] * 3
    assert f"{colleague} decided: Tap" in refusals[0].json()["detail"]
    assert tally() == ([2, 0, 0], 0)
    assert rule(first, "Tap", make_user(), version=seen).status_code == 204
    rule(first, "River", version=seen, overwrite=True)
    assert tally() == ([0, 0, 2], 0)


def test_an_urgent_reply_counts_only_if_a_person_says_so(receive, tally, rule, numbers):
    _earlier, vote = receive("1", "2", sender=numbers[0])
    leader, follower = receive("tap and river", "tap and river")
    tally()
    rule(leader, "River")
    assert tally() == ([0, 1, 2], 0)
    touch([vote, follower], urgent=True)
    assert tally() == ([1, 0, 1], 2)
    rule(vote)
    touch([follower], urgent=False)
    assert tally() == ([0, 1, 2], 0)


def test_a_held_reply_counts_for_nobody_and_its_ruling_leads_no_other(
    receive, tally, rule, make_category, make_user
):
    abuse = make_category("Abuse", "raped", restricted=True)
    cleared = make_user(categories=[abuse])
    vote, unclear, _open = receive("2", "tap and river", "tap and river")
    assert tally() == ([0, 1, 0], 2)
    restrict(abuse, [vote, unclear], Cause.PERSON)
    assert (tally(), tally(cleared)) == (([0, 0, 0], 1), ([0, 0, 0], 3))
    rule(unclear, "Tap", cleared)
    assert (tally(), tally(cleared)) == (([0, 0, 0], 1), ([1, 0, 0], 2))
    release(abuse, [vote, unclear])
    assert tally() == ([1, 1, 0], 1)


def test_what_is_no_vote_joins_the_case(start, receive, work, api, supervisor, make_category, numbers):
    make_category("Food", "food")
    (case,) = receive("we need food", sender=numbers[0])
    api(supervisor).post("/api/v1/decisions/", {"action": "yes", "category": "food", "messages": [case]})
    start(QUESTION, SOURCES)
    texts = ["2", "3", "we have no tap", "tap and river", "my child is drowning in the river, help"]
    _vote, later_urgent, *others, urgent = receive(*texts, sender=numbers[0])

    def members():
        return set(Entry.objects.filter(case=case).values_list("pk", flat=True))

    assert members() == {case, urgent}
    work("polls")
    assert members() == {case, urgent, *others}
    touch([later_urgent], urgent=True)
    work("polls")
    assert members() == {case, urgent, *others, later_urgent}


def test_the_answer_to_a_later_question_from_staff_replaces_no_vote(
    line, receive, tally, api, supervisor, numbers
):
    (vote,) = receive("1", sender=numbers[0])
    api(supervisor).post(f"/api/v1/messages/{vote}/replies/", {"text": "How many are you at home?"})
    receive("3", sender=numbers[0])
    assert tally() == ([1, 0, 0], 1)


def test_the_upgrade_keeps_rulings_and_reads_the_rest_again(poll, receive, read, work, supervisor):
    stored = {
        "A man was robbed near the borehole": {"off_topic": False, "choice": 1},
        "Option 3": {"off_topic": True, "choice": None},
        "the one by the church": {"off_topic": False, "choice": 0, "ruled_by": supervisor},
        "2": {"off_topic": True, "choice": 1, "ruled_by": supervisor},
    }
    ids = receive(*stored)
    work("polls")
    for pk, fields in zip(ids, stored.values(), strict=True):
        Reply.objects.filter(pk=pk).update(score=0.5, is_unclear=False, likeness="", **fields)
    import_module("triage.outreach.polls.migrations.0002_rulings_apart").keep_rulings_and_read_again(
        apps, None
    )
    assert [(reply["choice"], reply["off_topic"], reply["ruled"]) for reply in read(f"{poll}replies/")] == [
        (None, True, True),
        ("Tap", False, True),
        ("River", False, False),
        (None, True, False),
    ]


def test_a_skip_passes_over_just_that_reply_whatever_colleagues_settle(
    pages, api, supervisor, poll, receive, tally
):
    skipped, following, _last = receive("tap and river", "maybe river", "the river is far")
    tally()
    page = f"{poll.removeprefix('/api/v1')}settle/?skipped={skipped}"
    assert pages(supervisor).get(page).context["reply"].pk == following
    assert (
        api(supervisor).put(reverse("polls:api_ruling", args=[skipped]), {"off_topic": True}).status_code
        == 204
    )
    assert pages(supervisor).get(page).context["reply"].pk == following


def test_staff_settle_by_one_key_each(browse, supervisor, poll, receive, tally):
    receive("tap and river", "tap and river", "<b>maybe</b> river", "the river is far")
    tally()
    tab = browse(supervisor, poll.removeprefix("/api/v1"))
    tab.get_by_role("link", name="Settle", exact=True).click()

    def press(key, then):
        tab.wait_for_load_state()
        with tab.expect_navigation():
            tab.keyboard.press(key)
        expect(tab.locator(".poll-settle .sms, .empty h2")).to_have_text(then)

    expect(tab.get_by_text("1 alike reply will follow.")).to_be_visible()
    press("1", then="<b>maybe</b> river")
    press("u", then="tap and river")
    press("0", then="<b>maybe</b> river")
    press("s", then="the river is far")
    press("u", then="tap and river")  # It stands before the skipped one.
    press("0", then="the river is far")
    press("x", then="You skipped the rest")
    tab.get_by_role("link", name="Go back to those").click()
    expect(tab.locator(".poll-settle")).to_be_visible()
    press("3", then="Nothing is left to settle")
    assert tally() == ([0, 0, 1], 0)
