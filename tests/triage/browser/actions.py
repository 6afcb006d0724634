from playwright.sync_api import expect


def follow(control):
    """Clicks something that leads to a page, and waits until that page is whole and its scripts have run."""
    with control.page.expect_navigation():
        control.click()


def open_sheet(tab, name, within="#context"):
    """Opens the dialog of the inbox's button with this name, from "More…" if need be, and gives it."""
    button = tab.locator(f"{within} [data-opens]", has_text=name)
    expect(tab.locator(f"{within} [data-part]").first).to_be_attached()
    if not button.is_visible() and tab.locator("details.more:not([open])").count():
        tab.locator("details.more > summary").click()
    button.click()
    return tab.locator("dialog[open]")
