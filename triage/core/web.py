"""The web server: `python -m triage.core.web HOST PORT`."""

import os
import signal
import sys
import threading

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from triage.environment import WEB_PROCESSES

THREADS = 16


def stop_with_supervisor() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def main(host: str, port: int) -> None:
    threading.Thread(target=stop_with_supervisor, daemon=True).start()
    Granian(
        "triage.wsgi:application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=WEB_PROCESSES,
        blocking_threads=THREADS,
        blocking_threads_idle_timeout=600,
        backpressure_timeout=10_000,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    ).serve()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
