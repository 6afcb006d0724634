"""What schemathesis does to each request that `benchmarks.api_fuzz` has it generate."""

import itertools
import os

import schemathesis

FAKE_URL = os.environ["FUZZ_FAKE_URL"]
# Every other request names things that exist, and so gets past the first check.
KNOWN = {"category": "water", "messages": [4, 5], "partner": 1, "table": 1, "numbers": "+256772123456"}
UNGUESSABLE = ("cursor", "place", "gateway", "sender_of", "assignee")
turns = itertools.cycle([True, False])
login = {"password": os.environ["FUZZ_PASSWORD"]}


def _likelier(fields, without=()):
    if not isinstance(fields, dict):
        return fields
    return {name: KNOWN.get(name, value) for name, value in fields.items() if name not in without}


@schemathesis.hook
def before_call(context, case, kwargs):
    """Any address that the server would store is the fake server's, and the password is right."""
    body = case.body
    if next(turns):
        case.query = _likelier(case.query, without=UNGUESSABLE)
        body = case.body = _likelier(body)
    if not isinstance(body, dict):
        return
    if "password" in body:
        body["password"] = login["password"]
    if "url" in body:
        body["url"] = FAKE_URL
    if case.path.startswith("/api/v1/gateways/"):
        given = body.get("options")
        names = [name for name in given if name.endswith("_url")] if isinstance(given, dict) else []
        if "kind" in body:  # A new gateway would otherwise get its service's own address.
            names.append("send_url" if body["kind"] == "json" else "api_url")
        if names:
            body["options"] = (given if isinstance(given, dict) else {}) | dict.fromkeys(names, FAKE_URL)


@schemathesis.hook
def after_call(context, case, response):
    if response.status_code < 300 and case.path == "/api/v1/account/password/":
        login["password"] = str(case.body["new_password"])
    with open("answers", "a") as answers:  # noqa: PTH123
        print(case.method.upper(), case.path, response.status_code, file=answers)
