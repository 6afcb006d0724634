from datetime import UTC, datetime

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

OPTIONS = {"username": "relief", "api_key": "key"}
ACKNOWLEDGEMENT = ("text/plain", b"")
MESSAGE = {"id": "a1", "from": NUMBER, "to": SHORT_CODE, "text": "No water", "date": "2026-05-03T06:04:45Z"}
SENT_AT = datetime(2026, 5, 3, 6, 4, 45, tzinfo=UTC)


def request(url, secret, fields):
    return Request.form(url, fields)


def answer(status, code, message_id="None"):
    recipient = {"number": NUMBER, "status": status, "statusCode": code, "messageId": message_id}
    return Answer(201, {"SMSMessageData": {"Message": "Sent to 1/1", "Recipients": [recipient]}})


RECEIVES = [
    Receives("plain", MESSAGE, {"text": "No water", "sender": NUMBER, "sent_at": SENT_AT}),
    Receives("a date without a zone", MESSAGE | {"date": "2026-05-03 06:04:45"}, {"sent_at": SENT_AT}),
    Receives("a broken date", MESSAGE | {"date": "yesterday"}, {"sent_at": None}),
    Receives("a national number", MESSAGE | {"from": "0772123456"}, {"sender": NUMBER}),
    Receives("bytes that are no UTF-8", MESSAGE | {"text": b"caf\xe9"}, {"text": "caf\ufffd"}),
    Receives("no text", without(MESSAGE, "text"), status=400),
]
SENDS = [
    Sends("success", answer("Success", 101, "ATX1"), "sent"),
    Sends("201 with a bad number", answer("InvalidPhoneNumber", 403), "failed", "InvalidPhoneNumber"),
    Sends(
        "201 with no recipient",
        Answer(201, {"SMSMessageData": {"Message": "InvalidSenderId", "Recipients": []}}),
        "failed",
        "InvalidSenderId",
    ),
    Sends("opted out", answer("UserInBlacklist", 406), "failed", "UserInBlacklist", True),
    Sends("no balance", answer("InsufficientBalance", 405), "queued", "InsufficientBalance"),
    Sends("a plain refusal", Answer(400, "Request is missing a field"), "failed", "400"),
]
REPORTS = [
    Reports(["Buffered", "Success", "Sent"], "delivered"),
    Reports(["Expired"], "failed"),
    Reports(["Sent", "AbsentSubscriber"], "failed"),
    Reports(["Teleported"], "sent"),
]


def check_call(seen, secret):
    assert (seen.path, seen.headers["apiKey"], seen.headers["Accept"]) == (
        "/version1/messaging",
        "key",
        "application/json",
    )
    assert seen.form == {"username": "relief", "to": NUMBER, "from": SHORT_CODE, "message": REPLY}


def report(seen, url, secret, status):
    return request(url, secret, {"id": "ATX1", "status": status, "phoneNumber": NUMBER})
