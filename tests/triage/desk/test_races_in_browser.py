"""Two analysts have one message open, and the second acts before their screen has caught up."""

import itertools

import pytest
from playwright.sync_api import expect

from tests.support.harness import wait_until
from tests.triage.browser.actions import open_sheet
from triage.accounts.models import Team
from triage.categories.models import Verdict
from triage.desk.inbox.models import Event


def press(keys):
    return lambda tab: tab.keyboard.type(keys)


def choose(name, index):
    return lambda tab: tab.locator(".properties").get_by_label(name).select_option(index=index)


def set_due(when):
    def act(tab):
        tab.locator("[name=due_at]").fill(when)
        tab.keyboard.press("Enter")

    return act


def in_sheet(name, button, field=None, value=None):
    def act(tab):
        sheet = open_sheet(tab, name)
        if field:
            control = sheet.locator(f"{field}:visible")
            if control.first.get_attribute("type") == "checkbox":
                control.nth(value).check()
            elif isinstance(value, int):
                control.select_option(index=value)
            else:
                control.fill(value)
        sheet.get_by_role("button", name=button, exact=True).click()

    return act


def either(make, first, second):
    return make(first), make(second)


def sheets(name, button, field, first, second):
    return in_sheet(name, button, field, first), in_sheet(name, button, field, second)


ON_A_NEW_MESSAGE = {
    "verdict": either(press, "y", "n"),
    "unsure": either(press, "y", "s"),
    "move": either(press, "y", "mfo\n"),
    "spam after a yes": either(press, "y", "p"),
    "a yes after spam": either(press, "p", "y"),
    "urgency": either(press, "e", "d"),
    "language": (choose("Language", 1), choose("Language", 2)),
    "field": (choose("Sex", 1), choose("Sex", 2)),
    "translation": sheets("Translation", "Save", "textarea", "Pas d'eau", "Sans eau"),
    "place": sheets("Unknown", "Save", "[name=place]", "Jacmel", "Delmas"),
}
ON_A_CASE = {
    "owner": (choose("Owner", 1), choose("Owner", 2)),
    "status": (choose("Status", 1), choose("Status", 2)),
    "due time": either(set_due, "2999-01-01T10:00", "2999-01-02T10:00"),
    "resolve": (choose("Status", 2), press("vNothing was wrong\n")),
    "reply": either(press, "cA truck is coming\n", "cWe have no truck\n"),
    "refer": sheets("Refer to a partner", "Refer", "[name=partner]", 1, 2),
    "split": sheets("Split the case", "Split", "[name=messages]", 1, 2),
    "merge": (choose("Owner", 1), in_sheet("Merge with another case", "Merge", "[name=messages]", 0)),
}
ON_A_REFERRAL = {
    "note to the partner": sheets("Write, share", "Send", "textarea", "Go today", "Do not go"),
    "follow-ups": sheets("Write, share", "Save", "[name=follow_ups]", 0, 1),
}


@pytest.fixture
def tabs(water, make_category, make_user, browse):
    """`tabs(pk)` opens a message for both analysts. Neither screen follows the other."""
    make_category("food")
    both = [browse(make_user(full_name=name), "/healthz") for name in ("Early Analyst", "Late Analyst")]
    for tab in both:
        tab.route("**/inbox/shelves/**", lambda route: route.abort())
        tab.on("dialog", lambda question: question.accept())

    def show(pk, query=""):
        for tab in both:
            tab.goto(f"/inbox/?ids={pk}{query}")
        for tab in both:
            expect(tab.locator(".who")).to_contain_text(f"#{pk}")
            tab.evaluate("document.querySelector('details.more').open = true")  # Opening it would catch up.
            expect(tab.locator("details.more [data-part]").first).to_be_visible()
        return both

    return show


def authors(since):
    return set(Event.objects.filter(pk__gt=since).values_list("user__full_name", flat=True))


