import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests.triage.browser.actions import follow
from triage.accounts.models import Team, User
from triage.detection.alerts.models import Shift
from triage.detection.alerts.rota import on_duty


@pytest.fixture
def change(api, admin):
    return lambda user, **fields: api(admin).put(f"/api/v1/users/{user.pk}/", {"role": user.role, **fields})


@pytest.fixture
def told(api):
    return lambda user: [item["text"] for item in api(user).get("/api/v1/access-notices/").json()["results"]]


def test_someone_can_be_cleared_yet_unlimited(abuse, make_category, make_user, receive, change, listed):
    make_category("water", "water")
    secret, plain = receive("she was raped", "thank you")
    analyst = make_user()
    change(analyst, categories=["abuse"])
    assert sorted(listed(analyst)) == [secret, plain]
    change(analyst, categories=["abuse"], is_limited=True)
    assert listed(analyst) == [secret]
    assert change(analyst, categories=["water"]).json()["is_limited"]
    assert listed(analyst) == []


def test_a_new_clearance_is_announced_to_the_cleared_until_each_dismisses_it(
    abuse, admin, make_user, change, told, pages
):
    first, second, outsider = make_user(categories=[abuse]), make_user(categories=[abuse]), make_user()
    change(admin, categories=["abuse"])
    text = "admin1 cleared admin1 for abuse."
    assert [told(user) for user in (first, second, outsider, admin)] == [[text], [text], [], []]
    client, url = pages(first), f"/api/v1/access-notices/{first.access_notices.get().pk}/"
    assert pages(admin).delete(url).status_code == 404
    assert text in client.get("/account/").text
    client.delete(url)
    assert text not in client.get("/account/").text
    assert told(second) == [text]


def test_taking_the_last_clearance_away_is_announced_to_its_holder(abuse, make_user, change, told):
    cleared = make_user(categories=[abuse])
    change(cleared)
    assert told(cleared) == ["admin1 took away your clearance for abuse."]


def test_resetting_a_cleared_login_is_announced_and_ends_its_sessions(
    abuse, admin, make_user, api, pages, told
):
    cleared, colleague = make_user(categories=[abuse]), make_user(categories=[abuse])
    session, script = pages(cleared), api(cleared)
    api(admin).delete(f"/api/v1/users/{cleared.pk}/two-factor/")
    assert session.get("/account/").status_code == 302
    password = api(admin).post(f"/api/v1/users/{cleared.pk}/password/").json()["password"]
    assert User.objects.get(pk=cleared.pk).check_password(password)
    assert script.get("/api/v1/messages/").status_code == 401
    assert [text.split(" of ")[0] for text in told(colleague)] == [
        "admin1 reset the password",
        "admin1 reset the two-factor login",
    ]
    assert api(admin).post(f"/api/v1/users/{admin.pk}/password/").status_code == 400


def test_a_new_way_into_restricted_referrals_is_announced(
    abuse, admin, make_user, receive, api, decide, told
):
    cleared, agency = make_user(categories=[abuse]), Team.objects.create(name="Shelter", is_partner=True)
    (pk,) = receive("she was raped")
    decide(cleared, "yes", pk, category="abuse")
    referral = {"partner": agency.pk, "shared": ["text"], "ground": "consent", "ground_note": "by phone"}
    api(cleared).post(f"/api/v1/messages/{pk}/referrals/", {"category": "abuse", **referral})
    api(admin).post("/api/v1/users/", {"username": "guest", "role": "partner", "team": agency.pk})
    assert told(cleared) == ["admin1 gave guest access to an agency's referrals from abuse."]


def test_closing_an_account_returns_its_work_and_ends_its_access(
    abuse, admin, make_user, receive, api, pages, listed, settings
):
    leaver, (pk,) = make_user(categories=[abuse], email="a@example.org"), receive("thank you")
    settings.EMAIL_ENABLED = True
    Shift.objects.create(user=leaver, days=list(range(7)))
    api(admin).post("/api/v1/assignments/", {"messages": [pk], "assignee": f"user-{leaver.pk}"})
    session, script = pages(leaver), api(leaver)
    assert on_duty(timezone.now())
    api(admin).post(f"/api/v1/users/{leaver.pk}/closure/")
    assert listed(admin, assignee="nobody") == [pk]
    assert not on_duty(timezone.now())
    api(admin).delete(f"/api/v1/users/{leaver.pk}/closure/")
    assert [client.get("/api/v1/messages/").status_code for client in (session, script)] == [401, 401]
    assert User.objects.get(pk=leaver.pk).is_active
    assert not leaver.categories.exists()


def test_the_last_admin_stays(admin, make_user, api, change):
    make_user("admin", is_active=False)
    assert "last admin" in change(admin, role="viewer").json()["detail"]
    assert "last admin" in api(admin).post(f"/api/v1/users/{admin.pk}/closure/").json()["detail"]
    make_user("admin")
    assert change(admin, role="viewer").json()["role"] == "viewer"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"username": "ADMIN1"}, "already a user"),
        ({"username": "a b"}, "valid username"),
        ({"team": 999}, "no such team"),
        ({"categories": ["nowhere"]}, "no category named"),
        ({"role": "partner", "categories": ["abuse"]}, "no categories"),
    ],
)
def test_a_mistake_adds_nobody(abuse, admin, api, fields, cause):
    answer = api(admin).post("/api/v1/users/", {"username": "new", "role": "analyst", **fields})
    assert cause in answer.json()["detail"]
    assert (User.objects.count(), Team.objects.count()) == (1, 0)


def test_staff_belong_to_departments_and_partners_to_agencies(admin, make_user, api, change):
    client, analyst = api(admin), make_user()
    department = client.post("/api/v1/teams/", {"name": "Health"}).json()["id"]
    agency = client.post("/api/v1/teams/", {"name": "Relief", "is_partner": True}).json()["id"]
    assert client.post("/api/v1/teams/", {"name": "health"}).status_code == 400
    assert [change(analyst, team=team).status_code for team in (agency, department)] == [400, 200]
    assert [client.delete(f"/api/v1/teams/{team}/").status_code for team in (agency, department)] == [
        400,
        204,
    ]


def test_the_first_run_leads_from_nothing_to_a_ranked_message(admin, browse, work):
    tab = browse(admin)
    follow(tab.get_by_role("link", name="Finish setting up"))
    tab.get_by_label("Name of the organisation").fill("Relief line")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    expect(tab.get_by_text("model-written")).to_be_visible()
    tab.get_by_label("Abuse", exact=True).check()
    tab.get_by_role("button", name="Add the lists").click()
    expect(tab.get_by_text("Say who is cleared.")).to_be_visible()
    tab.get_by_label(admin.username).check()
    follow(tab.get_by_role("button", name="Add the lists"))
    tab.get_by_label("Or type one").fill("the borehole is broken")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("Stored.")).to_be_visible()
    work()
    tab.get_by_role("link", name="First in Water").wait_for()

    follow(tab.get_by_role("link", name="Add a person"))
    tab.get_by_label("Username").fill("officer")
    tab.get_by_label("Abuse", exact=True).check()
    tab.get_by_role("button", name="Add", exact=True).click()
    expect(tab.locator("[data-field=link]")).not_to_be_empty()
    officer = User.objects.get(username="officer")
    assert f"/join/{officer.pk}/" in tab.locator("[data-field=link]").inner_text()
    assert ([category.name for category in officer.categories.all()], officer.is_limited) == (
        ["Abuse"],
        False,
    )

    tab.goto("/start/")
    follow(tab.get_by_role("button", name="Finish"))
    assert "Finish setting up" not in tab.content()
