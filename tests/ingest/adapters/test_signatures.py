"""The other ways in which Twilio and Vonage sign."""

import hashlib
import time
from urllib.parse import urlencode

import pytest

from ingest.gateways import change_gateway, hook_url
from ingest.models import Message
from tests.ingest.adapters.case_table import Request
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
    gateway = connect("vonage")
    fields = vonage.signed(gateway.secret, vonage.MESSAGE, method)
    assert Request(f"{hook_url(gateway)}?{urlencode(fields)}").send(client).status_code == 200
    assert Request.json(hook_url(gateway), fields).send(client).status_code == 200
    assert Message.objects.count() == 1


def test_vonage_may_use_a_plain_md5_hash(client, connect):
    gateway, now = connect("vonage"), int(time.time())
    signature = hashlib.md5(f"&text=a_b&timestamp={now}{gateway.secret}".encode()).hexdigest()
    assert (
        Request.form(hook_url(gateway), {"text": "a=b", "timestamp": now, "sig": signature})
        .send(client)
        .status_code
        == 200
    )


def test_a_vonage_account_that_does_not_sign_gets_a_new_secret_in_its_address(client, connect):
    signing = connect("vonage")
    assert Request.form(hook_url(signing), vonage.MESSAGE).send(client).status_code == 403
    unsigned = change_gateway(signing, {"signed": "no"})
    assert signing.secret not in hook_url(unsigned)
    assert Request.form(hook_url(signing), vonage.MESSAGE).send(client).status_code == 403
    assert Request.form(hook_url(unsigned), vonage.MESSAGE).send(client).status_code == 200
