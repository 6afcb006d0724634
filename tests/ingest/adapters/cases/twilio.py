import base64

from twilio.request_validator import RequestValidator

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

OPTIONS = {"account_sid": "AC1", "from": "+15005550006"}
ACKNOWLEDGEMENT = ("text/xml", b"<Response/>")
MESSAGE = {"MessageSid": "SM0", "From": NUMBER, "To": SHORT_CODE, "Body": "No water", "SmsStatus": "received"}
PICTURE = {"NumMedia": "1", "MediaUrl0": "http://127.0.0.1/ME1", "MediaContentType0": "image/jpeg"}


def request(url, secret, fields, algorithm=None):
    headers = {"X-Twilio-Signature": RequestValidator(secret).compute_signature(url, fields, algorithm)}
    if algorithm:
        headers["X-Twilio-Webhooks-Signature-Settings"] = f"key=shared,algorithm={algorithm}"
    return Request.form(url, fields, **headers)


RECEIVES = [
    Receives(
        "plain", MESSAGE, {"text": "No water", "sender": NUMBER, "external_id": "SM0", "receiver": SHORT_CODE}
    ),
    Receives("unknown and empty fields", MESSAGE | {"New": "é&=+", "FromCity": ""}, {"text": "No water"}),
    Receives("Arabic and emoji", MESSAGE | {"Body": "ماء 😀\r\n"}, {"text": "ماء 😀\r\n"}),
    Receives("a NUL", MESSAGE | {"Body": "a\0b"}, {"text": "a\ufffdb"}),
    Receives("only a picture", MESSAGE | PICTURE | {"Body": ""}, {"text": "", "attached": "picture"}),
    Receives("a caption", MESSAGE | PICTURE, {"text": "No water", "attached": "picture"}),
    Receives(
        "a voice note with no body",
        without(MESSAGE, "Body") | PICTURE | {"MediaContentType0": "audio/ogg", "MessageStatus": "received"},
        {"text": "", "attached": "voice"},
    ),
    Receives(
        "a position",
        without(MESSAGE, "Body") | {"Latitude": "3.01", "Longitude": "34.1"},
        {"attached": "position"},
    ),
    Receives(
        "a position that is none", MESSAGE | {"Latitude": "nan", "Longitude": "x"}, {"text": "No water"}
    ),
    Receives("far too many files", MESSAGE | {"NumMedia": "9" * 5000}, {"attached": " ".join(["file"] * 10)}),
    Receives(
        "nothing, by WhatsApp",
        without(MESSAGE, "Body") | {"From": f"whatsapp:{NUMBER}"},
        {"attached": "unknown"},
    ),
    Receives("neither a body nor a sender", {"MessageSid": "SM0"}, status=400),
    Receives("a report on another program's text", {"MessageSid": "SM9", "MessageStatus": "sent"}),
]
SENDS = [
    Sends("queued", Answer(201, {"sid": "SM1", "status": "queued"}), "sent"),
    Sends("bad number", Answer(400, {"code": 21211, "message": f"{NUMBER} is not valid"}), "failed", "21211"),
    Sends(
        "a STOP that we never saw",
        Answer(400, {"code": 21610, "message": "Unsubscribed"}),
        "failed",
        "21610",
        True,
    ),
    Sends("its queue is full", Answer(400, {"code": 21611, "message": "Full"}), "queued", "21611"),
    Sends(
        "failed at once",
        Answer(201, {"sid": "SM1", "status": "failed", "error_code": 30006}),
        "failed",
        "30006",
    ),
    Sends("wrong login", Answer(401, {"code": 20003}), "queued", "login"),
    Sends("403 for the account", Answer(403, {"code": 20005}), "queued", "login"),
    Sends("403 from a proxy", Answer(403, "<html>"), "queued", "login"),
    Sends("403 for one number", Answer(403, {"code": 21408, "message": "Region"}), "failed", "21408"),
    Sends("a proxy's page", Answer(200, "<html>"), "unknown"),
]
REPORTS = [
    Reports(["sent", "delivered"], "delivered"),
    Reports(["delivered", "sent"], "delivered"),
    Reports(["delivered", "undelivered"], "delivered"),
    Reports(["undelivered", "delivered"], "failed"),
    Reports(["teleported"], "sent"),
]


def check_call(seen, secret):
    assert seen.path == "/2010-04-01/Accounts/AC1/Messages.json"
    assert base64.b64decode(seen.headers["Authorization"].split()[1]).decode() == f"AC1:{secret}"
    assert (
        seen.form.items()
        >= {"To": NUMBER, "From": SHORT_CODE, "Body": REPLY, "ValidityPeriod": "36000"}.items()
    )


def report(seen, url, secret, status, **more):
    return request(
        seen.form["StatusCallback"], secret, {"MessageSid": "SM1", "MessageStatus": status, **more}
    )
