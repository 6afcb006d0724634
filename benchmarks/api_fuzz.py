"""Fuzz a throwaway server as an admin: no 500, no hang, and answers that agree with the schema.

    python -m benchmarks.api_fuzz [--postgres] [--examples N] [--only PATTERN]

First every address, pages too, is asked with awkward ids, slugs and queries. Then schemathesis generates
requests from the OpenAPI schema, and most are crossed with a good one from `tour_cases`.
Nothing can be sent anywhere: only workers call out, none runs meanwhile, and every
address that is stored is that of a fake server.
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

from benchmarks.tour import Tour, environment_for
from benchmarks.tour_cases import CHAPTERS
from tests.support.fake_gateway import FakeGateway
from tests.support.harness import ROOT, Deployment, Postgres, Program, wait_until

PATIENCE_SECONDS = 20
# Deleting takes away what other operations need, so it comes last, and these last of all.
FOUNDATIONS = ("/api/v1/categories/{slug}/", "/api/v1/messages/{id}/sender/")
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
AWKWARD_IDS = ["0", "9" * 30]
AWKWARD_SLUGS = ["%00", "%ED%A0%80"]
AWKWARD_VALUES = ["a%00b", "%ED%A0%80", "9" * 30, "-1", "%C2%B2", "0001-01-01", "9999-12-31"]
# What pages read from their query beyond the API's filters.
PAGE_PARAMETERS = ["q", "page", "kind", "group", "place", "text", "cursor", "offset", "since", "until"]
ARGUMENT = re.compile(r"\{\w+\}")
LOAD_SAMPLE = "from triage.demo.sample import load_sample\nload_sample()"


def web_server_alone(site):
    command = [sys.executable, "-m", "triage.core.web", "127.0.0.1", site.port]
    return Program(command, env=site.environment, cwd=ROOT, stdin=subprocess.PIPE, stderr=site.log)


def furnish(tour):
    """Makes one of everything, and notes a good request for each operation, those that remove things too."""
    tour.admin.post("/api/v1/starter-lists/", json={"names": ["Food", "Thanks"], "languages": ["en"]})
    chapters = [chapter(tour) for chapter in CHAPTERS]
    tour.follow(chapters)
    for url in tour.readable():
        if f"GET {tour.route_of(url)[0]}" not in tour.requests:
            tour.note(f"GET {url}")
    tour.follow(chapters, send=False)


def awkward_addresses(route, parameters):
    def filled(number="1", slug="water"):
        return ARGUMENT.sub(lambda found: number if found[0] == "{id}" else slug, route)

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


def generate(site, schema, examples):
    (site.folder / "schema.json").write_text(json.dumps(schema))
    options = {
        "url": site.url,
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
    hooks = {"SCHEMATHESIS_HOOKS": "benchmarks.api_fuzz_hooks", "PYTHONPATH": str(ROOT)}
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
        fake = stack.enter_context(FakeGateway())
        # East of UTC, where the first and the last day overflow.
        environment = environment_for(fake) | {"TRIAGE_TIME_ZONE": "Africa/Kampala"}
        if options.postgres:
            environment["DATABASE_URL"] = stack.enter_context(Postgres()).url
        site = stack.enter_context(
            Deployment(stack.enter_context(tempfile.TemporaryDirectory()), **environment)
        )
        site.script(LOAD_SAMPLE)
        login = json.loads(site.run("add_user", "fuzzer", "--role", "admin", "--json").stdout)
        headers = {"Authorization": f"Bearer {login['token']}"}
        site.serve().settle()
        furnish(tour := Tour(site, "fuzzer", login["password"], fake.url))
        site.server.kill()
        site.environment["DJANGO_SETTINGS_MODULE"] = "triage.settings"
        stack.enter_context(web_server_alone(site))
        wait_until(lambda: site.http.get("/healthz").is_success)
        fake.seen.clear()

        is_chosen = re.compile(options.only).search
        schema = tour.schema | {
            "paths": {route: item for route, item in tour.schema["paths"].items() if is_chosen(route)}
        }
        pages = {route for _method, route in tour.operations if not route.startswith(("/api/", "/hooks/"))}
        site.http.cookies["sessionid"] = tour.admin.cookies["sessionid"]
        passed = sweep(site, headers, awkward_requests(schema, filter(is_chosen, sorted(pages))))
        settings = {"fake_url": fake.url, "password": login["password"], "good": tour.requests}
        settings["token"] = headers["Authorization"]
        (site.folder / "hooks.json").write_text(json.dumps(settings))
        for stage in stages(schema):
            passed &= generate(site, stage, options.examples)
        if schema["paths"]:
            report_reach(site.folder / "answers")
        passed &= not fake.seen and site.http.get("/api/v1/tokens/", headers=headers).is_success
        if not passed:
            print((site.folder / "log").read_text(), file=sys.stderr)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
