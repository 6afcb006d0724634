"""Fuzz a throwaway server as an admin: no 500, no hang, and answers that agree with the schema.

    python -m benchmarks.api_fuzz [--postgres] [--examples N] [--only PATTERN]

First every address, pages too, is asked with awkward ids, slugs and queries. Then schemathesis generates
requests from the OpenAPI schema. Nothing can be sent anywhere: only workers call out, none runs meanwhile,
and every address that is stored is that of a fake server.
"""

import argparse
import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict

from benchmarks.fake_gateway import FakeGateway
from benchmarks.harness import ROOT, Deployment, Postgres, Program, wait_until

PATIENCE_SECONDS = 20
# Deleting takes away what other operations need, so it comes last, and these last of all.
FOUNDATIONS = ("/api/v1/categories/{slug}/", "/api/v1/messages/{id}/sender/")
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
AWKWARD_IDS = ["0", "9" * 30]
AWKWARD_SLUGS = ["%00", "%ED%A0%80"]
AWKWARD_VALUES = ["a%00b", "%ED%A0%80", "9" * 30, "-1", "%C2%B2", "0001-01-01", "9999-12-31"]
# What pages read from their query beyond the API's filters.
PAGE_PARAMETERS = ["q", "page", "kind", "group", "place", "text", "cursor", "offset", "since", "until"]
ARGUMENT = re.compile(r"\{\w+\}|<[\w:]+>")
SEEDS = {
    "teams/": {"name": "Partner", "is_partner": True},
    "users/": {"username": "partner", "role": "partner", "team": 1},
    "decisions/": {"action": "yes", "category": "water", "messages": [1, 2, 3]},
    "messages/1/notes/": {"text": "Called back"},
    "messages/1/referrals/": {"category": "water", "partner": 1, "shared": ["text"]},
    "messages/1/replies/": {"text": "A truck is coming"},
    "digests/": {"address": "+256772123456"},
    "groups/": {"name": "Volunteers"},
    "polls/": {"question": "Is the water safe?", "choices": ["yes", "no"], "send": False},
    "reply-templates/": {"text": "Thank you"},
    "shifts/": {"user": "demo", "days": [1]},
    "spelling-rules/": {"word": "h2o", "reading": "water"},
    "views/": {"name": "Water", "query": "category=water"},
}
LOAD_SAMPLE = """
from triage.core.startup import open_database
open_database()
from django.test import Client
from django.urls import get_resolver
from triage.accounts.models import User
from triage.demo.sample import USERNAME, load_sample
load_sample()
client = Client()
client.force_login(User.objects.get(username=USERNAME))
print(client.cookies["sessionid"].value)
for app in get_resolver().url_patterns:
    print(*(f"/{url.pattern}" for url in getattr(app, "url_patterns", [])))
"""


def load_sample(site):
    """Loads the demo's data, logs in, and returns the routes of the pages."""
    command = [sys.executable, "-c", LOAD_SAMPLE]
    session, *routes = subprocess.check_output(command, env=site.environment, cwd=ROOT, text=True).split()
    site.http.cookies["sessionid"] = session
    return [route for route in routes if not route.startswith(("/api/", "/^"))]


def web_server_alone(site):
    command = [sys.executable, "-m", "triage.core.web", "127.0.0.1", site.port]
    return Program(command, env=site.environment, cwd=ROOT, stdin=subprocess.PIPE, stderr=site.log)


def seed_slow_work(site, headers):
    """What only a worker can finish. No address is stored yet."""
    rows = "".join(
        f"{n},{'ab'[n % 2]},{'no water' if n % 2 else 'some food'} in camp {n}?\n" for n in range(60)
    )
    for path in ("imports/", "chats/", "lab/tables/"):
        upload = {"file": ("lines.csv", f"id,speaker,text\n{rows}")}
        site.http.post(f"/api/v1/{path}", files=upload, headers=headers).raise_for_status()
    experiment = {"table": 1, "label_column": "speaker"}
    site.http.post("/api/v1/lab/experiments/", json=experiment, headers=headers).raise_for_status()
    for path in ("chats/1/", "lab/experiments/1/"):
        wait_until(lambda: site.http.get(f"/api/v1/{path}", headers=headers).json()["progress"] == "done")  # noqa: B023


def seed(site, headers, fake):
    gateway = {"name": "line", "kind": "json", "options": {"send_url": fake.url}}
    for path, body in {"gateways/": gateway, "webhooks/": {"url": fake.url}, **SEEDS}.items():
        answer = site.http.post(f"/api/v1/{path}", json=body, headers=headers)
        if not answer.is_success:
            print(f"Not seeded: {path} {answer.text}", file=sys.stderr)


def awkward_addresses(route, parameters):
    def filled(number="1", slug="water"):
        return ARGUMENT.sub(lambda found: number if re.search(r"id\b|pk", found[0]) else slug, route)

    paths = {filled(number=number) for number in AWKWARD_IDS} | {filled(slug=slug) for slug in AWKWARD_SLUGS}
    yield from sorted(paths - {filled()})
    for names in parameters:
        for value in AWKWARD_VALUES:
            yield filled() + "?" + "&".join(f"{name}={value}" for name in names)


