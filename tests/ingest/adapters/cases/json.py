import json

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

OPTIONS = {"token": "token"}
ACKNOWLEDGEMENT = None  # Programs read our answer; none texts it.
MESSAGE = {"id": "1", "sender": NUMBER, "text": "No water"}


def request(url, secret, fields):
    body = fields if isinstance(fields, str) else json.dumps(fields)
    return Request(url, body, "application/json", {"Authorization": f"Bearer {secret}"})


RECEIVES = [
    Receives("plain", MESSAGE, {"text": "No water", "sender": NUMBER, "external_id": "1"}, 201),
    Receives(
        "numbers for strings",
        {"id": 0, "sender": 256772123456, "text": 5},
        {"text": "5", "sender": NUMBER},
        201,
    ),
    Receives("no known sender", MESSAGE | {"sender": None}, {"sender": None}, 201),
    Receives(
        "odd characters everywhere",
        {"id": "\0", "sender": "\ud800", "text": "a\0\udc00", "place": "\0"},
        {"text": "a\ufffd\ufffd"},
        201,
    ),
    Receives("a raw line break", '\ufeff{"id": 1, "sender": "", "text": "a\nb"}', {"text": "a\nb"}, 201),
    Receives(
        "a time out of range", MESSAGE | {"sent_at": "0001-01-01T00:00:00+14:00"}, {"sent_at": None}, 201
    ),
    Receives("the longest text", MESSAGE | {"text": "a" * 10_000}, {"partial": False}, 201),
    Receives("a longer text", MESSAGE | {"text": "a" * 10_001}, status=400),
    Receives("a long id", MESSAGE | {"id": "a" * 201}, status=400),
    Receives("no text", without(MESSAGE, "text"), status=400),
    Receives("no sender field", without(MESSAGE, "sender"), status=400),
    Receives("a list for a text", MESSAGE | {"text": ["a"]}, status=400),
    Receives("no object", '"No water"', status=400),
    Receives("broken JSON", '{"text": ', status=400),
    Receives("deep nesting", "[" * 100_000, status=400),
    Receives("an endless number", "1" * 10_000, status=400),
    Receives("a flood of values", "[" + "[]," * 300_000 + "1]", status=413),
    Receives("too many", [MESSAGE] * 1001, status=413),
    Receives("too large", " " * (10 * 1024 * 1024 + 1), status=413),
]
SENDS = [
    Sends("accepted", Answer(204), "sent"),
    Sends("refused", Answer(422), "failed", "422"),
    Sends("moved", Answer(301, "", {"Location": "/elsewhere"}), "queued", "moved"),
    Sends("an error, after which it may have gone", Answer(502), "unknown"),
]
REPORTS = [
    Reports(["delivered", "sent"], "delivered"),
    Reports(["failed"], "failed"),
    Reports(["odd"], "sent"),
]


def check_call(seen, secret):
    assert (seen.json["to"], seen.json["text"], seen.headers["Authorization"]) == (
        NUMBER,
        REPLY,
        "Bearer token",
    )


def report(seen, url, secret, status):
    return Request.json(seen.json["report_url"], {"status": status})
