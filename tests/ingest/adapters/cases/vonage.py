from datetime import UTC, datetime

from vonage_http_client.auth import Auth

from tests.ingest.adapters.case_table import (
    NUMBER,
    REPLY,
    SHORT_CODE,
    Receives,
    Reports,
    Request,
    Sends,
    without,
)
from tests.support.fake_gateway import Answer
from tests.support.repeatable import START

NOW = int(START.timestamp())
OPTIONS = {"api_key": "key", "api_secret": "password", "from": "Relief", "signed": "yes"}
ACKNOWLEDGEMENT = ("text/plain", b"")
MESSAGE = {
    "messageId": "0A1",
    "msisdn": NUMBER[1:],
    "to": SHORT_CODE,
    "text": "No water",
    "type": "text",
    "message-timestamp": "2026-05-03 06:04:45",
}


def signed(secret, fields, method="sha256"):
    fields = dict(fields)  # The SDK adds the timestamp.
    signature = Auth(api_key="key", signature_secret=secret, signature_method=method).sign_params(fields)
    return fields | {"sig": signature.upper()}


def request(url, secret, fields):
    return Request.form(url, signed(secret, fields))


def answer(*statuses):
    parts = [
        {"status": status, "message-id": f"V{number}", "error-text": "Why"}
        for number, status in enumerate(statuses, 1)
    ]
    return Answer(200, {"messages": parts})


RECEIVES = [
    Receives(
        "plain",
        MESSAGE,
        {"text": "No water", "sender": NUMBER, "sent_at": datetime(2026, 5, 3, 6, 4, 45, tzinfo=UTC)},
    ),
    Receives("a foreign number", MESSAGE | {"msisdn": "254712345678"}, {"sender": "+254712345678"}),
    Receives("the signature's own separators", MESSAGE | {"text": "a&b=ماء"}, {"text": "a&b=ماء"}),
    Receives(
        "posted again after hours",
        MESSAGE | {"timestamp": NOW - 80_000},
        {"text": "No water"},
    ),
    Receives("signed days ago", MESSAGE | {"timestamp": NOW - 200_000}, status=403),
    Receives("no text", without(MESSAGE, "text"), status=400),
]
SENDS = [
    Sends("accepted", answer("0"), "sent"),
    Sends("200 with a barred number", answer("7"), "failed", "status 7"),
    Sends("throttled", answer("1"), "queued", "status 1"),
    Sends("an internal error", answer("5"), "queued", "status 5"),
    Sends("one part went, so it must not go again", answer("0", "1"), "failed", "status 1"),
    Sends("no part", answer(), "failed"),
]
REPORTS = [
    Reports(["delivered", "buffered"], "delivered"),
    Reports(["rejected"], "failed"),
    Reports(["unknown"], "sent"),
]


def check_call(seen, secret):
    assert seen.path == "/sms/json"
    expected = {
        "api_secret": "password",
        "to": NUMBER[1:],
        "from": SHORT_CODE,
        "text": REPLY,
        "type": "unicode",
    }
    assert seen.form.items() >= expected.items()


def report(seen, url, secret, status, part="V1"):
    fields = {"messageId": part, "status": status, "err-code": "0", "client-ref": seen.form["client-ref"]}
    return request(seen.form["callback"], secret, fields)
