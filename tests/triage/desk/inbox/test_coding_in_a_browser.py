import pytest
from playwright.sync_api import expect

from tests.support.harness import wait_until
from triage.categories.models import Category, Coding, Restriction, Verdict

ALL = "/inbox/?lane=all"

pytestmark = pytest.mark.standalone


@pytest.fixture(autouse=True)
def scheme(make_category, transactional_db):
    water, *_others = [make_category(name, name) for name in ("water", "food", "shelter")]
    Category.objects.filter(pk=make_category("pumps").pk).update(parent=water, definition="A broken pump.")


def answers(pk):
    return dict(Verdict.objects.filter(message=pk).values_list("category__slug", "answer"))


def test_digits_letters_and_enter_code_messages_with_no_link_and_alt_u_undoes(make_user, receive, browse):
    first, second, third = receive(
        "no water and no food", "the roof has gone", "hello to all of you out there"
    )
    tab = browse(make_user(), ALL)
    expect(tab.locator("#codes label:has(:checked)")).to_have_count(2)
    expect(tab.locator("#codes")).to_contain_text("Water · A broken pump.")
    order = [int(row.get_attribute("data-ids")) for row in tab.locator("#rows li[data-ids]").all()]
    digit = tab.locator("#codes label", has_text="Food").locator("kbd").inner_text()
    tab.context.set_offline(True)
    tab.keyboard.type(f"{digit}\nshe\npum\n\n\n")
    expect(tab.locator("#end")).to_be_visible()
    tab.context.set_offline(False)
    wait_until(lambda: Coding.objects.count() == 3)
    assert order[0] == first and {*order[1:]} == {second, third}
    assert [answers(pk) for pk in order] == [
        {"water": "yes", "food": "no"},
        {"shelter": "yes", "pumps": "yes"},
        {},
    ]

    tab.keyboard.press("Alt+u")
    wait_until(lambda: Coding.objects.count() == 2)
    tab.keyboard.press("ArrowUp")
    tab.locator("#codes").get_by_label("Pumps").uncheck()
    tab.keyboard.press("Enter")
    wait_until(lambda: answers(order[1]) == {"shelter": "yes", "pumps": "no"})


def test_removing_a_restricted_tick_asks_before_it_releases(abuse, make_user, receive, browse):
    (pk,) = receive("they raped the land")
    tab = browse(make_user("analyst", [abuse], is_limited=False), ALL)
    tab.once("dialog", lambda question: question.dismiss())
    tab.keyboard.type("1\n")
    expect(tab.locator("#rows .decided")).to_be_empty()
    tab.once("dialog", lambda question: question.accept())
    tab.keyboard.press("Enter")
    wait_until(lambda: Restriction.objects.get(message=pk).released)


def test_in_a_departments_queue_one_key_gives_it_to_another(make_user, receive, browse):
    (pk,) = receive("no water and no food")
    tab = browse(make_user("analyst", [Category.objects.get(slug="water")]), "/inbox/?category=water")
    expect(tab.locator("#codes li")).to_have_text(["1 Food"])
    tab.keyboard.type("1y")
    wait_until(lambda: answers(pk) == {"water": "yes", "food": "yes"})
