from playwright.sync_api import expect

from tests.support.harness import wait_until
from triage.categories.models import Verdict


def test_a_key_past_the_end_of_the_list_leaves_the_last_decision_alone(
    make_category, make_user, receive, browse
):
    make_category("water", "water")
    receive("no water here", "the water is brown")
    tab = browse(make_user(), "/inbox/?category=water")
    tab.keyboard.type("yyn")
    expect(tab.locator("#end")).to_contain_text("End of the list")
    expect(tab.locator("#rows .decided")).to_have_text(["Yes", "Yes"])

    tab.locator("#rows li[aria-current] .sms").click()
    tab.keyboard.type("n")
    wait_until(lambda: sorted(Verdict.objects.values_list("answer", flat=True)) == ["no", "yes"])
