"""The other ways in which Twilio and Vonage sign."""

import hashlib
import time
from urllib.parse import urlencode

import jwt
import pytest

from ingest.gateways import add_gateway, change_gateway, hook_url
from ingest.models import Message
from ingest.outbox import unreachable
from tests.ingest.adapters.case_table import NUMBER, Request
from tests.ingest.adapters.cases import twilio, vonage


def test_twilio_may_sign_with_the_port_or_a_shared_key(client, connect):
    gateway = connect("twilio")
    url = hook_url(gateway)
    with_port = twilio.request(url.replace(".org", ".org:443"), gateway.secret, twilio.MESSAGE)
    with_port.url = url
    assert with_port.send(client).status_code == 200
    assert twilio.request(url, gateway.secret, twilio.MESSAGE, "HMAC_SHA256").send(client).status_code == 200


def test_twilio_may_use_get(client, connect):
    gateway = connect("twilio")
    url = f"{hook_url(gateway)}?{urlencode(twilio.MESSAGE)}"
    assert twilio.request(url, gateway.secret, {}).send(client).status_code == 200
    assert Message.objects.get().text == "No water"


def test_a_signature_for_another_address_is_refused(client, connect):
    gateway = connect("twilio")
    request = twilio.request("https://other.example.org/hooks/1/", gateway.secret, twilio.MESSAGE)
    request.url = hook_url(gateway)
    assert request.send(client).status_code == 403


@pytest.mark.parametrize("method", ["md5", "sha1", "sha256", "sha512"])
def test_vonage_may_use_any_hmac_in_a_query_or_json(client, connect, method):
    gateway = connect("vonage", vonage.OPTIONS)
    fields = vonage.signed(gateway.secret, vonage.MESSAGE, method)
    assert Request(f"{hook_url(gateway)}?{urlencode(fields)}").send(client).status_code == 200
    assert Request.json(hook_url(gateway), fields).send(client).status_code == 200
    assert Message.objects.count() == 1


def test_vonage_may_use_a_plain_md5_hash(client, connect):
    gateway, now = connect("vonage", vonage.OPTIONS), int(time.time())
    signature = hashlib.md5(f"&text=a_b&timestamp={now}{gateway.secret}".encode()).hexdigest()
    assert (
        Request.form(hook_url(gateway), {"text": "a=b", "timestamp": now, "sig": signature})
        .send(client)
        .status_code
        == 200
    )


def test_a_vonage_account_that_does_not_sign_gets_a_new_secret_in_its_address(client, connect):
    signing = connect("vonage", vonage.OPTIONS)
    assert Request.form(hook_url(signing), vonage.MESSAGE).send(client).status_code == 403
    unsigned = change_gateway(signing, {"signed": "no"})
    assert signing.secret not in hook_url(unsigned)
    assert Request.form(hook_url(signing), vonage.MESSAGE).send(client).status_code == 403
    assert Request.form(hook_url(unsigned), vonage.MESSAGE).send(client).status_code == 200


def test_a_default_vonage_account_works_by_the_secret_in_its_address(client, connect):
    url = hook_url(gateway := connect("vonage"))
    assert Request.form(url, vonage.MESSAGE).send(client).status_code == 200
    assert Request.form(url.replace(gateway.secret, "wrong"), vonage.MESSAGE).send(client).status_code == 403


def test_with_a_signature_secret_either_proof_will_do(client, db, settings):
    """An account has such a secret before it signs. Earlier releases gave an address without any secret."""
    settings.PUBLIC_URL = "https://sms.example.org"
    gateway = add_gateway("line", "vonage", "signature-secret")
    url, bare = hook_url(gateway), f"/hooks/{gateway.pk}/"
    signed = vonage.signed(gateway.secret, vonage.MESSAGE)
    posts = [
        (url, vonage.MESSAGE),
        (url, signed),
        (bare, signed),
        (bare, vonage.MESSAGE),
        (url, signed | {"text": "x"}),
    ]
    assert [Request.form(*post).send(client).status_code for post in posts] == [200, 200, 200, 403, 403]
    assert gateway.secret not in url


NEWER = {
    "message_uuid": "u1",
    "from": NUMBER[1:],
    "to": "8500",
    "channel": "sms",
    "timestamp": "2026-05-03T06:04:45Z",
}


def test_the_messages_api_is_read_and_its_token_checked(client, connect):
    gateway = connect("vonage", vonage.OPTIONS)
    request = Request.json(hook_url(gateway), NEWER | {"message_type": "text", "text": "No water"})
    claims = {"iat": int(time.time()), "payload_hash": hashlib.sha256(request.body.encode()).hexdigest()}

    def status(claims, key=gateway.secret, algorithm="HS256"):
        request.headers = {"Authorization": f"Bearer {jwt.encode(claims, key, algorithm)}"}
        return request.send(client).status_code

    refused = [
        (claims, "x" * 40),
        (claims, None, "none"),
        (claims | {"iat": 10**9},),
        (claims | {"payload_hash": "0"},),
    ]
    assert [status(*each) for each in refused] == [403] * 4
    assert status(claims) == status(claims) == 200
    message = Message.objects.get()
    assert (message.text, message.sender.number, message.external_id) == ("No water", NUMBER, "u1")
    assert (message.sent_at.hour, message.receiver, unreachable([message])) == (6, "8500", {})


@pytest.mark.parametrize(
    ("channel", "sender"), [("whatsapp", NUMBER), ("messenger", f"messenger:{NUMBER[1:]}")]
)
def test_a_chat_message_that_vonage_relays_is_never_answered_by_sms(client, connect, channel, sender):
    picture = {
        "channel": channel,
        "message_type": "image",
        "image": {"url": "http://127.0.0.1/1", "caption": "Dry"},
    }
    Request.json(hook_url(connect("vonage", vonage.OPTIONS | {"signed": "no"})), NEWER | picture).send(client)
    message = Message.objects.get()
    assert (message.text, message.attached, message.sender.number) == ("Dry", "picture", sender)
    assert "cannot send to this kind" in unreachable([message])[message.pk]
