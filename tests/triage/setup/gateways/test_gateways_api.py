from datetime import timedelta

import pytest
from django.utils import timezone

from ingest.adapters.registry import ADAPTERS
from ingest.gateways import add_gateway, url_to_paste
from ingest.intake import Incoming, store
from ingest.models import Gateway
from tests.triage.browser.actions import follow
from triage.accounts.models import AuditEvent


@pytest.mark.parametrize("kind", ADAPTERS)
def test_the_page_gives_the_address_and_never_a_credential(api, pages, admin, kind):
    credentials = {option.name: "hush-hush" for option in ADAPTERS[kind].asks_for if option.secret}
    secret = "hush-hush" if ADAPTERS[kind].signing_secret else ""
    added = api(admin).post(
        "/api/v1/gateways/", {"name": "Line", "kind": kind, "secret": secret, "options": credentials}
    )
    gateway = Gateway.objects.get()
    page = pages(admin).get(f"/gateways/{gateway.pk}/").text
    assert added.json()["url"] == url_to_paste(gateway)
    assert added.json()["url"].replace("&", "&amp;") in page
    assert gateway.options == credentials
    stored = [*Gateway.objects.values(), *AuditEvent.objects.values()]
    assert "hush-hush" not in page + added.text + str(stored)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"name": "TAKEN"}, "already a gateway"),
        ({"kind": "pigeon"}, "kind"),
        ({"kind": "twilio"}, "Auth token"),
        ({"secret": "a/b"}, "goes into a URL"),
        ({"secret": "taken-secret"}, "Another gateway"),
        ({"country": "ZZ"}, "two-letter"),
        ({"options": {"colour": "red"}}, "send_url"),
        ({"options": {"send_url": "file:///texts"}}, "http://"),
        ({"options": {"deduplicates": "maybe"}}, "no, yes"),
    ],
)
def test_a_mistake_gets_one_clear_line(api, admin, fields, complaint):
    add_gateway("taken", secret="taken-secret")
    answer = api(admin).post("/api/v1/gateways/", {"name": "Line", "kind": "json", **fields})
    assert answer.status_code == 400
    assert complaint in answer.json()["detail"]


def test_an_empty_credential_stays_until_it_is_removed(api, admin):
    gateway = add_gateway("Line", "africastalking", options={"api_key": "key", "from": "8500"})
    url = f"/api/v1/gateways/{gateway.pk}/"
    form = {"options.username": "relief", "options.api_key": "", "options.from": ""}
    assert api(admin).patch(url, form, format="multipart").json()["can_send"]
    assert Gateway.objects.get().options == {"username": "relief", "api_key": "key"}
    api(admin).delete(f"{url}credentials/")
    assert Gateway.objects.get().options == {"username": "relief"}


def test_the_page_counts_wrong_secrets_and_lists_each_old_one(api, pages, client, admin, stopped_clock):
    url = f"gateways/{add_gateway('Line').pk}/"
    for secret in ("second", "third", "third"):
        client.post("/api/v1/messages/", headers={"Authorization": "Bearer wrong"})
        shown = api(admin).post(f"/api/v1/{url}secret/", {"secret": secret}).json()
    assert ([each["count"] for each in shown["refusals"]], len(shown["old_secrets_until"])) == ([3], 2)
    page = pages(admin).get(f"/{url}").text
    assert ("had a wrong secret" in page, page.count("An earlier secret works")) == (True, 2)
    assert (
        api(admin).post(f"/api/v1/{url}secret/", {"secret": "third", "revoke_old": True}).status_code == 400
    )


def test_there_is_one_default(api, admin):
    add_gateway("first", is_default=True)
    api(admin).patch(f"/api/v1/gateways/{add_gateway('second').pk}/", {"is_default": True})
    assert Gateway.objects.get(is_default=True).name == "second"


def test_a_gateway_that_carried_messages_cannot_be_removed(api, admin):
    used, unused = add_gateway("used"), add_gateway("unused")
    store(used, [Incoming("flood")])
    assert [api(admin).delete(f"/api/v1/gateways/{item.pk}/").status_code for item in (used, unused)] == [
        400,
        204,
    ]


def test_only_admins_see_gateways_but_supervisors_are_warned(api, pages, make_user):
    gateway, supervisor = (
        add_gateway("Line", silent_since=timezone.now() - timedelta(hours=3)),
        make_user("supervisor"),
    )
    assert api(supervisor).get("/api/v1/gateways/").status_code == 403
    assert pages(supervisor).get(f"/gateways/{gateway.pk}/").status_code == 403
    assert "no message has come for 3\xa0hours" in pages(supervisor).get("/outbox/").text
    assert "no message has come" not in pages(make_user()).get("/outbox/").text


def test_an_admin_adds_a_gateway_sees_a_refusal_and_rotates_the_secret(browse, admin, client, monkeypatch):
    monkeypatch.setattr("ingest.refusals._written_at", {})
    tab = browse(admin, "/gateways/?kind=africastalking")
    tab.on("dialog", lambda question: question.accept())
    tab.get_by_label("Name").fill("Relief line")
    follow(tab.get_by_role("button", name="Add"))
    url = tab.locator("pre").inner_text()
    assert client.post(url, "from=%2B256772123456&text=flood", "text/plain").status_code == 200
    tab.get_by_label("It has leaked").check()
    follow(tab.get_by_role("button", name="Replace the secret"))
    assert tab.locator("pre").inner_text() != url
    assert client.post(url).status_code == 403
    tab.get_by_label("Switched on").uncheck()
    follow(tab.locator("form", has_text="General").get_by_role("button", name="Save"))
    shown = tab.locator("main").inner_text()
    assert all(
        words in shown for words in ("Last message", "The secret in the address is wrong", "Switched off")
    )
