import pytest
from axe_playwright_python.base import AXE_SCRIPT

from tests.triage.browser.furniture import Furniture
from tests.triage.browser.tour import (
    DESK,
    PHONE,
    crawl,
    page_routes,
    prepare,
    report,
    set_cookie,
    speak,
    visit,
)
from triage.accounts.views import HALFWAY

pytestmark = pytest.mark.standalone

NO_PAGES = {"set_language", "accounts:logout", "categories:healthz", "metrics:metrics", "inbox:home"}
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
WIDTH_RULES = ["scrollable-region-focusable", "link-name", "button-name"]


def axe(tab, options=None, within=None):
    if not tab.evaluate("'axe' in window"):
        tab.evaluate(AXE_SCRIPT)
    return tab.evaluate("given => checks.axe(...given)", [options or {}, within])


def complaints_about_looks(tab, within=None):
    """All rules once; then those that a colour scheme or a width can change."""
    found = axe(tab, within=within) + tab.evaluate("checks.width()")
    tab.emulate_media(color_scheme="dark")
    tab.set_viewport_size(PHONE)
    rules = {"runOnly": COLOUR_RULES + WIDTH_RULES}
    found += [f"dark, 360 px: {each}" for each in axe(tab, rules, within) + tab.evaluate("checks.width()")]
    tab.emulate_media(color_scheme="light")
    tab.set_viewport_size(DESK)
    return found


def complaints_about_keys(tab):
    # A date field takes several presses, so go on for as long as a round reaches something new.
    before = None
    while (left := tab.evaluate("checks.unreached()")) and tab.evaluate("checks.stops()") != before:
        before = tab.evaluate("checks.stops()")
        for _ in range(left + 8):
            tab.keyboard.press("Tab")
    return tab.evaluate("checks.keyboard()")


def complaints_in_translation(tab, path):
    tab.set_viewport_size(PHONE)
    speak(tab, "fr")
    visit(tab, path)
    found = [f"French: {each}" for each in tab.evaluate("checks.width()")]
    speak(tab, "ar")
    visit(tab, path)
    arabic = axe(tab) + tab.evaluate("checks.width()")
    tab.set_viewport_size(DESK)
    arabic += tab.evaluate("checks.width()")
    speak(tab, "en")
    return found + [f"Arabic: {each}" for each in arabic]


def halfway_logged_in(client, user):
    """Sees the public pages, and the one that asks for a code."""
    session = client.session
    session[HALFWAY] = {
        "user": user.pk,
        "password": user.get_session_auth_hash(),
        "until": 2**32,
        "next": "/",
    }
    session.save()
    return client


def test_every_page_is_accessible_at_both_widths_in_both_schemes_and_all_languages(
    api, work, pages, client, browse
):
    furniture = Furniture(api, work)
    complaints, reached, translated = {}, set(), set()
    for user in (furniture.admin, furniture.analyst, furniture.partner, None):
        visitor = pages(user) if user else halfway_logged_in(client, furniture.admin)
        paths, routes = crawl(visitor, furniture.paths)
        reached |= routes
        tab = prepare(browse(None, "/healthz", viewport=DESK))
        set_cookie(tab, "sessionid", visitor.session.session_key)
        for path in [*paths, *([] if user else ["/no-such-page/"])]:
            visit(tab, path)
            complaints[f"{user} {path}"] = found = complaints_about_looks(tab)
            if path not in translated:
                translated.add(path)
                found += complaints_about_keys(tab) + complaints_in_translation(tab, path)
    assert not report(complaints), report(complaints)
    assert set(page_routes()) - reached == NO_PAGES, "Link to each new page, or add it to Furniture.paths."


@pytest.mark.parametrize("language", ["en", "ar"])
def test_the_inboxs_menus_and_dialogs_open_by_keyboard_and_are_accessible(api, work, browse, language):
    furniture = Furniture(api, work)
    tab = prepare(browse(furniture.admin, "/healthz", viewport=DESK), language)
    visit(tab, f"/inbox/?category={furniture.water}")
    complaints = {}
    for key in "m?":
        tab.keyboard.press(key)
        complaints[key] = complaints_about_looks(tab, "dialog[open]")
        tab.keyboard.press("Escape")
    tab.keyboard.press("x")
    complaints["ticked"] = complaints_about_looks(tab, "#bulk")
    for summary in tab.locator("details.menu > summary:visible").all():
        summary.press("Enter")
        tab.evaluate("checks.settle()")
        complaints[summary.inner_text()] = complaints_about_looks(tab, "details.menu[open]")
        tab.keyboard.press("Escape")
    assert len(complaints) > 9
    assert not report(complaints), report(complaints)
