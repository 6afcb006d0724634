import hmac
import json
import time
from datetime import UTC, datetime

from tests.ingest.adapters.case_table import (
    NUMBER,
    REPLY,
    Receives,
    Reports,
    Request,
    Sends,
    without,
)
from tests.support.fake_gateway import Answer

OPTIONS = {"username": "phone", "password": "password"}
ACKNOWLEDGEMENT = ("text/plain", b"")
PAYLOAD = {
    "messageId": "7f3a",
    "message": "No water",
    "sender": "0772123456",
    "receivedAt": "2026-05-03T09:04:45.000+03:00",
}


def request(url, secret, fields):
    body, timestamp = fields if isinstance(fields, str) else json.dumps(fields), str(int(time.time()))
    signature = hmac.new(secret.encode(), (body + timestamp).encode(), "sha256").hexdigest()
    return Request(url, body, "application/json", {"X-Signature": signature, "X-Timestamp": timestamp})


def event(payload, name="sms:received"):
    return {"id": "e1", "deviceId": "d1", "event": name, "payload": payload}


RECEIVES = [
    Receives(
        "plain",
        event(PAYLOAD),
        {"text": "No water", "sender": NUMBER, "sent_at": datetime(2026, 5, 3, 6, 4, 45, tzinfo=UTC)},
    ),
    Receives("an older app", event(without(PAYLOAD, "sender") | {"phoneNumber": NUMBER}), {"sender": NUMBER}),
    Receives("half a surrogate pair", event(PAYLOAD | {"message": "help \ud83d"}), {"text": "help \ufffd"}),
    Receives("a ping", event({}, "system:ping")),
    Receives("broken JSON", '{"event": ', status=400),
    Receives("a list for a payload", event([1]), status=400),
    Receives("too large", event(PAYLOAD | {"message": "a" * 300_000}), status=413),
]
SENDS = [
    Sends("accepted", Answer(202, {"state": "Pending"}), "sent"),
    Sends("it had this id already", Answer(409, {"message": "exists"}), "sent"),
    Sends("refused", Answer(400, {"message": "invalid phone number"}), "failed", "invalid phone number"),
    Sends("its queue is full", Answer(503), "queued"),
    Sends("an error, after which the same id is safe", Answer(500), "queued"),
]
REPORTS = [
    Reports(["sms:delivered", "sms:sent"], "delivered"),
    Reports(["sms:failed", "sms:delivered"], "failed"),
    Reports(["sms:delivered", "sms:failed"], "delivered"),
    Reports(["sms:cancelled"], "failed"),
    Reports(["sms:new"], "sent"),
]


def check_call(seen, secret):
    assert (seen.path, seen.headers["Authorization"]) == ("/messages", "Basic cGhvbmU6cGFzc3dvcmQ=")
    assert (seen.json["textMessage"], seen.json["phoneNumbers"]) == ({"text": REPLY}, [NUMBER])
    assert 86_000 < seen.json["ttl"] <= 86_400


def report(seen, url, secret, status, event_id="e1"):
    return request(url, secret, event({"messageId": seen.json["id"]}, status) | {"id": event_id})
