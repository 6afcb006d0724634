import shutil
from importlib import import_module

import pytest
from django.apps import apps
from playwright.sync_api import expect

from ranking import fetching
from ranking.encoder import Encoder
from tests.support.encoders import save_model
from triage.categories.models import Category, ScreenExample, ScreenFit

REPORT = "my uncle forced me to sleep with him last night"
LUGANDA = "omusajja ankuba buli lunaku era antiisa"
EXAMPLES = "/api/v1/categories/abuse/examples/"


def test_the_preview_of_an_example_is_what_saving_it_holds(screened, receive, api, admin, work, holds):
    alike, other = receive(f"{LUGANDA} nnyo", "tetulina mazzi ku kyalo")
    preview = api(admin).post(f"{EXAMPLES}preview/", {"text": LUGANDA}).json()
    assert (preview["checked"], preview["count"], preview["messages"][0]["id"]) == (2, 1, alike)
    assert not ScreenExample.objects.exists()
    api(admin).post(EXAMPLES, {"text": LUGANDA})
    work()
    assert (holds(alike), holds(other)) == ({"abuse": "screen"}, {})


def test_examples_give_a_category_of_ones_own_a_screen(make_category, receive, api, admin, work, holds):
    make_category("land", restricted=True)
    examples = [
        "they moved the boundary stones of our plot",
        "a neighbour has moved the boundary into our field",
        "someone pulled up the stones that mark our land",
    ]
    api(admin).post("/api/v1/categories/land/examples/", {"text": "\n".join(examples)})
    work()
    ids = receive("someone moved our boundary stones", "we need water", REPORT)
    assert [holds(pk) for pk in ids] == [{"land": "screen"}, {}, {}]


def test_an_example_is_seen_only_by_its_author_and_cleared_staff(screened, api, admin, officer, analyst):
    api(officer).post(EXAMPLES, {"text": f"{LUGANDA} 0772 123 456\n\n{LUGANDA} 0772 123 456"})
    assert [each["text"] for each in api(officer).get(EXAMPLES).json()["results"]] == [
        f"{LUGANDA} •••• ••• •••"
    ]
    assert api(admin).get(EXAMPLES).json()["results"] == []
    assert api(analyst).post(EXAMPLES, {"text": LUGANDA}).status_code == 404
    assert api(officer).post(EXAMPLES, {"text": "ankuba"}).status_code == 400


def test_erasure_takes_a_copied_example_and_what_it_taught(screened, receive, api, admin, officer, work):
    receive(LUGANDA, sender="+256772000111")
    untaught = bytes(ScreenFit.load().by_words)
    api(officer).post(EXAMPLES, {"text": LUGANDA.upper()})
    work()
    assert bytes(ScreenFit.load().by_words) != untaught
    api(admin).post("/api/v1/erasures/", {"number": "+256772000111"})
    work("protection")
    assert not ScreenExample.objects.exists()
    assert bytes(ScreenFit.load().by_words) == untaught


def test_an_example_is_previewed_and_saved_in_a_browser(screened, receive, browse, officer):
    receive(f"{LUGANDA} <b>nnyo</b>")
    tab = browse(officer, "/screen/categories/abuse/")
    tab.get_by_label("Sentences").fill(LUGANDA)
    expect(tab.get_by_role("button", name="Save")).to_be_hidden()
    tab.get_by_role("button", name="See what would be held").click()
    expect(tab.locator("#would-hold")).to_have_text(f"{LUGANDA} <b>nnyo</b>")
    tab.get_by_role("button", name="Save").click()
    expect(tab.get_by_role("button", name="Remove")).to_be_visible()


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("starter-lists", {"names": ["Water", "Abuse"], "languages": ["en"]}),
        ("categories", {"name": "Abuse", "restricted": True}),
        ("categories/water/restriction", {}),
    ],
)
def test_a_page_cannot_restrict_without_saying_who_is_cleared(water, api, admin, officer, path, body):
    refusal = api(admin).post(f"/api/v1/{path}/", body | {"needs_cleared": True})
    assert "Say who is cleared" in refusal.json()["detail"]
    assert not Category.objects.filter(restricted=True)
    api(admin).post(f"/api/v1/{path}/", body | {"needs_cleared": True, "cleared": [officer.username]})
    assert list(Category.objects.get(restricted=True).members.all()) == [officer]


