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

NO_PAGES = {"set_language", "accounts:logout", "categories:healthz", "metrics:metrics", "inbox:home"}
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
WIDTH_RULES = ["scrollable-region-focusable", "link-name", "button-name"]


def axe_and_width(tab, rules=None, within=None):
    return tab.evaluate("async given => [...await checks.axe(...given), ...checks.width()]", [rules, within])


def complaints_on_a_dark_phone(tab, within=None):
    """The rules that a colour scheme or a width can change. It leaves the tab narrow."""
    tab.emulate_media(color_scheme="dark")
    tab.set_viewport_size(PHONE)
    found = axe_and_width(tab, COLOUR_RULES + WIDTH_RULES, within)
    tab.emulate_media(color_scheme="light")
    return [f"dark, 360 px: {each}" for each in found]


def complaints_about_keys(tab, within):
    if within == "main":
        tab.evaluate("location.replace('#main')")  # As the skip link does.
    left, reached = tab.evaluate("checks.tabbing", within)
    idle_rounds = 0
    while left and idle_rounds < 2:
        # A date field takes several presses, so a round that reaches nothing gets a longer one.
        tab.keyboard.press("+".join(["Tab"] * (left + 12 * idle_rounds)))
        before, (left, reached) = reached, tab.evaluate("checks.tabbing", within)
        idle_rounds = idle_rounds + 1 if reached == before else 0
    return tab.evaluate("checks.keyboard", within)


def translate(tab, language):
    speak(tab, language)
    if not tab.evaluate("checks.redraw()"):
        tab.reload()
        tab.evaluate("checks.unfold()")


def complaints_in_translation(tab, within):
    translate(tab, "fr")
    found = [f"French: {each}" for each in tab.evaluate("checks.width()")]
    translate(tab, "ar")
    arabic = axe_and_width(tab, within=within)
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
    furnish, pages, client, browse
):
    furniture = furnish()
    complaints, reached, seen = {}, set(), set()
    for user in (furniture.admin, furniture.analyst, furniture.partner, None):
        visitor = pages(user) if user else halfway_logged_in(client, furniture.admin)
        paths, routes = crawl(visitor, furniture.paths)
        reached |= routes
        tab = prepare(browse(None, "/healthz", viewport=DESK))
        set_cookie(tab, "sessionid", visitor.session.session_key)
        within = "body"  # A user's frame is the same on every page.
        for path in [*paths, *([] if user else ["/no-such-page/"])]:
            # Others see a part of what the admin has seen, so only their inbox is checked again.
            if path in seen and not path.startswith(("/inbox/?", "/messages/")):
                continue
            visit(tab, path)
            complaints[f"{user} {path}"] = found = axe_and_width(tab)
            found += complaints_about_keys(tab, within) + complaints_on_a_dark_phone(tab, within)
            found += complaints_in_translation(tab, within) if path not in seen else []
            tab.set_viewport_size(DESK)
            seen.add(path)
            within = "main"
    assert not report(complaints), report(complaints)
    assert set(page_routes()) - reached == NO_PAGES, "Link to each new page, or add it to Furniture.paths."


def complaints_about_part(tab, selector):
    tab.evaluate("settle()")
    found = axe_and_width(tab, within=selector) + complaints_on_a_dark_phone(tab, selector)
    tab.set_viewport_size(DESK)
    return found


def test_the_inboxs_menus_and_dialogs_open_by_keyboard_and_are_accessible(furnish, browse):
    furniture = furnish(inbox_only=True)
    tab = prepare(browse(furniture.admin, "/healthz", viewport=DESK))
    for language in "en", "ar":
        speak(tab, language)
        visit(tab, f"/inbox/?category={furniture.water}")
        complaints = {}
        for key in "m?":
            tab.keyboard.press(key)
            complaints[key] = complaints_about_part(tab, "dialog[open]")
            tab.keyboard.press("Escape")
        tab.keyboard.press("x")
        complaints["ticked"] = complaints_about_part(tab, "#bulk")
        for summary in tab.locator("details.menu > summary:visible").all():
            summary.press("Enter")
            name = summary.get_attribute("aria-label") or summary.inner_text()
            complaints[name] = complaints_about_part(tab, "details.menu[open]")
            tab.keyboard.press("Escape")
        if language == "en":
            visit(tab, f"/messages/{furniture.ids[0]}/")
            tab.keyboard.press("x")
            for button in tab.locator("[data-opens]").all():
                button.press("Enter")
                complaints[button.inner_text()] = complaints_about_part(tab, "dialog[open]")
                tab.keyboard.press("Escape")
        assert len(complaints) > 9
        assert not report(complaints), report(complaints)
