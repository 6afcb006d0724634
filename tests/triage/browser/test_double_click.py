from playwright.sync_api import expect

from triage.categories.models import Verdict


def test_a_double_click_does_not_decide_the_next_message_unread(browse, supervisor, water, receive):
    receive("no water", "the water is brown", "water truck please")
    tab = browse(supervisor, "/inbox/?category=water")
    yes = tab.locator("[data-action=yes]:visible").first
    yes.hover()
    with tab.expect_response("**/decisions/"):
        tab.mouse.down()
        tab.mouse.up()
    yes.hover()
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)
    with tab.expect_response("**/decisions/"):
        tab.keyboard.press("n")
    expect(yes).to_be_visible()
    assert list(Verdict.objects.order_by("pk").values_list("answer", flat=True)) == ["yes", "no"]