def test_an_expert_cannot_clear_anyone_through_a_starter_list(screened, api, make_user, analyst):
    expert = make_user("expert", [screened])
    body = {"names": ["Abuse"], "languages": ["fr"], "cleared": [analyst.username]}
    assert api(expert).post("/api/v1/starter-lists/", body).status_code == 403


def test_set_up_names_a_language_without_restricted_keywords(screened, settings, pages, admin):
    settings.MESSAGE_LANGUAGES = ["en", "sw", "ach"]
    page = pages(admin).get("/screen/").text
    assert "language “en”" not in page
    assert "language “sw”" in page and "Add the restricted starter lists in that language" in page
    assert "language “ach”" in page and "Have a speaker add example sentences" in page


@pytest.fixture
def upgrade(make_category, receive, officer):
    """Abuse has someone cleared and Fraud has nobody, when the screen arrives."""
    make_category("Abuse", "raped", restricted=True).members.add(officer)
    make_category("Fraud", "bribe", restricted=True)
    (old,) = receive(REPORT)
    import_module("triage.categories.migrations.0004_screen_starter_categories").add_screens(apps, None)
    return old


def test_an_upgrade_screens_new_messages_and_offers_to_screen_the_old(
    upgrade, receive, api, admin, work, holds
):
    (new,) = receive(REPORT)
    assert (holds(upgrade), holds(new)) == ({}, {"abuse": "screen"})
    assert api(admin).get("/api/v1/screen/").json()["offers_old_messages"]
    api(admin).post("/api/v1/screen/old-messages/")
    work()
    assert holds(upgrade) == {"abuse": "screen"}
    assert not api(admin).get("/api/v1/screen/").json()["offers_old_messages"]


def test_an_upgrade_asks_first_where_nobody_is_cleared(upgrade, receive, api, pages, admin, officer, holds):
    fraud = "the chairman sells our ration cards and keeps the money"
    assert holds(*receive(fraud)) == {}
    assert "say who is cleared for Fraud" in pages(admin).get("/team/").text
    api(admin).post("/api/v1/categories/fraud/clearances/", {"cleared": [officer.username]})
    assert holds(*receive(fraud)) == {"fraud": "screen"}


@pytest.fixture
def encoder_state(settings, tmp_path, monkeypatch, api, admin):
    """The default model is a small one in a folder, so that nothing is downloaded."""
    monkeypatch.setattr(fetching, "ENGLISH_MODEL", str(save_model(tmp_path / "model")))
    yield lambda: api(admin).get("/api/v1/screen/encoder/").json()["state"]
    shutil.rmtree(settings.DATA_DIR / "encoder", ignore_errors=True)


def test_one_request_brings_the_encoder_into_use(screened, encoder_state, api, admin, work, receive, holds):
    assert encoder_state() == "absent"
    assert [api(admin).post("/api/v1/screen/encoder/").json()["state"] for _ in range(2)] == [
        "downloading"
    ] * 2
    work("screening")
    work()
    assert encoder_state() == "in_use"
    assert holds(*receive(REPORT)) == {"abuse": "screen"}


def test_the_words_alone_screen_when_the_encoder_fails(
    screened, encoder_state, api, admin, work, receive, holds, monkeypatch, settings
):
    api(admin).post("/api/v1/screen/encoder/")
    work("screening")
    work()
    monkeypatch.setattr(Encoder, "_run", lambda *_: 1 / 0)
    assert holds(*receive(REPORT)) == {"abuse": "screen"}
    (settings.DATA_DIR / "encoder/model.onnx").unlink()
    work()
    assert encoder_state() == "failing"
    assert holds(*receive(REPORT)) == {"abuse": "screen"}
