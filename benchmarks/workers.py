"""Shows that two fast Celery workers share the messages and repeat none: python -m benchmarks.workers DATA

On real Redis and PostgreSQL. Each worker is the product's, with a step that notes every message
that it reads, whether or not its transaction then commits. No slow worker runs: when that one changes the
spelling rules, a batch that is being read is dropped on purpose, and read again.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.intake import BATCH_SIZE, Traffic, post_all
from tests.support.harness import Deployment, wait_until

WORKERS = 2
SMALLEST_SHARE = 0.2


def work(folder):
    from triage.celery import app  # isort: skip - it sets Django up
    from celery.signals import worker_ready

    from triage.pipeline.steps import STEPS

    def note(batch=None, **_):
        with (folder / f"read-{os.getpid()}").open("a") as notes:
            notes.write("".join(f"{entry.pk}\n" for entry in (batch.entries if batch else ())))

    worker_ready.connect(note)
    STEPS.insert(0, note)
    app.worker_main(["worker", "-Q", "fast", "--pool", "threads", "-c", "4", "-n", str(os.getpid())])


def share_out(site, haiti, count):
    """The ids that each worker read, those that staff can see, and the seconds until all were scored."""
    site.run("import_keywords", haiti / "en_keywords.csv")
    site.login, reader = site.add_gateway("line")["Authorization"], site.add_user("reader", "admin")
    site.launch("manage.py", "serve", "--port", site.port)
    site.launch("-m", "celery", "-A", "triage.celery", "beat")
    for _ in range(WORKERS):
        site.launch("-m", "benchmarks.workers", haiti, "--work", site.folder)
    wait_until(lambda: len(list(site.folder.glob("read-*"))) == WORKERS)
    wait_until(lambda: site.http.get("/healthz").is_success)

    messages, began = Traffic(haiti).messages(count), time.monotonic()
    singles, rest = messages[: count // 10], messages[count // 10 :]
    batches = [rest[start : start + BATCH_SIZE] for start in range(0, len(rest), BATCH_SIZE)]
    post_all(site, [json.dumps(body).encode() for body in singles + batches])
    wait_until(lambda: site.http.get("/api/v1/messages/count/", headers=reader).json()["count"] >= count)
    seconds = time.monotonic() - began
    shown = [item["id"] for item in site.walk("/api/v1/messages/?limit=1000", reader)]
    return [[*map(int, path.read_text().split())] for path in site.folder.glob("read-*")], shown, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--messages", type=int, default=20_000)
    parser.add_argument("--work", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work:
        work(options.work)
        return
    with tempfile.TemporaryDirectory() as folder, Deployment(folder, scaled=True) as site:
        shares, shown, seconds = share_out(site, options.data.absolute() / "haiti", options.messages)
        failures = (site.folder / "log").read_text().count("Traceback")
    times_read = Counter(pk for share in shares for pk in share)
    repeats = sum(times > 1 for times in times_read.values())
    print(f"Posted {options.messages:,}; {len(shown):,} are in the inbox after {seconds:.0f} s.")
    print("Each worker read:", *(f"{len(share):,}" for share in shares))
    print(f"Read more than once: {repeats}. Failures in the log: {failures}.")
    is_whole = len(shown) == options.messages and set(shown) == times_read.keys()
    is_shared = min(map(len, shares)) >= SMALLEST_SHARE * options.messages
    sys.exit(not (is_whole and is_shared) or repeats + failures > 0)


if __name__ == "__main__":
    main()
