import pytest
from playwright.sync_api import expect

from triage.categories.models import Category

RUMOURS = [f"they say the vaccine makes {who} sterile" for who in ("men", "women", "girls")]


@pytest.fixture
def code(api):
    def post(user, messages, **fields):
        body = {"name": "Sterility", "messages": messages, "reply": "It is safe.", **fields}
        return api(user).post("/api/v1/codes/", body)

    return post


def test_a_group_becomes_a_code_once(code, expert, receive, listed, make_category):
    make_category("rumours")
    *group, later = receive(*RUMOURS, "is it true that we will be sterile")
    fields = {"parent": "rumours", "keywords": "sterile", "key": "once"}
    assert [code(expert, group, **fields).status_code for _ in range(2)] == [200, 200]
    assert "already a category" in code(expert, group).json()["detail"]
    assert sorted(listed(expert, category="sterility", state="accepted")) == group
    assert listed(expert, category="sterility") == [later]
    assert [each.text for each in Category.objects.get(parent__slug="rumours").reply_templates.all()] == [
        "It is safe."
    ]


def test_nothing_is_made_from_a_hidden_message_or_for_a_hidden_parent(code, abuse, admin, receive, pages):
    plain, secret = receive("hello", "she was raped")
    assert code(admin, [plain, secret]).status_code == 404
    assert "cleared for abuse" in code(admin, [plain], parent="abuse").json()["detail"]
    assert code(admin, [plain], reply="Dear {nonsense}").status_code == 400
    assert list(Category.objects.all()) == [abuse]
    page = pages(admin).get("/new-code/", {"ids": f"{plain},{secret}"}).text
    assert "1 message gets a yes" in page
    assert "raped" not in page


def test_under_a_restricted_parent_the_group_is_hidden(code, abuse, admin, cleared, receive, listed):
    insider, group = cleared(abuse, role="expert"), receive(*RUMOURS)
    code(insider, group, parent="abuse")
    assert (listed(admin), sorted(listed(insider))) == ([], group)


def test_an_expert_codes_a_group_and_merges_it_in_a_browser(browse, expert, water, receive):
    receive(*RUMOURS)
    tab = browse(expert, "/inbox/groups/")
    tab.get_by_role("link", name="Make a category").click()
    tab.get_by_label("Name", exact=True).fill("Sterility")
    tab.get_by_role("button", name="Make the category").click()
    tab.wait_for_url("**category=sterility*")
    tab.goto("/keywords/sterility/")
    tab.get_by_text("Move, merge or archive").click()
    tab.get_by_label("Merge it into").select_option("water")
    tab.get_by_role("button", name="Merge…").click()
    expect(tab.locator("#plan")).to_contain_text("Verdicts (3)")
    tab.get_by_role("button", name="Merge them").click()
    tab.wait_for_url("**/keywords/water/")
    assert water.verdicts.count() == 3
