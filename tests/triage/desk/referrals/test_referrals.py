import pytest
from playwright.sync_api import expect

from triage.accounts.models import Team
from triage.categories.access.restrictions import restrict
from triage.categories.models import Cause, Verdict
from triage.desk.inbox.models import Need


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
    assert Need.objects.get(outcome="referred").due_at
    api(partner).post(url, {"accept": True})
    assert Need.objects.get(outcome="referred").due_at is None
    api(partner).post(url, {"accept": False})
    assert Need.objects.get(outcome="needs_action").due_at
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


@pytest.mark.parametrize("action", ["no", "unsure", "move", "dismiss", "spam"])
def test_ending_a_referred_case_warns_then_withdraws_and_undo_shares_nothing(
    action, accepted, refer, received, make_user, make_category, decide, api
):
    make_category("food")
    analyst, fields = make_user(), {"category": "water", "target": "food", "key": "k"}
    refer(analyst, accepted)
    warned = decide(analyst, action, accepted, **fields)
    assert warned.status_code == 409
    # One confirmation answers both, so both are said.
    assert Verdict.objects.get().user.username in warned.json()["detail"]
    assert "referred to Relief agency" in warned.json()["detail"]
    assert (len(received()), Need.objects.get().outcome) == (1, "referred")

    assert decide(analyst, action, accepted, overwrite=True, **fields).status_code == 200
    assert received() == []
    assert api(analyst).delete("/api/v1/decisions/k/").status_code == 204
    assert (received(), Need.objects.get().outcome) == ([], "needs_action")


def test_other_decisions_leave_a_referral_alone(accepted, refer, received, make_user, make_category, decide):
    make_category("food")
    analyst = make_user()
    refer(analyst, accepted)
    assert decide(analyst, "move", accepted, target="food").status_code == 200
    for action, category in [("no", "food"), ("yes", "water"), ("urgent", "water")]:
        assert decide(analyst, action, accepted, category=category).status_code == 200
    assert len(received()) == 1


def test_undoing_the_yes_warns_then_withdraws(water, receive, refer, received, make_user, decide, api):
    (pk,), analyst = receive("no water"), make_user()
    decide(analyst, "yes", pk, category="water", key="k")
    refer(analyst, pk)
    assert "referred to Relief agency" in api(analyst).delete("/api/v1/decisions/k/").json()["detail"]
    assert len(received()) == 1
    assert api(analyst).delete("/api/v1/decisions/k/", {"overwrite": True}).status_code == 204
    assert (received(), Need.objects.count(), Verdict.objects.count()) == ([], 0, 0)


def test_a_case_restricted_later_is_due_again_and_can_be_referred_with_a_ground(
    accepted, abuse, refer, received, partner, make_user, api
):
    cleared = make_user(categories=[abuse], is_limited=False)
    api(partner).post(f"/api/v1/referrals/{refer(cleared, accepted).json()['id']}/answer/", {"accept": True})
    restrict(abuse, [accepted], Cause.PERSON)
    assert received() == [] and Need.objects.get().due_at
    assert api(cleared).get(f"/api/v1/messages/{accepted}/referrals/").json()["results"][0]["suspended"]
    assert refer(cleared, accepted, ground="consent", ground_note="By phone").status_code == 200
    assert len(received()) == 1


def test_choices_outlast_a_redrawing(transactional_db, accepted, agency, make_user, browse, received, api):
    Team.objects.create(name="Another agency", is_partner=True)
    tab = browse(make_user(), f"/messages/{accepted}/")
    panels = tab.locator("#context")
    panels.get_by_role("button", name="Refer to a partner").click()
    expect(panels.locator("[name=partner]")).to_have_value("")
    panels.locator("[name=partner]").select_option(label=agency.name)
    for box in ("text", "place"):
        panels.locator(f"[name=shared][value={box}]").uncheck()
    tab.keyboard.press("Escape")
    api(make_user()).put(f"/api/v1/messages/{accepted}/translation/", {"text": "pas d'eau"})
    panels.get_by_label("Status").select_option("needs_action")
    expect(panels).to_contain_text("set the outcome")
    expect(panels).to_contain_text("translated it")

    panels.get_by_role("button", name="Refer to a partner").click()
    panels.get_by_role("button", name="Refer", exact=True).click()
    expect(panels).to_contain_text("Waiting for the partner")
    assert received()[0].keys() & {"text", "place", "translation"} == {"translation"}
    expect(panels.locator("[name=partner]")).to_have_value("")


@pytest.mark.parametrize("key", ["p", "u"])
def test_the_inbox_asks_before_it_withdraws(
    key, transactional_db, water, receive, refer, received, make_user, browse
):
    (pk,), analyst = receive("no water"), make_user()
    tab = browse(analyst, "/inbox/?category=water")
    with tab.expect_response("**/decisions/"):
        tab.keyboard.press("y")
    refer(analyst, pk)
    tab.locator("#rows li[data-ids] .sms").click()
    tab.keyboard.press(key)
    expect(tab.locator("#refusals")).to_contain_text("referred to Relief agency")
    expect(tab.locator("#refusals button:visible")).to_have_text(["Withdraw and go on", "Leave it"])
    assert len(received()) == 1
    with tab.expect_response(lambda answer: "/decisions/" in answer.url and answer.ok):
        tab.get_by_role("button", name="Withdraw and go on").click()
    assert received() == []


def test_blocking_the_sender_warns_then_withdraws(accepted, refer, received, supervisor, api):
    refer(supervisor, accepted)
    url = f"/api/v1/messages/{accepted}/sender/block/"
    assert (api(supervisor).post(url).status_code, len(received())) == (409, 1)
    assert (api(supervisor).post(url, {"overwrite": True}).status_code, received()) == (204, [])
