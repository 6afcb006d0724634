from tests.ingest.adapters.case_table import (
    NUMBER,
    REPLY,
    Receives,
    Request,
    Sends,
)
from tests.support.fake_gateway import Answer

OPTIONS = {"token": "token"}
ACKNOWLEDGEMENT = ("application/json", b"{}")
MESSAGE = {
    "uuid": "u1",
    "text": "No water",
    "urn": f"tel:{NUMBER}",
    "created_on": "2026-05-03T06:04:45.000001Z",
    "contact": {"uuid": "c1"},
}


def request(url, secret, fields):
    return Request.json(url, fields)


RECEIVES = [
    Receives("plain", MESSAGE, {"text": "No water", "sender": NUMBER, "external_id": "u1"}),
    Receives("the whole input", {"input": MESSAGE}, {"text": "No water", "sender": NUMBER}),
    Receives("a URN with its channel", MESSAGE | {"urn": f"tel:{NUMBER}?channel=5"}, {"sender": NUMBER}),
    Receives("an anonymous workspace", MESSAGE | {"urn": "tel:********"}, {"sender": "contact:c1"}),
    Receives("another channel", MESSAGE | {"urn": "telegram:4711#handle"}, {"sender": "telegram:4711"}),
    Receives(
        "a picture and a file",
        MESSAGE | {"attachments": ["image/jpeg:http://127.0.0.1/a.jpg", {"content_type": "text/html"}, 7]},
        {"text": "No water", "attached": "picture file file"},
    ),
    Receives(
        "a position that is the text too",
        MESSAGE | {"text": "3.010000,34.100000", "attachments": ["geo:3.010000,34.100000"]},
        {"text": "", "attached": "position"},
    ),
    Receives(
        "the default body", {"contact": {"urn": f"tel:{NUMBER}"}, "flow": {}, "results": {}}, status=400
    ),
]
SENDS = [
    Sends("queued", Answer(201, {"uuid": "b1"}), "sent"),
    Sends("refused", Answer(400, {"urns": [f"Invalid URN: {NUMBER}"]}), "failed", "urns"),
    Sends("throttled", Answer(429, {}, {"Retry-After": "60"}), "queued"),
]
REPORTS = []  # It pushes none; see test_pulling.py.


def check_call(seen, secret):
    assert (seen.path, seen.headers["Authorization"]) == ("/api/v2/broadcasts.json", "Token token")
    assert seen.json == {"urns": [f"tel:{NUMBER}"], "text": REPLY.replace("@", "@@")}
