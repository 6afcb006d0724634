"""The web server: `python -m triage.core.web HOST PORT`."""

import os
import signal
import sys
import threading

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from triage.core.machine import usable_bytes, usable_cores
from triage.environment import WEB_PROCESSES

MOST_PROCESSES = 4
# What a million messages need with one web process, and for each further one. Both leave room to spare.
BASE_BYTES, PROCESS_BYTES = 1_300_000_000, 300_000_000


def default_processes(cores: int, memory_bytes: int) -> int:
    """Pages in one process take turns, so each core gets its own while the memory lasts."""
    return max(1, min(cores, MOST_PROCESSES, 1 + (memory_bytes - BASE_BYTES) // PROCESS_BYTES))


def stop_with_supervisor() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def main(host: str, port: int) -> None:
    processes = WEB_PROCESSES or default_processes(usable_cores(), usable_bytes())
    threading.Thread(target=stop_with_supervisor, daemon=True).start()
    Granian(
        "triage.wsgi:application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=processes,
        # Each thread keeps a connection, and PostgreSQL allows only 100 by default.
        blocking_threads=16 if processes <= 2 else 8,
        blocking_threads_idle_timeout=600,
        backpressure_timeout=10_000,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    ).serve()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
