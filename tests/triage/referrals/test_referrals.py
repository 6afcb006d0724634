import pytest
from playwright.sync_api import expect

from triage.accounts.models import Team
from triage.inbox.models import Case


@pytest.fixture
def agency(db):
    return Team.objects.create(name="Relief agency", is_partner=True)


@pytest.fixture
def partner(agency, make_user):
    return make_user("partner", team=agency)


@pytest.fixture
def accepted(make_category, make_user, receive, decide):
    make_category("water", "water")
    (pk,) = receive("no water, call 0772999888", sender="+256772123456", place="Kotido")
    decide(make_user(), "yes", pk, category="water")
    return pk


@pytest.fixture
def refer(api, agency):
    def post(user, pk, category="water", shared=("text",), **fields):
        body = {"category": category, "partner": agency.pk, "shared": shared, **fields}
        return api(user).post(f"/api/v1/messages/{pk}/referrals/", body)

    return post


@pytest.fixture
def received(api, partner):
    return lambda: api(partner).get("/api/v1/referrals/").json()["results"]


def test_a_partner_gets_the_chosen_fields_and_nothing_else(
    accepted, refer, received, partner, make_user, api
):
    analyst = make_user()
    api(analyst).put(f"/api/v1/messages/{accepted}/translation/", {"text": "pas d'eau"})
    refer(analyst, accepted, shared=["text", "translation"])
    (referral,) = received()
    assert (referral["text"], referral["translation"]) == ("no water, call ••••••••••", "pas d'eau")
    assert not {"number", "place", "received_at"} & referral.keys()
    assert api(partner).get(f"/api/v1/messages/{accepted}/").status_code == 403
    other = make_user("partner", team=Team.objects.create(name="Other", is_partner=True))
    assert api(other).get("/api/v1/referrals/").json()["results"] == []


def test_sharing_a_number_takes_the_permission(accepted, refer, received, make_user):
    assert refer(make_user(), accepted, shared=["number"]).status_code == 400
    refer(make_user(may_see_numbers=True), accepted, shared=["number"])
    assert received()[0]["number"] == "+256772123456"


def test_a_case_stays_due_until_the_partner_accepts_and_returns_if_handed_back(
    accepted, refer, partner, make_user, api, received
):
    url = f"/api/v1/referrals/{refer(make_user(), accepted).json()['id']}/answer/"
    assert Case.objects.get(outcome="referred").due_at
    api(partner).post(url, {"accept": True})
    assert Case.objects.get(outcome="referred").due_at is None
    api(partner).post(url, {"accept": False})
    assert Case.objects.get(outcome="needs_action").due_at
    assert received() == []


def test_a_withdrawn_referral_is_gone_for_the_partner(accepted, refer, received, make_user, api):
    analyst = make_user()
    api(analyst).delete(f"/api/v1/referrals/{refer(analyst, accepted).json()['id']}/")
    assert received() == []


def test_a_restricted_referral_records_its_ground(make_category, make_user, receive, decide, refer, received):
    officer = make_user("analyst", [make_category("abuse", "raped", restricted=True)])
    (pk,) = receive("a child was raped")
    decide(officer, "yes", pk, category="abuse")
    assert refer(officer, pk, "abuse").status_code == 400
    made = refer(officer, pk, "abuse", ground="child_protection", ground_note="She is 12.")
    assert made.json()["ground"] == "child_protection"
    assert received()[0]["text"] == "a child was raped"


def test_restricting_a_message_hides_its_earlier_referral(
    accepted, refer, received, make_category, make_user, decide
):
    make_category("abuse", restricted=True)
    refer(make_user(), accepted)
    decide(make_user(), "move", accepted, target="abuse")
    assert received() == []


def test_a_referral_in_the_browser(accepted, partner, make_user, browse):
    tab = browse(make_user(), "/inbox/?category=water&state=to_do")
    tab.get_by_text("Refer to a partner").click()
    tab.get_by_role("checkbox", name="Place").uncheck()
    tab.get_by_label("Note for the partner").fill("Needs a truck")
    tab.get_by_role("button", name="Refer", exact=True).click()
    expect(tab.locator("#context")).to_contain_text("Waiting for the partner")

    theirs = browse(partner)
    expect(theirs.locator("main")).to_contain_text("Needs a truck")
    expect(theirs.locator("main")).not_to_contain_text("Kotido")
    theirs.get_by_role("button", name="Accept").click()
    expect(theirs.locator(".badge")).to_have_text("Accepted")
    assert Case.objects.get().due_at is None
