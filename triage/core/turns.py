"""On SQLite, a web process answers staff one request at a time, unless one takes long.

Gateways wait for no turn. Python runs one thread at a time anyway, so requests that run side by side
all end late, and each holds the database's write lock for longer.
"""

import threading
import time
from bisect import insort
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import MiddlewareNotUsed
from django.db import connection
from django.http import HttpRequest, HttpResponseBase

from triage.core.middleware import Handler

TURN_SECONDS = 0.08  # After this long, the next request starts beside the one that has the turn.
FRAGMENT_DELAY_SECONDS = 0.2  # A page or a decision passes the fragments that came this much earlier.


class Turns:
    def __init__(self, seconds: float) -> None:
        self.seconds, self._changed = seconds, threading.Condition()
        self._waiting: list[tuple[float, int]] = []
        self._holder, self._ends_at = 0, 0.0

    @contextmanager
    def turn(self, delay: float = 0) -> Iterator[None]:
        """In the order of arrival. With a `delay`, it counts as having come that much later."""
        place = time.monotonic() + delay, (thread := threading.get_ident())
        with self._changed:
            insort(self._waiting, place)
            while (left := self._ends_at - time.monotonic()) > 0 or self._waiting[0] != place:
                self._changed.wait(left if left > 0 else None)
            del self._waiting[0]
            self._holder, self._ends_at = thread, time.monotonic() + self.seconds
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                if self._holder == thread:
                    self._ends_at = 0
                    self._changed.notify_all()


def take_turns(get_response: Handler) -> Handler:
    if connection.vendor != "sqlite":
        raise MiddlewareNotUsed  # While one request waits for a database server, another can run.
    turns = Turns(TURN_SECONDS)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        with turns.turn(FRAGMENT_DELAY_SECONDS if "HX-Request" in request.headers else 0):
            return get_response(request)

    return middleware
