"""Whatever a gateway that knows the secret sends, the answer is never a 500."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ingest.adapters.registry import ADAPTERS
from ingest.gateways import hook_url, url_to_paste
from tests.ingest.adapters.case_table import Request

NAMES = (
    "id text sender sent_at place status reason ref Body From To MessageSid MessageStatus ErrorCode "
    "OptOutType from date phoneNumber senderId failureReason b c u p T msisdn messageId type "
    "concat-part concat-total client-ref event payload message receivedAt input urn contact uuid created_on"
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


@pytest.mark.parametrize("kind", ADAPTERS)
def test_any_fields_get_a_clear_answer(client, connect, kind, monkeypatch):
    monkeypatch.setattr(ADAPTERS[kind], "is_signed", lambda *request: True)
    gateway = connect(kind)
    url, bearer = hook_url(gateway), {"Authorization": f"Bearer {gateway.secret}"}

    @settings(derandomize=True, max_examples=15, deadline=None, suppress_health_check=list(HealthCheck))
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