def awkward_requests(schema, pages):
    for route in pages:
        one_by_one = route.startswith(("/inbox/", "/insights/", "/audit/", "/outbox/", "/export/"))
        parameters = [[name] for name in PAGE_PARAMETERS] if one_by_one else [PAGE_PARAMETERS]
        yield from (("GET", route, address) for address in awkward_addresses(route, parameters))
    for route, operations in schema["paths"].items():
        for method, operation in operations.items():
            names = {item["name"] for item in operation.get("parameters", []) if item["in"] == "query"}
            parameters = [[name] for name in sorted(names - {"limit", "offset"})]
            yield from ((method.upper(), route, address) for address in awkward_addresses(route, parameters))


def sweep(site, headers, requests):
    faults, count = defaultdict(list), 0
    for method, route, address in requests:
        count += 1
        if site.http.request(method, address, headers=headers, timeout=PATIENCE_SECONDS).is_server_error:
            faults[method, route].append(address)
    for (method, _route), addresses in faults.items():
        print(f"Server error: {method}", *addresses)
    print(f"{count} awkward requests, {sum(map(len, faults.values()))} server errors", flush=True)
    return not faults


def stages(schema):
    """The schema in three parts, to be run in turn."""
    parts = [defaultdict(dict) for _ in range(3)]
    for route, operations in schema["paths"].items():
        for method, operation in operations.items():
            parts[(method == "delete") * (1 + (route in FOUNDATIONS))][route][method] = operation
    return [schema | {"paths": paths} for paths in parts if paths]


def generate(site, headers, schema, examples, hook_settings):
    (site.folder / "schema.json").write_text(json.dumps(schema))
    (site.folder / "schemathesis.toml").write_text('[parameters]\n"path.id" = 1\n"path.slug" = "water"\n')
    options = {
        "url": site.url,
        "header": f"Authorization: {headers['Authorization']}",
        "checks": CHECKS,
        "phases": "fuzzing",
        "max-examples": examples,
        "max-redirects": 0,
        "request-timeout": PATIENCE_SECONDS,
        "suppress-health-check": "all",
        "warnings": "off",
        "seed": 0,
    }
    command = [sys.executable, "-m", "schemathesis.cli", "run", "schema.json", "--no-shrink"]
    command += [f"--{name}={value}" for name, value in options.items()]
    hooks = {"SCHEMATHESIS_HOOKS": "benchmarks.api_fuzz_hooks", "PYTHONPATH": str(ROOT), **hook_settings}
    return subprocess.run(command, cwd=site.folder, env=os.environ | hooks).returncode == 0


def report_reach(answers):
    """An operation that refused every request has had only its checks tried."""
    asked = [line.rsplit(" ", 1) for line in answers.read_text().splitlines()]
    operations = {operation for operation, _ in asked}
    refusing = operations - {operation for operation, status in asked if status < "300"}
    print(f"{len(asked)} generated requests to {len(operations)} operations. {len(refusing)} refused all:")
    print(*sorted(refusing), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    parser.add_argument("--examples", type=int, default=15, help="for each operation (default: 15)")
    parser.add_argument("--only", default="", metavar="PATTERN", help="a regular expression for the routes")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        database = {"DATABASE_URL": stack.enter_context(Postgres()).url} if options.postgres else {}
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        # East of UTC, where the first and the last day overflow.
        site = stack.enter_context(Deployment(folder, TRIAGE_TIME_ZONE="Africa/Kampala", **database))
        site.environment["DJANGO_SETTINGS_MODULE"] = "triage.settings"
        pages = load_sample(site)
        site.add_user("spare", "analyst")  # Owns the first token, which is to be revoked.
        login = json.loads(site.run("add_user", "fuzzer", "--role", "admin", "--json").stdout)
        headers, fake = {"Authorization": f"Bearer {login['token']}"}, stack.enter_context(FakeGateway())
        site.serve().settle()
        seed_slow_work(site, headers)
        site.server.kill()
        stack.enter_context(web_server_alone(site))
        wait_until(lambda: site.http.get("/healthz").is_success)
        seed(site, headers, fake)
        schema = site.http.get("/api/schema/", headers=headers | {"Accept": "application/json"}).json()
        is_chosen = re.compile(options.only).search
        schema["paths"] = {route: item for route, item in schema["paths"].items() if is_chosen(route)}
        passed = sweep(site, headers, awkward_requests(schema, filter(is_chosen, pages)))
        hook_settings = {"FUZZ_FAKE_URL": fake.url, "FUZZ_PASSWORD": login["password"]}
        for stage in stages(schema):
            passed &= generate(site, headers, stage, options.examples, hook_settings)
        if schema["paths"]:
            report_reach(site.folder / "answers")
        passed &= not fake.seen and site.http.get("/api/v1/tokens/", headers=headers).is_success
        if not passed:
            print((site.folder / "log").read_text(), file=sys.stderr)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
