from urllib.parse import urlsplit

import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.test import Client

from triage.accounts.invitations import accept_invitation, invited_user
from triage.accounts.models import AuditEvent, Organisation, User

PASSWORD = "four plain words together"


@pytest.fixture
def boss(api, make_user):
    return api(make_user("admin", username="boss"))


@pytest.fixture
def link(boss):
    person = {"username": "officer", "full_name": " Protection \n Officer", "role": "analyst"}
    answer = boss.post("/api/v1/invitations/", person).json()
    assert set(answer) == {"id", "username", "link"}
    return urlsplit(answer["link"]).path


@pytest.fixture
def officer(link):
    return User.objects.get(username="officer")


def join(client, link, password=PASSWORD, again=None):
    return client.post(link, {"password": password, "again": again or password})


def new_link(boss, user):
    return urlsplit(boss.post(f"/api/v1/users/{user.pk}/invitation/").json()["link"]).path


def test_a_link_outlives_previews_and_slips_but_works_once(link, client):
    assert "Protection Officer" in Client().get(link).text
    assert "too short" in join(client, link, "short").text
    assert "at most 200" in join(client, link, "long " * 50).text
    assert "differ" in join(client, link, again="something else").text
    assert join(client, link).url == "/"
    assert client.get("/api/v1/account/").json()["username"] == "officer"
    assert join(Client(), link, "another good password").status_code == 404
    assert Client().login(username="officer", password=PASSWORD)


def test_of_two_who_use_a_link_at_once_one_gets_in(link, officer):
    first, second = (invited_user(officer.pk, link.split("/")[-2]) for _ in range(2))
    assert accept_invitation(first, PASSWORD)
    assert not accept_invitation(second, "another good password")


def test_a_link_lasts_seven_days(wait, link, boss, officer):
    boss.put(f"/api/v1/users/{officer.pk}/", {"role": "viewer", "email": "officer@example.org"})
    wait(days=7)
    assert Client().get(link).status_code == 200
    wait(seconds=2)
    assert "no longer works" in Client().get(link).text


def test_a_link_opens_no_other_account(link, officer, make_user):
    assert Client().get(link.replace(f"/{officer.pk}/", f"/{make_user().pk}/")).status_code == 404


def test_a_newer_link_or_closing_the_account_ends_it(stopped_clock, link, boss, officer):
    newer = new_link(boss, officer)
    assert [Client().get(each).status_code for each in (link, newer)] == [404, 200]
    boss.post(f"/api/v1/users/{officer.pk}/closure/")
    assert boss.post(f"/api/v1/users/{officer.pk}/invitation/").status_code == 400
    boss.delete(f"/api/v1/users/{officer.pk}/closure/")
    assert join(Client(), newer).status_code == 404


def test_a_new_link_is_a_password_reset(boss, make_category, make_user, api, pages):
    abuse = make_category("abuse", restricted=True)
    officer = make_user(categories=[abuse], username="officer", full_name="Protection Officer")
    colleague, token, session = make_user(categories=[abuse]), api(officer), pages(officer)
    new_link(boss, officer)
    assert [each.get("/api/v1/account/").status_code for each in (token, session)] == [401, 401]
    (notice,) = api(colleague).get("/api/v1/access-notices/").json()["results"]
    assert notice["text"].startswith("boss reset the password of Protection Officer (officer)")


def test_a_link_does_not_get_round_a_second_factor(link, officer, client):
    TOTP.activate(officer, generate_totp_secret())
    assert join(client, link).url == "/login/code/"
    assert client.get("/api/v1/account/").status_code == 401


def test_nor_round_the_need_for_one(link, client):
    Organisation.objects.create(pk=1, requires_two_factor=True)
    join(client, link)
    assert client.get("/inbox/").url == "/account/"


def test_a_name_is_changed_by_its_owner_or_an_admin(boss, officer, api, pages, make_user):
    def put(**fields):
        return boss.put(f"/api/v1/users/{officer.pk}/", {"role": "analyst", **fields}).json()["full_name"]

    assert put() == "Protection Officer"
    assert put(full_name="") == ""
    own = api(officer).patch("/api/v1/account/", {"full_name": "Duty Officer", "role": "admin"}).json()
    assert (own["full_name"], own["role"]) == ("Duty Officer", "analyst")
    assert AuditEvent.objects.filter(action="name changed").first().detail == "officer: Duty Officer"
    admin = pages(make_user("admin"))
    assert all(
        "Duty Officer" in admin.get(path).text for path in ("/team/", f"/team/{officer.pk}/", "/rota/")
    )


def test_the_command_takes_a_full_name(deployment):
    deployment.run("add_user", "officer", "--role", "analyst", "--name", "Duty Officer")
    code = "from triage.accounts.models import User; user = User.objects.get(); print(user, user.name)"
    assert "officer Duty Officer" in deployment.run("shell", "-c", code).stdout
