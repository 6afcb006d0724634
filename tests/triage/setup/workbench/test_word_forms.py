import pytest
from playwright.sync_api import expect

from triage.categories.backlog import pending_count
from triage.categories.matrix.ledger import rebuild_matrices
from triage.categories.models import Ledger, Restriction, Word, WordBase
from triage.core.regional import store_settings
from triage.governance.team.models import AccessNotice

WATER = "/api/v1/categories/water/"


def forms(client, url=WATER):
    listed = client.get(f"{url}forms/").json()["results"]
    return {each["text"]: [tuple(form.values()) for form in each["forms"]] for each in listed}


def matches(client):
    return [each["id"] for each in client.get(f"{WATER}queue/").json()["results"] if each["keyword_match"]]


def test_forms_are_counted_under_the_access_rule(expert, api, make_category, receive):
    store_settings(languages=["ha", "en"])
    make_category("water", "ruwa", "clean well", "ምግብ*")
    make_category("abuse", "fyade", restricted=True)
    receive("ruwan ruwan", "ruwan sha", "ruwa", "fyaden ruwanmu", "clean wells", "የምግብ")
    assert forms(api(expert)) == {
        "clean well": [("clean wells", 1, False)],
        "ruwa": [("ruwa", 1, False), ("ruwan", 2, False)],
        "ምግብ*": [("የምግብ", 1, False)],
    }
    assert len(api(expert).get("/api/v1/messages/", {"q": "ruwa"}).json()["results"]) == 3


def test_a_form_stays_out_until_it_is_put_back(expert, api, make_category, receive, work):
    def change(form, *, taken_out):
        answer = client.post(f"{WATER}forms/", {"text": "Generator", "form": form, "taken_out": taken_out})
        work()
        return answer

    client, _ = api(expert), make_category("water", "generator")
    right, wrong = receive("two generators", "a new generation")
    assert [change(form, taken_out=True).status_code for form in ("generator", "pump")] == [400, 400]
    for _ in range(2):
        change("Generation", taken_out=True)
    client.post(f"{WATER}keywords/", {"text": "generator", "language": "en"})
    work()
    assert matches(client) == [right]
    assert forms(client) == {"generator": [("generation", 1, True), ("generators", 1, False)]}
    change("generation", taken_out=False)
    assert set(matches(client)) == {right, wrong}
    client.post(f"{WATER}edits/{client.get(f'{WATER}edits/').json()['results'][0]['id']}/revert/")
    work()
    assert matches(client) == [right]


def test_a_form_keeps_its_place_and_the_focus_when_it_is_taken_out(browse, expert, make_category, receive):
    make_category("water", "generator")
    receive("two generators", "a new generation")
    tab = browse(expert, "/keywords/water/")
    tab.get_by_role("button", name="Take generation out").press("Enter")
    first = tab.locator("[name=taken_out]").first
    expect(first).to_have_accessible_name("Put generation back")
    expect(first).to_be_focused()


def test_a_form_that_is_taken_out_is_not_corrected_back_in(expert, api, make_category, receive, work):
    client, _ = api(expert), make_category("water", "borehole")
    (pk,) = receive("we need a new borehol for the village")
    assert "borehole" in client.get(f"/api/v1/messages/{pk}/").json()["read_as"]
    client.post(f"{WATER}forms/", {"text": "borehole", "form": "borehol", "taken_out": True})
    work()
    assert matches(client) == []


def test_a_restricted_form_is_missed_by_cleared_staff_and_hides_at_once_when_back(
    make_user, cleared, api, make_category, receive
):
    insider, admin = cleared(make_category("abuse", "rape", restricted=True)), api(make_user("admin"))
    body = {"text": "rape", "form": "raped"}
    admin.post("/api/v1/categories/abuse/forms/", body | {"taken_out": True})
    assert AccessNotice.objects.filter(recipient=insider, kind="keywords").exists()
    receive("she was raped")
    assert not Restriction.objects.exists()
    admin.post("/api/v1/categories/abuse/forms/", body | {"taken_out": False})
    assert Restriction.objects.count() == 1


def test_forms_are_proposed_for_a_language_with_no_grammar(expert, api, make_category, receive):
    def proposed():
        return {
            each["word"]: each["adds"] for each in client.get(f"{WATER}proposed-forms/").json()["results"]
        }

    store_settings(languages=["om", "en"])
    client, _ = api(expert), make_category("water", "bishaan", "boolla", "well")
    make_category("abuse", "gudeeddii", restricted=True)
    receive(
        "bishaanitti", "bishaanitti hin jiru", "bishaanicha", "gudeeddii bishaanirra", "wellness", "swell"
    )
    receive("boollota", "nyaata nyaatota", "daandda daanddota", "bool", "wellness", "swell")
    assert proposed() == {"bishaanitti": 2, "bishaanicha": 1, "boollota": 1}
    client.post(f"{WATER}keywords/", {"text": "bishaanicha"})
    client.post(f"{WATER}suggestions/dismiss/", {"text": "boollota"})
    assert proposed() == {"bishaanitti": 2}


@pytest.mark.parametrize("languages", ["am", ""])
def test_an_upgrade_makes_the_stored_words_again(expert, api, make_category, receive, work, languages):
    store_settings(languages=["am"])
    make_category("water", "ውሃ")
    make_category("abuse", "ጥቃት", restricted=True)
    plain, secret = receive("በውኃ", "ለጥቃቶች")
    for word in Word.objects.all():
        Word.objects.filter(pk=word.pk).update(stem=word.text)
    WordBase.objects.all().delete()
    Restriction.objects.all().delete()
    Ledger.objects.update(forms="", languages=languages)
    rebuild_matrices()
    assert (matches(api(expert)), pending_count()) == ([], bool(languages))
    work()
    assert matches(api(expert)) == [plain]
    assert Restriction.objects.get().message_id == secret
