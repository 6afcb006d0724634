"""What a user does while an answer is still on its way, or never comes."""

import threading

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from tests.triage.browser.actions import follow
from triage.categories.models import Verdict
from triage.desk.inbox.views import FIRST_ROWS

QUEUE = "/inbox/?category=water"
REPLY = "#context [data-reply]"


class Link:
    """Stands before the live server. Playwright's own routes take hold a moment after they are set."""

    def __init__(self, application):
        self.application, self.held, self.lost = application, None, None
        self.released = threading.Event()

    def __call__(self, environ, start_response):
        if self.held and self.held in environ["PATH_INFO"]:
            self.released.wait()
        if self.lost and self.lost in environ["PATH_INFO"]:
            start_response("302 Found", [("Location", "/hotel-wifi/")])
            return [b""]
        return self.application(environ, start_response)


@pytest.fixture
def link(browse, live_server):
    """Paths that contain `held` wait until `released` is set, and those with `lost` never arrive."""
    server = live_server.thread.httpd
    link = Link(server.get_app())
    server.set_app(link)
    yield link
    link.released.set()
    server.set_app(link.application)


@pytest.fixture
def analyst(make_category, make_user, receive, line):
    make_category("water", "water")
    receive("no water here", "the water is brown")
    return make_user()


def test_a_reply_begun_before_its_box_arrives_decides_nothing(analyst, browse, link):
    link.held = "/context/"
    tab = browse(analyst, QUEUE)
    tab.keyboard.type("cyes, soon")
    link.released.set()
    expect(tab.locator(REPLY)).to_have_value("yes, soon")
    expect(tab.locator(REPLY)).to_be_focused()
    expect(tab.locator("#rows .decided")).to_have_text(["", ""])


def test_an_unsent_reply_outlasts_another_action_and_a_look_at_another_message(analyst, browse, link):
    tab = browse(analyst, QUEUE)
    reply, note = tab.locator(REPLY), tab.get_by_label("A note for colleagues")
    tab.keyboard.press("t")
    expect(note).to_be_focused()
    link.held = "/context/"
    tab.keyboard.type("I called the engineer\n")
    tab.locator(".modes label", has_text="Reply").click()
    reply.fill("A truck")
    link.released.set()
    expect(tab.locator(".remark")).to_contain_text("I called the engineer")
    expect(note).to_have_value("")
    tab.keyboard.type(" is near")
    tab.keyboard.press("Escape")
    tab.keyboard.press("j")
    expect(reply).to_have_value("")
    tab.keyboard.press("k")
    expect(reply).to_have_value("A truck is near")


def test_a_decision_on_a_dead_link_is_shown_and_survives_leaving_the_page(analyst, browse, link):
    link.lost = "/decisions/"
    tab, questions = browse(analyst, QUEUE), []
    tab.on("dialog", lambda question: (questions.append(question.type), question.accept()))
    tab.keyboard.press("y")
    expect(tab.locator("#unsaved")).to_contain_text("not yet saved: 1")
    follow(tab.get_by_role("link", name="Resolved"))
    assert questions == [], "Another list of the inbox goes on sending."
    follow(tab.get_by_role("link", name="Type in a report"))
    assert questions == ["beforeunload"]

    # Else a timer might try again before the button does.
    tab.clock.pause_at(tab.evaluate("Date.now()") / 1000 + 3600)
    tab.goto(QUEUE)
    expect(tab.locator("#unsaved")).to_be_visible()
    link.lost = None
    tab.get_by_role("button", name="Try again").click()
    expect(tab.locator("#unsaved")).to_be_hidden()
    assert Verdict.objects.get().answer == "yes"


def test_an_ended_login_takes_the_whole_page_to_the_login(analyst, browse, link):
    link.held = "/shelves/"
    tab = browse(analyst, QUEUE)
    Session.objects.all().delete()
    link.released.set()
    tab.wait_for_url("**/login/?next=/inbox/%3Fcategory%3Dwater")


def test_a_form_works_before_its_page_has_finished_loading(make_user, browse, link):
    link.held = "htmx"
    tab = browse(make_user("admin"), "/healthz")
    tab.goto("/team/new/", wait_until="commit")
    tab.get_by_label("Username").fill("officer")
    tab.keyboard.press("Enter")
    expect(tab.locator("[data-field=username]")).to_have_text("officer")


def test_a_list_that_could_not_be_continued_says_so_and_goes_on_at_the_next_key(
    analyst, receive, browse, link
):
    receive(*(f"no water in block {number}" for number in range(FIRST_ROWS)))
    link.lost = "/rows/"
    tab = browse(analyst, QUEUE)
    tab.keyboard.type("j" * FIRST_ROWS + "y")
    expect(tab.locator("#end")).to_contain_text("could not be reached")
    link.lost = None
    tab.keyboard.press("n")
    expect(tab.locator("#end")).to_be_hidden()
    expect(tab.locator("#rows .decided:not(:empty)")).to_have_text(["Yes"])
