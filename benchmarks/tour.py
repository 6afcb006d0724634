"""Sends the requests of `tour_cases` to a running server, reads every page, and times each."""

import contextlib
import itertools
import json
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from html import unescape
from typing import NamedTuple
from urllib.parse import parse_qsl, urljoin, urlsplit

from benchmarks.large_installation import log_in
from tests.support.harness import wait_until

METRICS_TOKEN = "the-token-of-a-throwaway-server"
# What a path's argument stands for after these words. After any other, the last thing made there.
SAME_AS = {"a": "notifications", "discussions": "chats", "lab": "experiments", "team": "users"}
SAME_AS |= {"keywords": "categories", "teach": "categories"}
POST_EVERY_SECONDS = 0.25
NEVER_SENT = {("POST", "/api/v1/screen/encoder/")}  # It would download a model.
LIST_ROUTES = """
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.urls import get_resolver
for view, pattern, *_ in extract_views_from_urlpatterns(get_resolver().url_patterns):
    for method in view.access if getattr(view, "access", None) else ["ANY"]:
        print(method, simplify_regex(pattern.replace("(?:/", "/").replace("))?/?", ")/")))
"""


class RefusedError(Exception):
    pass


class Timing(NamedTuple):
    seconds: float
    again: float | None = None  # a read's second time
    intake: float | None = None  # the longest that a message waited meanwhile

    def __str__(self):
        notes = (f"({name} {getattr(self, name):.2f})" for name in ("again", "intake") if getattr(self, name))
        return f"{self.seconds:7.2f} s {''.join(notes):14}"


def environment_for(outside):
    """E-mail is on, so that a digest can have an address. Like all else, it leads to the fake server."""
    return {"TRIAGE_EMAIL_URL": outside.url.replace("http", "smtp"), "TRIAGE_METRICS_TOKEN": METRICS_TOKEN}


def operations_of(site, schema):
    """Each method and route, in the URLconf's order and the schema's spelling. A public view says ANY."""
    listed = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", site.script(LIST_ROUTES)).replace("{pk}", "{id}")
    described = [(method.upper(), route) for route, methods in schema["paths"].items() for method in methods]
    return list(dict.fromkeys([*(tuple(line.split()) for line in listed.splitlines()), *described]))


