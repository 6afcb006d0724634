"""Exports every message, and then closes the whole backlog: python -m benchmarks.whole_store FOLDER

FOLDER is an installation on SQLite that `benchmarks.scale --keep` has filled. We work on a copy. Meanwhile a
gateway posts five messages a second, which shows how long intake is held up.
"""

import argparse
import csv
import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.large_installation import copy_of, processor_seconds

POST_SECONDS = 0.2


@contextmanager
def timed(name, site, gateway):
    waits, done = [], threading.Event()

    def post():
        while not done.wait(POST_SECONDS if waits else 0):
            began, body = time.perf_counter(), {"sender": None, "text": f"we need water {len(waits)}"}
            site.http.post("/api/v1/messages/", json=body, headers=gateway).raise_for_status()
            waits.append(1000 * (time.perf_counter() - began))

    with ThreadPoolExecutor() as pool:
        used = processor_seconds(site)
        posting, began = pool.submit(post), time.perf_counter()
        try:
            yield
        finally:
            seconds, used = time.perf_counter() - began, processor_seconds(site) - used
            done.set()
        posting.result()
    print(f"{name}: {seconds:.1f} s, and {used:.1f} s of the server's processor time.")
    print(f"  A post took {np.median(waits):.0f} ms, and at worst {max(waits):.0f} ms.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    with copy_of(parser.parse_args().folder) as (site, admin):
        gateway = site.add_gateway("benchmark")
        admin.get("/inbox/").raise_for_status()
        with timed("Exporting", site, gateway):
            export = admin.get("/api/v1/export/").raise_for_status().content
        body = {"until": str((datetime.now(UTC) + timedelta(days=1)).date())}
        with timed("Closing the backlog, until the next page has come", site, gateway):
            closed = admin.post("/api/v1/backlog-closures/", json=body).raise_for_status().json()["count"]
            admin.get("/inbox/").raise_for_status()
    rows = sum(1 for _ in csv.reader(io.TextIOWrapper(io.BytesIO(export), "utf-8", newline=""))) - 1
    print(f"{rows:,} messages were exported, in {len(export) / 1e6:.0f} MB, and {closed:,} were closed.")


if __name__ == "__main__":
    main()
