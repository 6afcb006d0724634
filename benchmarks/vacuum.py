"""How long VACUUM makes a gateway wait during `erase_sender`: python -m benchmarks.vacuum MEGABYTES..."""

import argparse
import sqlite3
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.support.harness import Deployment

PHONE = "+256772123456"


def grow(file, megabytes):
    """Copies the first message, with a new fingerprint each time."""
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        columns = [row[1] for row in database.execute("PRAGMA table_info(ingest_message)")]
        changed = {"id": "NULL", "fingerprint": "hex(randomblob(16))", "sender_id": "NULL", "stage": "'done'"}
        values = ", ".join(changed.get(column, f'"{column}"') for column in columns)
        database.execute("PRAGMA cache_size=-200000")
        while file.stat().st_size < megabytes * 2**20:
            database.execute(
                "WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 50000) "
                f"INSERT INTO ingest_message SELECT {values} FROM ingest_message, copies WHERE id = 1"
            )


def measure(site, megabytes):
    login, file = site.add_gateway("line"), site.folder / "data/triage.sqlite3"
    (site.folder / "first.csv").write_text(f"text,sender\n{'we have no water ' * 8},{PHONE}\n")
    site.run("import_messages", site.folder / "first.csv")
    grow(file, megabytes)
    site.serve()
    statuses, waits = Counter(), []
    with ThreadPoolExecutor(1) as pool:
        erasure = pool.submit(site.run, "erase_sender", PHONE)
        while not erasure.done():
            post = {"id": str(len(waits)), "sender": "+256772000001", "text": "food"}
            began = time.perf_counter()
            answer = site.http.post("/api/v1/messages/", json=post, headers=login, timeout=600)
            waits.append(time.perf_counter() - began)
            statuses[answer.status_code] += 1
            time.sleep(0.05)
        erasure.result()
    with closing(sqlite3.connect(file)) as database:
        (stored,) = database.execute("SELECT count(*) FROM ingest_message WHERE text = 'food'").fetchone()
    size = file.stat().st_size / 2**20
    print(f"{size:.0f} MB: longest wait {max(waits):.1f} s, answers {dict(statuses)}, stored {stored}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=int, nargs="+")
    for megabytes in parser.parse_args().megabytes:
        with tempfile.TemporaryDirectory() as folder, Deployment(folder) as site:
            measure(site, megabytes)


if __name__ == "__main__":
    main()
