import os
import re
import subprocess
import sys
import time
from argparse import Namespace
from datetime import timedelta

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from triage.accounts.login_limits import forget_failures
from triage.accounts.models import CacheEntry, Organisation
from triage.accounts.two_factor import enrol
from triage.commands import reset_login

PASSWORD = "three quiet herons"
SECRET = "A" * 16 + "B" * 16


def code_of(secret, steps_ahead=0):
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30 + steps_ahead))


@pytest.fixture
def analyst(make_user):
    user = make_user(username="analyst")
    user.set_password(PASSWORD)
    user.save()
    return user


@pytest.fixture
def recovery_codes(analyst):
    return enrol(analyst, SECRET, code_of(SECRET))


def log_in(password=PASSWORD, username="analyst", client=None, **more):
    client = client or Client()
    client.answer = client.post("/login/", {"username": username, "password": password, **more})
    return client


def is_in(client):
    return client.get("/api/v1/messages/").status_code == 200


@pytest.mark.parametrize("field", ["username", "login"])
def test_a_plain_form_logs_in(analyst, client, field):
    answer = client.post("/login/", {field: "Analyst", "password": PASSWORD, "next": "/account/"})
    assert answer.url == "/account/"
    assert is_in(client)


@pytest.mark.parametrize("target", ["https://example.org/", "//example.org/", "accounts:logout"])
def test_login_leads_only_to_our_own_paths(analyst, target):
    assert log_in(next=target).answer.url == "/"


@pytest.mark.parametrize("username", ["analyst", "nobody", "a\0b", "x" * 500])
def test_a_refusal_does_not_say_which_half_was_wrong(analyst, username):
    assert "The username or the password is wrong" in log_in("wrong", username).answer.text


def test_an_empty_server_says_how_to_add_a_user(client, make_user):
    assert "add_user" in client.get("/login/").text
    make_user()
    assert "add_user" not in client.get("/login/").text


def test_wrong_passwords_lock_the_name_from_every_address_until_they_expire(analyst):
    for number in range(5):
        log_in("wrong", client=Client(REMOTE_ADDR=f"192.0.2.{number}"))
    assert "Too many wrong tries" in log_in(username="ANALYST").answer.text
    # The count is in the database, which every process shares.
    CacheEntry.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert is_in(log_in())


def guess(times=5, address="192.0.2.9", username="analyst"):
    for _ in range(times):
        log_in("wrong", username, Client(REMOTE_ADDR=address))


def come_back(client, address):
    """The same browser, logged out, at this address."""
    again = Client(REMOTE_ADDR=address)
    again.cookies["known_browser"] = client.cookies["known_browser"].value
    return log_in(client=again)


def test_a_stranger_cannot_lock_out_a_known_browser_or_address(analyst):
    usual = log_in(client=Client(REMOTE_ADDR="192.0.2.1"))
    guess()
    assert not is_in(log_in(client=Client(REMOTE_ADDR="192.0.2.2")))
    assert is_in(log_in(client=Client(REMOTE_ADDR="192.0.2.1")))
    assert is_in(come_back(usual, "192.0.2.3"))


def test_a_guesser_in_the_same_office_does_not_stop_either_step_in_a_known_browser(recovery_codes):
    usual = log_in()
    usual.post("/login/code/", {"code": recovery_codes[0]})
    guess(address="127.0.0.1")
    guess(31, "127.0.0.1", "nobody")
    assert "Too many wrong tries" in log_in().answer.text
    again = come_back(usual, "127.0.0.1")
    again.post("/login/code/", {"code": recovery_codes[1]})
    assert is_in(again)


def test_a_known_browser_has_a_limit_too_and_is_known_only_for_its_own_user(analyst, make_user):
    colleague = make_user(username="colleague")
    colleague.set_password(PASSWORD)
    colleague.save()
    theirs = log_in(username="colleague", client=Client(REMOTE_ADDR="192.0.2.5"))
    usual = log_in()
    guess()
    assert not is_in(come_back(theirs, "192.0.2.5"))
    for _ in range(5):
        log_in("wrong", client=usual)
    assert not is_in(come_back(usual, "127.0.0.1"))
    forget_failures(analyst)
    assert is_in(come_back(usual, "127.0.0.1"))


def test_behind_a_proxy_one_guesser_does_not_lock_out_the_rest(analyst, settings):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    for number in range(30):
        guesser = Client(headers={"X-Forwarded-For": f"198.51.100.{number}, 192.0.2.1"})
        log_in("wrong", f"name{number}", guesser)
    assert not is_in(log_in(client=guesser))
    assert is_in(log_in(client=Client(headers={"X-Forwarded-For": "192.0.2.2"})))


def test_a_session_ends_after_twelve_hours_and_is_cleared_away(analyst, work):
    client = log_in()
    assert Session.objects.get().expire_date <= timezone.now() + timedelta(hours=12)
    Session.objects.update(expire_date=timezone.now())
    work("accounts")
    assert not Session.objects.exists()
    assert not is_in(client)


def test_the_password_alone_opens_nothing_once_two_factor_is_on(recovery_codes):
    client = log_in(next="/account/")
    assert client.answer.url == "/login/code/"
    client.post("/login/code/", {})
    assert not is_in(client)
    assert client.post("/login/code/", {"code": code_of(SECRET, 1)}).url == "/account/"
    assert is_in(client)


