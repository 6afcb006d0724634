import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from lexicons.errors import InputError
from tests.support.harness import wait_until
from tests.triage.browser.actions import follow
from triage.categories.catalogue import change_category, ensure_category, find_categories
from triage.categories.learning.scores import keyword_matches
from triage.categories.matrix.cache import current_matrix
from triage.categories.models import Category, Keyword, Verdict
from triage.categories.verdicts import set_verdicts

WATER = "/api/v1/categories/water/"


@pytest.fixture
def water(make_category):
    return make_category("water", "water", "well")


@pytest.fixture
def expert(api, make_user):
    return api(make_user("expert"))


def keywords():
    return dict(Keyword.objects.values_list("text", "strength"))


def test_a_preview_counts_what_a_keyword_would_add_and_saves_nothing(water, expert, receive):
    receive("the pump has no water", "the pump broke", "pumps are dry", "hello")
    preview = expert.post(f"{WATER}keywords/preview/", {"text": "pump"}).json()
    assert preview["added"] == 2
    assert {example["text"] for example in preview["examples"]} == {"the pump broke", "pumps are dry"}
    assert "pump" not in keywords()


def test_a_preview_of_an_exclusion_counts_what_it_would_let_go(water, expert, receive):
    receive("food as well", "water as well", "the well is dry")
    assert (
        expert.post(f"{WATER}keywords/preview/", {"text": "as well", "strength": "exclusion"}).json()[
            "removed"
        ]
        == 1
    )


@pytest.mark.parametrize(
    ("change", "added", "removed", "hinted"),
    [
        ({"text": "well", "strength": "hint"}, 0, 2, 2),
        ({"text": "pump", "strength": "hint"}, 0, 0, 1),
        ({"text": "well", "removal": True}, 0, 2, 0),
        ({"text": "as well", "removal": True}, 1, 0, 0),
        ({"text": "as well, pump"}, 2, 0, 0),
        ({"text": "well", "strength": "exclusion"}, 0, 2, 0),
        ({"text": "water"}, 0, 0, 0),
    ],
)
def test_the_preview_is_the_change(water, expert, receive, change, added, removed, hinted):
    def matching():
        return keyword_matches(current_matrix(), water.patterns())

    expert.post(f"{WATER}keywords/", {"text": "as well", "strength": "exclusion"})
    receive("the well is dry", "two wells", "well water", "food as well", "a pump", "pump water")
    preview, before = expert.post(f"{WATER}keywords/preview/", change).json(), matching()
    expert.post(f"{WATER}keywords/{'remove/' * ('removal' in change)}", change)
    assert ((matching() & ~before).sum(), (before & ~matching()).sum()) == (added, removed)
    assert (preview["added"], preview["removed"], preview["hinted"]) == (added, removed, hinted)


def test_a_restricting_keyword_shows_what_it_would_take_from_other_queues(
    water, make_category, make_user, api, receive
):
    make_category("food", "food")
    make_category("violence", "beaten", restricted=True)
    receive("my child needs food", "child has no food or water", "a child was beaten", "the child sings")
    preview = (
        api(make_user("admin"))
        .post("/api/v1/categories/violence/keywords/preview/", {"text": "child"})
        .json()
    )
    assert (preview["added"], preview["taken_from"]) == (3, [["food", 2], ["water", 1]])


def test_restricting_a_category_has_a_preview_and_takes_an_admin(
    water, expert, make_user, api, receive, listed
):
    receive("no water", "hello")
    admin = api(make_user("admin"))
    assert admin.get(f"{WATER}restriction/").json()["hidden"] == 1
    assert expert.post(f"{WATER}restriction/").status_code == 403
    admin.post(f"{WATER}restriction/")
    assert len(listed(make_user())) == 1
    assert expert.post(f"{WATER}keywords/remove/", {"text": "water"}).status_code == 404


def test_a_noisy_keyword_is_flagged_from_verdicts(water, expert, receive):
    set_verdicts(None, water, receive(*(f"all is well in camp {number}" for number in range(12))), "no")
    set_verdicts(None, water, receive("no water", "the well has no water"), "yes")
    records = {record["text"]: record for record in expert.get(f"{WATER}keywords/").json()["results"]}
    assert (records["well"]["matches"], records["well"]["accepted"], records["well"]["noisy"]) == (
        13,
        1,
        True,
    )
    assert (records["water"]["precision"], records["water"]["noisy"]) == (1, False)


def test_a_telling_word_is_suggested_until_dismissed_and_never_from_a_secret(
    water, make_category, expert, receive, work
):
    make_category("abuse", "raped", restricted=True)
    accepted = receive(
        *(f"{start} borehole without" for start in ["dry", "our", "fix a", "broken", "one", "old"])
    )
    accepted += receive(*[f"raped at zanzibar {number}" for number in range(8)])
    set_verdicts(None, water, accepted, "yes")
    set_verdicts(None, water, receive(*(f"school is shut {number}" for number in range(20))), "no")
    work()

    def suggested():
        return [item["word"] for item in expert.get(f"{WATER}suggestions/").json()["results"]]

    assert suggested() == ["borehole"]
    for text in ("boreholes", "bore*"):
        make_category("repairs", text)
        assert suggested() == []
        Keyword.objects.filter(text=text).delete()
    assert suggested() == ["borehole"]
    expert.post(f"{WATER}suggestions/dismiss/", {"text": "Boreholes"})
    assert suggested() == []


