"""The requests that the inbox's scripts make in one browser tab, at the same times."""

import re
import secrets
import time
from html import unescape
from typing import NamedTuple

# These are as in `live.js`, `context.js` and `list.js`.
POLL_SECONDS, AFTER_SAVING_SECONDS, DWELL_SECONDS, RELOAD_SECONDS = 3, 0.4, 0.3, 12
POLLED_ROWS, POLLED_IN_ROW, POLLED_IDS, LOOK_AHEAD_ROWS = 30, 20, 200, 40
FRAGMENT = {"HX-Request": "true"}


class Row(NamedTuple):
    ids: list[int]
    ticked: list[str]
    version: int
    is_claimed: bool


def attribute(html, name):
    found = re.search(rf' data-{name}="(.*?)"', html)
    return unescape(found[1]) if found else ""


def rows_in(html):
    return [
        Row(
            [*map(int, attribute(row, "ids").split(","))],
            attribute(row, "ticked").split(),
            int(attribute(row, "version")),
            " data-claimed" in row.rpartition("<span")[2],
        )
        for row in re.findall(r'(?s)<li data-ids=.*?data-version="\d+"[^>]*', html)
    ]


class Tab:
    """`timed(name, request, ...)` makes a request. `done` is an event that ends every wait."""

    def __init__(self, client, timed, done):
        self.client, self.timed, self.done = client, timed, done
        self.claim = ""

    def load(self, name, **query):
        if self.claim:
            self.timed("giving up a claim", self.client.delete, self.claim)
        html = self.timed(name, self.client.get, "/inbox/", params=query).text
        self.more, self.changes, self.cursor = (
            attribute(html, each) for each in ("more", "changes", "cursor")
        )
        self.rows, self.left, self.at = rows_in(html), set(), -1
        self.claimed = {row.ids[0] for row in self.rows if row.is_claimed}
        self.stamp, self.poll_at, self.skips_claimed = "", 0, " data-skips-claimed" in html
        self.open_next()

    def open_next(self):
        following = [at for at in range(self.at + 1, len(self.rows)) if self.rows[at].ids[0] not in self.left]
        free = [at for at in following if not (self.skips_claimed and self.rows[at].ids[0] in self.claimed)]
        has_moved, self.at = self.at >= 0, next(iter(free or following), len(self.rows))
        self.is_shown, self.is_taken, self.dwell_until = False, False, time.monotonic() + DWELL_SECONDS
        if has_moved and self.cursor and len(self.rows) - self.at < LOOK_AHEAD_ROWS:
            html = self.fetch("next 60 rows", f"{self.more}&cursor={self.cursor}")
            known = {pk for row in self.rows for pk in row.ids}
            self.rows += [row for row in rows_in(html) if row.ids[0] not in known]
            self.claimed |= {row.ids[0] for row in rows_in(html) if row.is_claimed}
            self.cursor = attribute(html, "cursor")

    @property
    def row(self):
        return self.rows[self.at] if self.at < len(self.rows) else None

    def read(self, seconds):
        """The page passes over a message that a colleague has open. Gives False once the day is over."""
        until = time.monotonic() + seconds
        while not self.done.is_set() and (now := time.monotonic()) < until:
            show_at = self.dwell_until if self.row and not self.is_shown else until
            if self.poll_at <= now:
                self.poll()
            elif show_at <= now:
                self.show()
                if self.is_taken:
                    self.open_next()
            else:
                self.done.wait(min(self.poll_at, show_at, until) - now)
        return not self.done.is_set()

    def show(self):
        pk = self.row.ids[0]
        if not self.is_shown:
            self.claim = f"/api/v1/messages/{pk}/claim/"
            self.is_taken = not self.timed("claim", self.client.post, self.claim).is_success
        self.fetch("message panel", f"/messages/{pk}/context/?brief")
        self.is_shown, self.shown_at = True, time.monotonic()

    def poll(self):
        asked = [
            row.ids[:POLLED_IN_ROW] for row in self.rows[max(0, self.at - POLLED_ROWS // 2) :][:POLLED_ROWS]
        ]
        while sum(map(len, asked)) > POLLED_IDS:
            asked.pop()
        rows = ",".join(".".join(map(str, ids)) for ids in asked)
        shown = self.row.ids[0] if self.is_shown else ""
        if html := self.fetch(
            "check for changes", f"{self.changes}&rows={rows}&open={shown}&stamp={self.stamp}"
        ):
            self.stamp = "".join(re.findall(r'^<data value="(\w+)"', html))
            self.left |= {int(pk) for pk in re.findall(r'data-id="(\d+)"[^>]* data-left', html)}
            self.claimed -= {ids[0] for ids in asked}
            self.claimed |= {int(pk) for pk in re.findall(r'data-id="(\d+)"[^>]* data-claimed', html)}
        if self.is_shown and time.monotonic() - self.shown_at >= RELOAD_SECONDS:
            self.show()
        self.poll_at = time.monotonic() + POLL_SECONDS

    def decide(self, name, **fields):
        ids, version = self.row.ids, self.row.version
        body = fields | {"key": secrets.token_hex(8), "messages": ids, "version": [version] * len(ids)}
        self.timed(name, self.client.post, "/api/v1/decisions/", json=body)
        self.poll_at = time.monotonic() + AFTER_SAVING_SECONDS
        self.open_next()

    def fetch(self, name, url):
        return self.timed(name, self.client.get, url, headers=FRAGMENT).text
