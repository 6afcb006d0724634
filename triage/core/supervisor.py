"""Keeps the web server and the embedded workers running. It loads no Django, to stay small."""

import contextlib
import os
import signal
import subprocess
import sys
import time

from triage.core.heap import malloc_settings
from triage.environment import REDIS_URL

RESTART_PAUSE_SECONDS = 0.5
STOP_TIMEOUT_SECONDS = 8


class Child:
    def __init__(self, module: str, *arguments: str, **environment: str) -> None:
        self.environment = environment | dict(os.environ)
        self.command = [sys.executable, "-m", f"triage.core.{module}", *arguments]
        self.start()

    def start(self) -> None:
        # A child ends when its standard input closes, so none outlives us.
        self.process = subprocess.Popen(
            self.command, env=self.environment, stdin=subprocess.PIPE, process_group=0
        )

    def ask_to_stop(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()

    def stop(self) -> None:
        self.ask_to_stop()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(STOP_TIMEOUT_SECONDS)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def restart_if_ended(self) -> None:
        if self.process.poll() is not None:
            print(f"{' '.join(self.command[2:])} ended; starting it again.", file=sys.stderr)
            self.stop()
            self.start()


def main(host: str, port: str) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    children = [Child("web", host, port, **malloc_settings(6))]
    if not REDIS_URL:
        children += [Child("worker", queue, **malloc_settings(1)) for queue in ("fast", "slow")]
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            time.sleep(RESTART_PAUSE_SECONDS)
            for child in children:
                child.restart_if_ended()
    for child in children:
        child.ask_to_stop()
    for child in children:
        child.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
