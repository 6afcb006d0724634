import pytest
from playwright.sync_api import expect

from tests.support.harness import wait_until
from triage.categories.models import Verdict

QUEUE = "/inbox/?category=water"


@pytest.fixture
def water(make_category, transactional_db):
    return make_category("water", "water")


def answers():
    return dict(Verdict.objects.values_list("message_id", "answer"))


def open_ids(tab):
    return int(tab.locator("#rows li[aria-current]").get_attribute("data-ids"))


def test_fifty_quick_key_presses_decide_fifty_messages(water, make_user, receive, browse):
    receive(*(f"no water in block {number}" for number in range(70)))
    tab = browse(make_user(), QUEUE)
    expect(tab.locator("#rows li[data-ids]")).to_have_count(70)
    order = [int(row.get_attribute("data-ids")) for row in tab.locator("#rows li[data-ids]").all()[:50]]
    tab.keyboard.type("ynnyy" * 10)
    wait_until(lambda: Verdict.objects.count() == 50)
    assert answers() == {
        pk: {"y": "yes", "n": "no"}[key] for pk, key in zip(order, "ynnyy" * 10, strict=True)
    }
    expect(tab.locator("#rows li[data-ids]")).to_have_count(70)


def test_a_move_by_keyboard_and_one_key_to_restrict(water, make_category, make_user, receive, browse, listed):
    make_category("food")
    make_category("abuse", restricted=True)
    receive("water one", "water two")
    analyst = make_user()
    tab = browse(analyst, QUEUE)
    moved = open_ids(tab)
    tab.keyboard.type("mfo\nr")
    wait_until(lambda: listed(analyst) == [moved])
    assert listed(analyst, category="food", state="accepted") == [moved]


def test_two_analysts_collide(water, make_user, receive, browse):
    (pk,) = receive("no water")
    first_user = make_user()
    first = browse(first_user, QUEUE)
    expect(first.locator("#context")).to_contain_text(f"#{pk}")
    wait_until(first_user.claims.exists)
    second = browse(make_user(), QUEUE)
    expect(second.locator("#context")).to_contain_text(f"{first_user.username} has this message open")

    first.keyboard.press("y")
    wait_until(answers)
    second.keyboard.press("n")
    expect(second.locator("#refusals")).to_contain_text(f"{first_user.username} already answered")
    assert answers() == {pk: "yes"}
    second.get_by_role("button", name="Use mine").click()
    wait_until(lambda: answers() == {pk: "no"})


def test_arrivals_are_counted_and_do_not_move_the_list(water, make_user, receive, browse):
    receive("no water")
    tab = browse(make_user(), QUEUE)
    receive("water water", "dirty water")
    tab.keyboard.press("e")
    expect(tab.locator("#arrivals")).to_contain_text("2 new")
    expect(tab.locator("#rows li[data-ids]")).to_have_count(1)


def test_the_open_message_is_assigned_from_its_panel(water, make_user, receive, browse, listed):
    ids, colleague = receive("no water"), make_user()
    panel = browse(make_user(), QUEUE).locator("#context details:has([name=assignee])")
    panel.locator("summary").click()
    panel.get_by_label("Assign to").select_option(label=colleague.username)
    panel.get_by_role("button", name="Assign").click()
    expect(panel.locator("summary")).to_contain_text(colleague.username)
    expect(panel.locator("option")).to_have_count(3)
    assert listed(colleague, lane="mine") == ids