def race(name, both, acts):
    (early, late), start = both, Event.objects.values_list("pk", flat=True).last() or 0
    acts[0](early)
    wait_until(lambda: authors(start))
    acts[1](late)
    refusal = late.locator(".error:visible", has_text="Leave it")
    expect(refusal, name).to_contain_text("Early Analyst")
    assert authors(start) == {"Early Analyst"}, name
    refusal.get_by_role("button").first.click()
    wait_until(lambda: "Late Analyst" in authors(start))
    expect(refusal, name).to_have_count(0)


def test_every_action_on_a_new_message_asks_the_second_analyst(
    districts, tabs, ready_made, receive, settings
):
    settings.MESSAGE_LANGUAGES = ["en", "fr"]
    for name, acts in ON_A_NEW_MESSAGE.items():
        race(name, tabs(receive(f"no water: {name}")[0], "&category=water"), acts)


def test_every_action_on_a_case_asks_the_second_analyst(line, agency, tabs, receive, owner, call):
    Team.objects.create(name="Other agency", is_partner=True)
    phones = (f"+2567730000{number}" for number in itertools.count(10))
    for name, acts in (ON_A_CASE | ON_A_REFERRAL).items():
        sender = next(phones)
        (case,) = receive("no water", sender=sender)
        call(owner, "decisions", action="yes", category="water", messages=[case])
        *_follow_ups, other = receive("at the school", "since Monday", "and no seeds", sender=sender)
        call(owner, "splits", messages=[other])
        if name in ON_A_REFERRAL:
            call(owner, f"messages/{case}/referrals", category="water", partner=agency.pk, shared=["text"])
        race(name, tabs(case), acts)


def test_a_withdrawal_waits_for_what_the_partner_has_just_said(case, agency, partner, owner, tabs, call):
    referral = call(owner, f"messages/{case}/referrals", category="water", partner=agency.pk, shared=["text"])
    _early, late = tabs(case)
    call(partner, f"referrals/{referral['id']}/progress", text="A team is on its way")
    in_sheet("Write, share", "Withdraw")(late)
    expect(late.locator("dialog[open] .error")).to_contain_text("reported progress")
    late.get_by_role("button", name="Use mine").click()
    wait_until(lambda: not call(partner, "referrals", "get")["results"])


def test_leaving_it_shows_the_colleagues_choice_and_keeps_an_unsent_reply(line, case, tabs):
    early, late = tabs(case)
    choose("Status", 2)(early)
    expect(early.locator(".reading")).to_contain_text("Needs action")
    choose("Status", 1)(late)
    late.get_by_role("button", name="Leave it").click()
    expect(late.get_by_label("Status")).to_have_value("needs_action")

    early.locator("[data-reply]").fill("A truck is coming")
    early.keyboard.press("Enter")
    expect(early.locator(".ours")).to_be_visible()
    late.locator("[data-reply]").fill("We have no truck")
    late.keyboard.press("Enter")
    late.get_by_role("button", name="Leave it").click()
    expect(late.locator(".ours .sms")).to_have_text("A truck is coming")
    expect(late.locator("[data-reply]")).to_have_value("We have no truck")
    assert line.outgoing.count() == 1


def test_two_notes_are_both_kept_and_an_undo_takes_back_only_ones_own_yes(tabs, receive):
    early, late = tabs(receive("no water")[0], "&category=water")
    for tab, note in (early, "I rang"), (late, "I wrote"):
        tab.keyboard.type(f"t{note}\n")
        expect(tab.locator(".remark", has_text=note)).to_be_visible()
        tab.keyboard.press("Escape")
        with tab.expect_response("**/decisions/"):
            tab.keyboard.press("y")
    expect(late.locator(".remark .sms")).to_have_text(["I rang", "I wrote"])
    with early.expect_response("**/decisions/*/"):
        early.keyboard.press("u")
    assert list(Verdict.objects.values_list("answer", "user__full_name")) == [("yes", "Late Analyst")]
