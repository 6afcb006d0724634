from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlencode

from tests.ingest.adapters.case_table import (
    NUMBER,
    REPLY,
    SHORT_CODE,
    Receives,
    Reports,
    Request,
    Sends,
)
from tests.support.fake_gateway import Answer

OPTIONS = {"username": "triage", "password": "pass word"}
ACKNOWLEDGEMENT = ("text/plain", b"")
FROM = "I=5f0c&p=%2B256772123456&P=8500&T=1777788285&u="


def request(url, secret, fields):
    return Request(f"{url}?{fields}")


RECEIVES = [
    Receives(
        "plain",
        f"{FROM}&b=No+water&c=0&C=UTF-8",
        {"text": "No water", "sender": NUMBER, "sent_at": datetime(2026, 5, 3, 6, 4, 45, tzinfo=UTC)},
    ),
    Receives("UCS-2", f"{FROM}&b=%06E%06'%06!%00+%D8%3D%DE%00&c=2&C=UTF-16BE", {"text": "ماء 😀"}),
    Receives("recoded", f"{FROM}&{urlencode({'b': 'ماء 😀'})}&c=0&C=UTF-8", {"text": "ماء 😀"}),
    Receives("Hindi, whose bytes look like tabs", f"{FROM}&b=%09*%09%3E%09(%09%40&c=2", {"text": "पानी"}),
    Receives("half a pair and half a unit", f"{FROM}&b=%00a%D8%3D%00&c=2", {"text": "a\ufffd\ufffd"}),
    Receives(
        "a header that numbers no part",
        f"{FROM}%06%05%04%0B%84%23%F0&b=hi&c=0",
        {"text": "hi", "partial": False},
    ),
    Receives("part 9 of 2", f"{FROM}%05%00%03%07%02%09&b=hi&c=0", {"text": "hi", "partial": True}),
    Receives("no text", FROM, status=400),
    Receives("a flood of fields", "a=1&" * 300, status=413),
]
SENDS = [
    Sends("accepted", Answer(202, "0: Accepted for delivery"), "sent"),
    Sends("queued", Answer(202, "3: Queued for later delivery"), "sent"),
    Sends("wrong login", Answer(403, "Authorization failed for sendsms"), "queued", "login"),
    Sends("no route", Answer(403, "Not routable. Do not try again."), "failed", "Not routable"),
    Sends("busy", Answer(503, "Sending failed."), "queued", "busy"),
    Sends("no sender", Answer(400, "Sender missing and no global set, rejected"), "failed", "Sender missing"),
]
REPORTS = [
    Reports(["1", "8"], "delivered"),
    Reports(["8", "2"], "failed"),
    Reports(["16"], "failed"),
    Reports(["66"], "sent"),
]


def check_call(seen, secret):
    assert seen.path == "/cgi-bin/sendsms"
    assert (
        seen.form.items()
        >= {"password": "pass word", "to": NUMBER, "from": SHORT_CODE, "coding": "2"}.items()
    )
    assert (
        dict(parse_qsl(seen.query, encoding="latin-1"))["text"].encode("latin-1").decode("utf-16-be") == REPLY
    )


def report(seen, url, secret, status):
    return Request(seen.form["dlr-url"].replace("%d", status))