def test_two_experts_lose_nothing_and_a_revert_spares_later_edits(water, expert, api, make_user):
    colleague = make_user("expert")
    expert.post(f"{WATER}keywords/", {"text": "pump, tap\nbore hole"})
    api(colleague).post(f"{WATER}keywords/", {"text": "TAP; cistern", "strength": "hint"})
    newest, ours, _first = expert.get(f"{WATER}edits/").json()["results"]
    assert newest["user"] == colleague.username
    assert newest["steps"][0]["before"]["strength"] == "strong"
    expert.post(f"{WATER}edits/{ours['id']}/revert/")
    assert keywords() == {"water": "strong", "well": "strong", "TAP": "hint", "cistern": "hint"}


def test_exported_lists_import_as_they_were(water, expert):
    expert.post(f"{WATER}keywords/", {"text": "ماء, =eau, irrig*", "strength": "hint", "language": "ar"})
    before = set(Keyword.objects.values_list("text", "strength", "language"))
    exported = b"".join(expert.get("/api/v1/keyword-file/").streaming_content)
    Keyword.objects.all().delete()
    expert.post(
        "/api/v1/keyword-file/", {"file": SimpleUploadedFile("keywords.csv", exported)}, format="multipart"
    )
    assert set(Keyword.objects.values_list("text", "strength", "language")) == before


def test_a_file_cannot_change_a_list_that_the_expert_may_not_edit(make_category, expert):
    make_category("abuse", "raped", restricted=True)
    file = SimpleUploadedFile("keywords.csv", b"category,keyword,strength\nAbuse,raped,hint\n")
    assert expert.post("/api/v1/keyword-file/", {"file": file}, format="multipart").status_code == 403
    assert keywords() == {"raped": "strong"}


def test_starter_lists_come_restricted_where_they_must_and_keep_local_changes(expert, api, make_user):
    body = {"names": ["Water", "Abuse"], "languages": ["en", "sw"]}
    assert expert.post("/api/v1/starter-lists/", body).status_code == 403
    admin = api(make_user("admin"))
    admin.post("/api/v1/starter-lists/", body)
    expert.post(f"{WATER}keywords/", {"text": "maji", "strength": "hint"})
    admin.post("/api/v1/starter-lists/", body)
    assert dict(Category.objects.values_list("slug", "restricted")) == {"water": False, "abuse": True}
    assert keywords()["maji"] == "hint"


def test_a_renamed_category_keeps_its_address_and_frees_its_old_name(water, expert):
    assert expert.patch(WATER, {"name": "WASH"}).json()["slug"] == "water"
    assert expert.post("/api/v1/categories/", {"name": "wash"}).status_code == 400
    new = ensure_category(None, "Water")
    assert (new.slug, ensure_category(None, "water"), find_categories(["water"])) == ("water-2", new, [water])
    expert.post("/api/v1/categories/", {"name": "Aid"})
    expert.post("/api/v1/categories/water-2/merge/", {"into": "aid"})
    assert expert.patch(WATER, {"name": "Water"}).json()["slug"] == "water"


def test_a_file_does_not_make_an_open_category_from_the_old_name_of_a_restricted_one(make_category):
    change_category(None, make_category("abuse", "raped", restricted=True), name="Protection")
    with pytest.raises(InputError, match="now called “Protection”"):
        ensure_category(None, "Abuse")


def test_log_in_decide_undo_add_a_keyword_and_see_an_old_message_rise(
    water, make_user, receive, browse, work
):
    receive("no water here", "hello", "thank you", "our cistern cracked", "good morning")
    user = make_user("expert")
    user.set_password("a long enough phrase")
    user.save()
    tab = browse(None)
    tab.get_by_label("Username").fill(user.username)
    tab.get_by_label("Password").fill("a long enough phrase")
    tab.keyboard.press("Enter")
    expect(tab.locator("#summary mark")).to_have_text("water")

    tab.keyboard.press("Enter")
    wait_until(Verdict.objects.exists)
    tab.keyboard.press("Alt+u")
    wait_until(lambda: not Verdict.objects.exists())
    expect(tab.locator("#summary mark")).to_have_text("water")

    tab.goto("/keywords/water/")
    tab.get_by_label("Add keywords").fill("cistern")
    expect(tab.locator("#preview")).to_contain_text("It would add 1 message.")
    tab.get_by_role("button", name="Save").first.click()
    expect(tab.get_by_role("heading", name="3 keywords")).to_be_visible()
    expect(tab.locator("#preview")).to_be_empty()
    tab.get_by_role("button", name="Remove well…").click()
    expect(tab.get_by_text("The same messages would match.")).to_be_visible()
    tab.get_by_role("button", name="Remove well", exact=True).click()
    expect(tab.get_by_role("heading", name="2 keywords")).to_be_visible()
    work()
    follow(tab.get_by_role("link", name="Open its queue"))
    assert sorted(tab.locator("#rows li:not([data-below]) mark").all_text_contents()) == ["cistern", "water"]
