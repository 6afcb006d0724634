"""What schemathesis does to each request that `benchmarks.api_fuzz` has it generate."""

import json
import random
from collections import Counter
from pathlib import Path

import schemathesis

SETTINGS = json.loads(Path("hooks.json").read_text())
FAKE_URL = SETTINGS["fake_url"]
UNGUESSABLE = ("cursor", "place", "gateway", "sender_of", "assignee")
turns, chance = Counter(), random.Random(0)


def _cross(case, good, turn):
    """A good request gets past the first checks, so the generated fields that join it reach the work."""
    case.path_parameters = good["arguments"]
    case.query = {name: value for name, value in (case.query or {}).items() if name not in UNGUESSABLE}
    case.query = (case.query if turn > 1 else {}) | good["query"]
    case.headers["Authorization"] = good["token"] or SETTINGS["token"]
    if isinstance(good["body"], dict):
        generated = sorted(case.body.items()) if isinstance(case.body, dict) and turn > 1 else []
        case.body = good["body"] | dict(chance.sample(generated, min(len(generated), turn % 4)))
        case.media_type = "multipart/form-data" if "file" in case.body else "application/json"
        if isinstance(case.body.get("file"), str):
            case.body["file"] = case.body["file"].encode(errors="replace")


@schemathesis.hook
def before_call(context, case, kwargs):
    """Any address that the server would store is the fake server's, and the password is right."""
    operation = f"{case.method.upper()} {case.path}"
    turns[operation] += 1
    case.headers["Authorization"] = SETTINGS["token"]
    if turns[operation] % 4 and operation in SETTINGS["good"]:
        _cross(case, SETTINGS["good"][operation], turns[operation])
    body = case.body
    if not isinstance(body, dict):
        return
    if "password" in body:
        body["password"] = SETTINGS["password"]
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
        SETTINGS["password"] = str(case.body["new_password"])
    with open("answers", "a") as answers:  # noqa: PTH123
        print(case.method.upper(), case.path, response.status_code, file=answers)