@pytest.mark.parametrize("kind", ["app", "recovery"])
def test_a_code_works_once(recovery_codes, kind):
    code = code_of(SECRET, 1) if kind == "app" else recovery_codes[0]
    clients = [log_in(), log_in()]
    for client in clients:
        client.post("/login/code/", {"code": code})
    assert [is_in(client) for client in clients] == [True, False]


def test_guessing_codes_is_limited_across_logins(recovery_codes):
    for _ in range(5):
        log_in().post("/login/code/", {"code": "1"})
    assert "Too many wrong tries" in log_in().post("/login/code/", {"code": recovery_codes[0]}).text


def test_a_half_finished_login_ends_with_the_password(analyst, recovery_codes):
    client = log_in()
    analyst.set_password("another one altogether")
    analyst.save()
    assert client.post("/login/code/", {"code": recovery_codes[0]}).url == "/login/"


def test_secrets_are_stored_encrypted(recovery_codes):
    stored = {row.type: row.data for row in Authenticator.objects.all()}
    assert SECRET not in str(stored)
    with pytest.raises(ValueError, match="hexadecimal"):
        bytes.fromhex(stored["recovery_codes"]["seed"])


def test_a_wrong_code_turns_nothing_on(analyst, api):
    body = {"password": PASSWORD, "secret": SECRET, "code": "1"}
    assert api(analyst).post("/api/v1/account/two-factor/", body).status_code == 400
    assert not Authenticator.objects.exists()


def test_new_recovery_codes_and_turning_off_take_both_factors(analyst, recovery_codes, api):
    client, renew, off = api(analyst), "/api/v1/account/recovery-codes/", "/api/v1/account/two-factor/off/"
    assert client.post(renew, {"password": "wrong", "code": recovery_codes[0]}).status_code == 400
    new = (
        client.post(renew, {"password": PASSWORD, "code": recovery_codes[0]}).json()["recovery_codes"].split()
    )
    assert client.post(off, {"password": PASSWORD, "code": recovery_codes[1]}).status_code == 400
    client.post(off, {"password": PASSWORD, "code": new[0]})
    assert is_in(log_in())


def test_where_two_factor_is_required_a_password_opens_only_its_set_up(analyst, browse):
    Organisation(pk=1, requires_two_factor=True).save()
    assert not is_in(log_in())
    tab = browse(None, "/inbox/")
    tab.get_by_label("Username").fill("analyst")
    tab.get_by_label("Password").fill(PASSWORD)
    tab.keyboard.press("Enter")
    tab.get_by_label("Code from your app").fill(code_of(tab.locator("code").inner_text()))
    tab.get_by_label("Your password").fill(PASSWORD)
    tab.keyboard.press("Enter")
    expect(tab.locator("[data-field=recovery_codes]")).to_have_text(re.compile(r"^\w+(\s\w+){9}$"))
    tab.get_by_role("link", name="I have kept them").click()
    tab.wait_for_url("**/inbox/")


def test_changing_the_password_ends_the_other_sessions(analyst):
    here, elsewhere = log_in(), log_in()

    def change(old, new):
        return here.post("/api/v1/account/password/", {"password": old, "new_password": new}).status_code

    assert [change("wrong", "four loud storks"), change(PASSWORD, "short")] == [400, 400]
    assert change(PASSWORD, "four loud storks") == 204
    assert (is_in(here), is_in(elsewhere), is_in(log_in("four loud storks"))) == (True, False, True)


def test_a_command_lets_a_locked_out_person_back_in(recovery_codes, capsys):
    for _ in range(5):
        log_in("wrong")
    reset_login.run(Namespace(name="analyst", two_factor=True))
    reset_login.run(Namespace(name="analyst", two_factor=False))
    assert is_in(log_in(capsys.readouterr().out.split()[-1]))


@pytest.mark.parametrize(("role", "status"), [("admin", 204), ("supervisor", 404)])
def test_only_its_owner_and_an_admin_see_and_revoke_a_token(analyst, make_user, pages, role, status):
    owner, other = log_in(), pages(make_user(role))
    assert owner.post("/api/v1/tokens/", {"name": "script", "password": "wrong"}).status_code == 400
    secret = owner.post("/api/v1/tokens/", {"name": "script", "password": PASSWORD}).json()["token"]
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    (token,) = owner.get("/api/v1/tokens/").json()["results"]
    assert is_in(script)
    assert secret not in str([token, analyst.tokens.values().get()])
    assert (token in other.get("/api/v1/tokens/").json()["results"]) == (role == "admin")
    assert other.delete(f"/api/v1/tokens/{token['id']}/").status_code == status
    owner.delete(f"/api/v1/tokens/{token['id']}/")
    assert not is_in(script)


@pytest.mark.standalone
def test_the_deployment_check_is_clean_behind_https(tmp_path):
    environment = os.environ | {
        "DJANGO_ALLOW_ASYNC_UNSAFE": "",
        "TRIAGE_PUBLIC_URL": "https://sms.example.org",
        "TRIAGE_DATA_DIR": str(tmp_path),
    }
    command = [sys.executable, "manage.py", "check", "--deploy"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("System check identified no issues (0 silenced).\n", "")
