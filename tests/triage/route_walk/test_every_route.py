"""Walks every URL as every kind of user, with a marker word planted in restricted messages.

A new route is walked without any change here, unless its arguments or fields are of a new kind; the
failure then says what to add to `routes.py` or `world.py`.
"""

import io
import itertools
import re
import zipfile
from contextlib import suppress
from difflib import unified_diff

import pytest
from django.db import transaction
from rest_framework.test import APIClient

from tests.triage.route_walk.routes import CannotFillError, all_routes
from tests.triage.route_walk.world import MARKER, NUMBERS, UNSHARED, World
from triage.categories.matrix.ledger import rebuild_matrices
from triage.categories.models import Ledger
from triage.core.abilities import Can, abilities_of

METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
PUBLIC = {"/login/", "/login/code/", "/logout/", "/language/", "/healthz"}
# These check a secret of their own.
SELF_GUARDED = {
    "/metrics",
    "/hooks/<gateway_id>/",
    "/digests/stop/<slug:token>/",
    "/join/<int:pk>/<slug:token>/",
}
SCHEMA = "/api/schema/"
REFERRAL_ROUTES = {"/referrals/", "/referrals/<int:pk>/", "/api/v1/referrals/"}
# What differs between two answers with the same meaning: tokens, keys and images of secrets.
NOISE = re.compile(r"[A-Za-z0-9+/=_-]{32,}|\b[0-9a-f]{16}\b")


class Visitor:
    """Whatever a request changes is undone, so that each meets the same world."""

    def __init__(self, user, pages):
        self.user, self.client = user, APIClient(raise_request_exception=False)
        self.session = pages(user).cookies["sessionid"].value if user else ""

    def ask(self, method, path, data=None):
        self.client.cookies["sessionid"] = self.session
        if method == "GET":
            return self._read(self.client.get(path, data))
        is_upload = any(hasattr(value, "read") for value in (data or {}).values())
        with transaction.atomic():
            revision = Ledger.load().revision
            send = getattr(self.client, method.lower())
            answer = self._read(send(path, data, format="multipart" if is_upload else "json"))
            has_changed = transaction.get_rollback() or Ledger.load().revision != revision
            transaction.set_rollback(True)
        if has_changed:
            rebuild_matrices()
        return answer

    def _read(self, response):
        content = response.getvalue()
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as workbook:
                content = b"".join(
                    workbook.read(name)
                    for name in workbook.namelist()
                    if "sheet" in name or "Strings" in name or name == "word/document.xml"
                )
        return response.status_code, f"{response.get('Location', '')}\n{content.decode()}"


@pytest.fixture
def world(make_user, make_category, receive, work, api, fake, monkeypatch):
    for module in ("lab.experiments", "discussions.chats"):  # Spares each task a child process's start-up.
        monkeypatch.setattr(
            f"triage.analysis.{module}.run_in_subprocess", lambda function, *arguments: function(*arguments)
        )
    return World(make_user, make_category, receive, work, api, fake.url)


def queries_for(route, world):
    fields = route.fields("GET")
    if fields is None:
        return world.queries() if route.reads_query else [{}]
    cut = [
        route.body("GET", world.required_in_queries())
        | {name: query[name] for name in query if name in fields}
        for query in world.queries()
    ]
    return list({str(query): query for query in cut}.values())


def test_every_route_has_an_access_rule_and_few_are_public():
    routes = all_routes()
    assert [
        route.pattern for route in routes if route.access is None and route.pattern not in SELF_GUARDED
    ] == []
    assert {route.pattern for route in routes if not route.access} == PUBLIC | SELF_GUARDED


