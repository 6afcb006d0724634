"""A web process gets ready before it serves a page, and stays ready. Gateways do not wait for that."""

import gc
import logging
import threading
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import get_template
from django.urls import get_resolver

from triage.core.frame import discover
from triage.core.middleware import Handler

logger = logging.getLogger(__name__)

# What an inbox shows. Other apps add panels to it.
BUSY_TEMPLATES = ["core/templates/*/*.html", "desk/*/templates/*/*.html", "**/templates/*/panel.html"]
KEEP_WARM_SECONDS = 3

_threads: list[threading.Thread] = []


def load_code() -> None:
    get_resolver().reverse_dict  # noqa: B018 - loads every view
    discover()
    for pattern in BUSY_TEMPLATES:
        for path in Path(settings.PACKAGE_DIR).glob(pattern):
            get_template(f"{path.parent.name}/{path.name}")
    # What is loaded by now stays, so the collector need not stop every request to look through it.
    gc.freeze()
    # Pages leave more cycles than batches do. Small collections cost less, and stop no request for long.
    gc.set_threshold(10_000)


def start_warming(work: Callable[[], None]) -> None:
    def warm() -> None:
        try:
            work()
        except Exception:  # The first page will then do the same work, or say what is wrong.
            logger.exception("Warming up failed")
        finally:
            connection.close()

    _threads.append(threading.Thread(target=warm, daemon=True))
    _threads[-1].start()


def keep_warm(work: Callable[[], None]) -> threading.Event:
    """Repeats some work between requests, until the process ends or the event is set."""
    stop = threading.Event()

    def repeat() -> None:
        while not stop.wait(KEEP_WARM_SECONDS):
            try:
                work()
            except Exception:  # The page that needs this work will do it, or say what is wrong.
                connection.close()

    threading.Thread(target=repeat, daemon=True).start()
    return stop


def wait_until_warm(get_response: Handler) -> Handler:
    """`/healthz` waits too, so a load balancer sends nobody to a server that is still cold."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        for thread in _threads:
            thread.join()
        return get_response(request)

    return middleware
