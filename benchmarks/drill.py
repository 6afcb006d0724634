"""Kills the server's parts under load, then checks that nothing was lost or sent twice.

python -m benchmarks.drill [--scaled] [--messages N]
"""

import argparse
import tempfile
from pathlib import Path

from tests.support.drill import kill_whole_server, run_drill


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scaled", action="store_true", help="PostgreSQL, Redis and Celery")
    parser.add_argument("--messages", type=int, default=20_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        more_blows = [] if options.scaled else [kill_whole_server]
        report = run_drill(Path(folder), options.scaled, options.messages, 3, more_blows)
    for name, value in report.items():
        print(f"{name:26}{value}")
    if any(report["faults"].values()) or set(report["answers during the fault"]) != {503}:
        raise SystemExit("The drill failed.")


if __name__ == "__main__":
    main()
