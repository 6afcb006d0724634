"""Whatever a gateway that knows the secret sends, the answer is never a 500."""

from datetime import UTC
from urllib.parse import urlencode

import pytest
from django.test import RequestFactory
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ingest.adapters.kannel import Kannel
from ingest.adapters.registry import ADAPTERS
from ingest.gateways import hook_url, url_to_paste
from ingest.models import Gateway
from ingest.payloads import Hook, read_json, read_time
from lexicons.errors import InputError
from tests.ingest.adapters.case_table import Request

NAMES = (
    "id text sender sent_at place status reason ref Body From To MessageSid MessageStatus ErrorCode "
    "OptOutType from date phoneNumber senderId failureReason b c u p T msisdn messageId type "
    "concat-part concat-total client-ref event payload message receivedAt input urn contact uuid created_on "
    "attachments NumMedia MediaUrl0 Latitude Longitude Label message_uuid message_type channel simNumber"
)
LIKELY = [
    "1",
    "2",
    "²",
    "9" * 30,
    "STOP",
    "failed",
    "sms:received",
    "sms:failed",
    "\0",
    "",
    "\x05\0\x03\x01\x02\x01",
]
TEXTS = st.sampled_from(LIKELY) | st.text("a1+-:%&=.T \n\0é٣😀", max_size=8)
FORMS = st.dictionaries(st.sampled_from(NAMES.split()), TEXTS, min_size=15)
ODD_VALUES = st.sampled_from(
    ["\ud800", None, True, 1.5, 10**30, [], {"uuid": "\0"}, {"messageId": "\udc00", "message": 1}]
)


def joined(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=12).map("".join)


@given(joined(*'{}[]":,\\\0é1e-', "\\ud800", "null", "9" * 5000).map(str.encode) | st.binary(max_size=20))
def test_any_body_is_json_or_gets_one_line(body):
    try:
        read_json(body)
    except InputError as error:
        assert len(str(error).splitlines()) == 1


@given(joined(*"-:TZ+. ٣²", "2026-03-14", "0001-01-01", "2999-12-31T23:59", "23:59", "0", "9" * 10))
def test_any_time_is_missing_or_can_be_stored(written):
    moment = read_time(written)
    assert moment is None or 1969 <= moment.astimezone(UTC).year <= 3000


@given(st.binary(max_size=9), st.sampled_from([b"", b"\5\0\3", b"\6\x08\4"]), st.binary(max_size=9))
def test_any_bytes_from_kannel_give_one_message_or_part(text, element, rest):
    query = urlencode({"b": text, "u": element + rest, "c": len(text) % 3})
    (event,) = Kannel(Gateway()).read(Hook(RequestFactory().get(f"/?{query}")))
    assert bool(getattr(event, "content", event).text) == bool(text)


@pytest.mark.parametrize("kind", ADAPTERS)
def test_any_fields_get_a_clear_answer(client, connect, kind, monkeypatch):
    monkeypatch.setattr(ADAPTERS[kind], "is_signed", lambda *request: True)
    gateway = connect(kind)
    url, bearer = hook_url(gateway), {"Authorization": f"Bearer {gateway.secret}"}

    @settings(max_examples=15, suppress_health_check=list(HealthCheck))
    @given(FORMS, st.dictionaries(st.sampled_from(NAMES.split()), ODD_VALUES, max_size=6))
    def check(form, odd):
        requests = [
            Request.form(url, form),
            Request.json(url, form | odd),
            Request(f"{url}?{Request.form(url, form).body}"),
        ]
        if kind == "json":
            requests.append(Request.json(url_to_paste(gateway), [form, form | odd], **bearer))
        assert {request.send(client).status_code for request in requests} <= {200, 201, 400}

    check()
