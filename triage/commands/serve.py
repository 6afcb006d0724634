"""Migrate and serve, with the background workers unless REDIS_URL hands those to Celery."""

import argparse
import os
import socket
import sys
from pathlib import Path

from lexicons.errors import InputError

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")


def run(options: argparse.Namespace) -> None:
    try:
        family, *_, address = socket.getaddrinfo(options.host, None, type=socket.SOCK_STREAM)[0]
        host = str(address[0])
        # The web server shares ports, so it would not notice that this one is taken.
        with socket.create_server((host, options.port), family=family) as probe:
            port = probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {options.host}:{options.port}: {error}") from None
    _record_start()
    url = f"http://[{host}]:{port}" if family == socket.AF_INET6 else f"http://{host}:{port}"
    print(f"SMS Triage is at {url}", flush=True)
    import_path = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    # Threads would otherwise each keep a heap of their own.
    environment = {"MALLOC_ARENA_MAX": "2", **os.environ}
    environment |= {
        "TRIAGE_SERVED_URL": url,
        "PYTHONPATH": os.pathsep.join(import_path),
        "PYTHONSAFEPATH": "1",
    }
    os.execve(sys.executable, [sys.executable, "-m", "triage.core.supervisor", host, str(port)], environment)


def _record_start() -> None:
    from django.db import connection

    from triage.core.heartbeats import expect_workers
    from triage.core.regional import store_served_settings
    from triage.core.startup import database_errors_in_one_line

    with database_errors_in_one_line():
        store_served_settings()
        expect_workers()
    connection.close()