class Tour:
    def __init__(self, site, name, password, outside_url, clock=time.perf_counter, *, with_intake=False):
        self.with_intake = with_intake
        self.site, self.name, self.outside_url, self.clock = site, name, outside_url, clock
        self.admin = log_in(site, name, password)
        self.schema = self.admin.get("/api/schema/", headers={"Accept": "application/json"}).json()
        self.operations = operations_of(site, self.schema)
        self.known, self.answer, self.intake = {"categories": "water"}, None, None
        self.timings, self.requests, self.is_sending = {}, {}, True

    def path_of(self, short):
        """An address that does not start with a slash is the API's, and * is a thing that is known."""
        return re.sub(
            r"([\w-]+)/(?:\*|\{\w+\})",
            lambda found: f"{found[1]}/{self.known[SAME_AS.get(found[1], found[1])]}",
            urljoin("/api/v1/", short),
        )

    def route_of(self, url):
        """The route that serves it, and its arguments."""
        # A fixed word goes before an argument that could stand for it.
        for route in sorted((route for _method, route in self.operations), key=lambda each: each.count("{")):
            pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", route.replace("{id}", r"(?P<id>\d+)"))
            if found := re.fullmatch(pattern, urlsplit(url).path):
                return route, found.groupdict()
        return None, {}

    def name_of(self, method, url):
        query = (
            f"{name}={value}" if name in ("lane", "state", "format") else name
            for name, value in parse_qsl(urlsplit(url).query)
        )
        return f"{method} {self.route_of(url)[0]}?{'&'.join(sorted(query))}".rstrip("?")

    def ids(self, short, client=None):
        found = (client or self.admin).get(self.path_of(short)).raise_for_status().json()["results"]
        return [item["id"] for item in found]

    def wait_for(self, short, **wanted):
        """A request that was only noted changes nothing, so there is then nothing to wait for."""
        if self.is_sending:
            wait_until(lambda: wanted.items() <= self.admin.get(self.path_of(short)).json().items())

    def follow(self, chapters, *, send=True):
        """Takes each chapter to its bare `yield`, or from there to its end."""
        self.is_sending = send
        for chapter in chapters:
            for case in itertools.takewhile(bool, chapter):
                try:
                    (self.send if send else self.note)(*((case,) if isinstance(case, str) else case))
                except RefusedError as refusal:
                    print(refusal, file=sys.stderr)

    def note(self, request, body=None, client=None):
        """Keeps a case for the fuzzer, without sending it."""
        method, short = request.split()
        route, arguments = self.route_of(url := self.path_of(short))
        case = {"arguments": arguments, "query": dict(parse_qsl(urlsplit(url).query)), "body": body}
        self.requests[f"{method} {route}"] = case | {"token": client and client.headers.get("Authorization")}

    def send(self, request, body=None, client=None):
        """Times a case, which must succeed. With `with_intake`, messages are posted during a slow one."""
        self.note(request, body, client)
        method, short = request.split()
        url, waits = self.path_of(short), []
        with ThreadPoolExecutor(1) as pool:
            asked = pool.submit(self._ask, client or self.admin, method, url, body or {})
            while wait([asked], POST_EVERY_SECONDS).not_done and self.with_intake and self.intake:
                message = {"sender": "+50939999999", "text": "good morning"}
                posted = self.intake.post("/api/v1/messages/", json=message).raise_for_status()
                waits.append(posted.elapsed.total_seconds())
        seconds, self.answer = asked.result()
        if method == "POST" and isinstance(self.answer, dict) and "id" in self.answer:
            self.known[url.split("/")[-2]] = self.answer["id"]
        self._keep(self.name_of(method, url), Timing(seconds, intake=max(waits, default=None)))

    def _keep(self, name, timing):
        self.timings[name] = max(timing, self.timings.get(name, timing), key=lambda each: each.seconds)
        if timing.seconds > POST_EVERY_SECONDS:
            print(timing, name, file=sys.stderr)

    def _ask(self, client, method, url, body):
        if not url.startswith("/api/"):
            content = {"data": body}
        elif "file" in body:
            content = {"files": {"file": ("a.csv", body["file"])}}
            content["data"] = {name: value for name, value in body.items() if name != "file"}
        else:
            content = {"json": body}
        headers, started = {"X-CSRFToken": client.cookies.get("csrftoken", "")}, self.clock()
        options = {"headers": headers, "timeout": 3600, "follow_redirects": False}
        with client.stream(method, url, **options, **content if body else {}) as answer:
            if answer.is_error:
                raise RefusedError(f"{method} {url}: {answer.read().decode()}")
            is_json = answer.headers.get("Content-Type") == "application/json"
            said = json.loads(answer.read()) if is_json else sum(map(len, answer.iter_raw()))
        return self.clock() - started, said

    def readable(self):
        """An address for each route whose arguments are known."""
        for method, route in self.operations:
            if method in ("GET", "ANY"):
                with contextlib.suppress(KeyError):
                    yield self.path_of(route)

    def read_everything(self):
        """Each route, and each kind of page that links lead to, twice."""
        waiting, seen = ["/inbox/?category=water", "/inbox/?q=hospitl", *self.readable()], set(self.timings)
        for url in waiting:
            name = self.name_of("GET", url)
            if name in seen or name.count("&") > 1 or re.match("GET (None|/api/v1/export/)", name):
                continue
            seen.add(name)
            seconds, answer = self._read(url)
            assert not answer.is_server_error, url
            if answer.is_success:
                self._keep(name, Timing(seconds, again=self._read(url)[0]))
                links = map(unescape, re.findall(r'(?:href|hx-get)="([^"#]+)', answer.text))
                waiting += [urljoin(url, link) for link in links if not urlsplit(link).netloc]

    def _read(self, url):
        started = self.clock()
        answer = self.admin.get(url)
        return self.clock() - started, answer

    def untimed(self):
        timed = {tuple(name.partition("?")[0].split()) for name in self.timings}
        timed |= set(itertools.product(["ANY"], (route for _method, route in timed)))
        return [" ".join(operation) for operation in self.operations if operation not in timed | NEVER_SENT]