def test_the_marker_is_found_only_where_it_belongs(world, pages):
    world.plant_secret()
    world.transfer_worker()
    users = world.outsiders | {
        "anonymous": None,
        "insider": world.insider,
        "referred": world.referred_partner,
    }
    visitors = {name: Visitor(user, pages) for name, user in users.items()}
    faults, found = [], {name: set() for name in visitors}
    for route in all_routes():
        try:
            faults += walk(route, world, visitors, found)
        except CannotFillError as error:
            faults.append(f"{route.pattern}: {error}")
    assert not faults, "\n".join(faults)
    assert found.pop("referred") == REFERRAL_ROUTES
    assert found.pop("insider") >= {
        "/api/v1/messages/",
        "/api/v1/export/",
        "/messages/<int:pk>/context/",
        "/api/v1/messages/<int:pk>/conversation/",
        "/outbox/",
        "/audit/",
    }


def walk(route, world, visitors, found):
    paths, statuses = route.paths(world.arguments()), set()
    for (name, visitor), method in itertools.product(visitors.items(), route.access or ["GET", "POST"]):
        if route.pattern == SCHEMA and name not in ("anonymous", "partner"):
            continue  # It is slow, and the same for all.
        # The other test gives the uncleared admin every path and query.
        for path in paths if method == "GET" and name in ("barred", "transferred") else paths[:1]:
            data = route.body(method, world.required_in_queries() if method == "GET" else world.values)
            status, text = visitor.ask(method, path, data)
            statuses.add(status)
            if MARKER in text.lower():
                found[name].add(route.pattern)
            if "/erasures/" in path:  # The answer says how it read the number that was typed.
                text = text.replace(str((data or {}).get("number")), "")
            if fault := fault_in(route, method, name, visitor.user, status, text):
                yield f"{name}: {method} {path} {data or ''} gave {status}: {fault}"
    if route.access:
        for method in set(METHODS) - set(route.access):
            if (status := visitors["insider"].ask(method, paths[0])[0]) not in (401, 405):
                yield f"{method} {paths[0]} has no rule, and gave {status}"
        if statuses <= {401, 403, 404}:
            yield f"{route.pattern} was found by nobody, so its arguments are wrong"


def fault_in(route, method, name, user, status, text):
    is_refused = status in (401, 403) or (status == 302 and text.startswith("/login/"))
    faults = {
        "a failure": status >= 500,
        "the marker": name not in ("insider", "referred") and MARKER in text.lower(),
        "a follow-up that was not ticked": name == "referred" and UNSHARED in text.lower(),
        "a phone number": name != "insider" and any(number[4:] in text for number in NUMBERS),
        "its own rule forbids that": route.access
        and route.access[method] not in abilities_of(user)
        and not is_refused,
    }
    return ", ".join(fault for fault, is_there in faults.items() if is_there)


def test_no_page_or_count_changes_for_the_uncleared_when_a_secret_comes(world, pages, stopped_clock):
    """A marker cannot show a leak through a count, a rank or an empty list. A comparison can."""
    admin, partner = (Visitor(world.outsiders[role], pages) for role in ("admin", "partner"))
    asked = []
    for route in all_routes():
        if "GET" in (route.access or {}) and route.pattern != SCHEMA:
            with suppress(CannotFillError):  # Of a kind that only the secret brings. The other test walks it.
                who = [partner if route.access["GET"] == Can.TAKE_REFERRALS else admin]
                asked += itertools.product(who, route.paths(world.arguments()), queries_for(route, world))

    def look():
        with transaction.atomic():
            answers = [NOISE.sub("…", "{} {}".format(*who.ask("GET", *rest))) for who, *rest in asked]
            transaction.set_rollback(True)  # Their own exports would be in the audit log next time.
        return answers

    before = look()
    world.plant_secret()
    changes = {
        path: "\n".join(
            [f"{path} {query}", *list(unified_diff(lines(old), lines(new), n=0, lineterm=""))[3:9]]
        )
        for (_, path, query), old, new in zip(asked, before, look(), strict=True)
        if old != new or new.startswith("5")
    }
    assert not changes, "\n".join(changes.values())


def lines(text):
    return re.split(r"\n|,(?=\")", text)
