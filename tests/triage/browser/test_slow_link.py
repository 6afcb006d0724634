"""What a user does while an answer is still on its way."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from tests.triage.browser.actions import follow, hold
from triage.categories.models import Verdict

QUEUE = "/inbox/?category=water"
REPLY = "#context [data-reply]"


@pytest.fixture
def analyst(make_category, make_user, receive, line):
    make_category("water", "water")
    receive("no water here", "the water is brown")
    return make_user()


def test_a_reply_begun_before_its_box_arrives_decides_nothing(analyst, browse):
    tab = browse(analyst, "/healthz")
    release = hold(tab, "**/context/")
    tab.goto(QUEUE)
    tab.keyboard.type("cyes, soon")
    release()
    expect(tab.locator(REPLY)).to_have_value("yes, soon")
    expect(tab.locator(REPLY)).to_be_focused()
    expect(tab.locator("#rows .decided")).to_have_text(["", ""])


def test_an_unsent_reply_outlasts_another_action_and_a_look_at_another_message(analyst, browse):
    tab = browse(analyst, QUEUE)
    reply, note = tab.locator(REPLY), tab.get_by_label("A note for colleagues")
    tab.get_by_text("Notes and timeline").click()
    release = hold(tab, "**/context/")
    note.fill("I called the engineer")
    note.press("Enter")
    reply.fill("A truck")
    release()
    expect(tab.locator(".remark")).to_contain_text("I called the engineer")
    expect(note).to_have_value("")
    tab.keyboard.type(" is near")
    tab.keyboard.press("Escape")
    tab.keyboard.press("j")
    expect(reply).to_have_value("")
    tab.keyboard.press("k")
    expect(reply).to_have_value("A truck is near")


def test_leaving_the_inbox_with_an_unsaved_decision_asks_first(analyst, browse):
    tab, questions = browse(analyst, QUEUE), []
    tab.on("dialog", lambda question: (questions.append(question.type), question.accept()))
    tab.route("**/decisions/", lambda route: route.abort())
    tab.keyboard.press("y")
    follow(tab.get_by_role("link", name="Resolved"))
    assert questions == []
    follow(tab.get_by_role("link", name="Insights"))
    assert (questions, Verdict.objects.count()) == (["beforeunload"], 0)


def test_an_ended_login_takes_the_whole_page_to_the_login(analyst, browse):
    tab = browse(analyst, "/healthz")
    release = hold(tab, "**/shelves/*")
    tab.goto(QUEUE)
    Session.objects.all().delete()
    release()
    tab.wait_for_url("**/login/?next=/inbox/%3Fcategory%3Dwater")


def test_a_form_works_before_its_page_has_finished_loading(make_user, browse):
    tab = browse(make_user("admin"), "/healthz")
    release = hold(tab, "**/htmx*.js")
    tab.goto("/team/new/", wait_until="commit")
    tab.get_by_label("Username").fill("officer")
    tab.keyboard.press("Enter")
    expect(tab.locator("[data-field=username]")).to_have_text("officer")
    release()
