"""The main job, end to end, from an empty data folder: python -m benchmarks.main_job DATA [--scaled]

Imports the Haiti keywords and training labels, posts the dev texts over HTTP, reads every queue back
through the API, and checks and scores them.
"""

import argparse
import csv
import statistics
import tempfile
import threading
import time
from pathlib import Path

from sklearn.metrics import average_precision_score

from tests.support.harness import Deployment, wait_until


def watch_memory(deployment, peaks, done):
    while not done.wait(0.5):
        peaks.append(deployment.memory_megabytes())


def average_precision(deployment, analyst, slug, rows):
    queue = list(deployment.walk(f"/api/v1/categories/{slug}/queue/?limit=1000", analyst))
    assert sorted(item["external_id"] for item in queue) == sorted(rows), f"{slug}: not every message once"
    matches = [item["keyword_match"] for item in queue]
    assert matches == sorted(matches, reverse=True), f"{slug}: keyword matches do not come first"
    truth = [slug in rows[item["external_id"]]["categories"].split(";") for item in queue]
    return average_precision_score(truth, range(len(queue), 0, -1))


def seconds_to_queue(deployment, gateway, analyst, number):
    started, word = time.perf_counter(), f"probe{number}"
    message = {"id": word, "sender": "+50937000000", "text": f"we need water {word}"}
    deployment.http.post("/api/v1/messages/", json=message, headers=gateway).raise_for_status()
    wait_until(lambda: list(deployment.walk(f"/api/v1/categories/water/queue/?q={word}", analyst)))
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scaled", action="store_true", help="PostgreSQL, Redis and Celery")
    options = parser.parse_args()
    haiti = options.data.absolute() / "haiti"
    with (haiti / "en_dev.csv").open(encoding="utf-8", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}

    with tempfile.TemporaryDirectory() as folder, Deployment(folder, options.scaled) as deployment:
        started, peaks, done = time.perf_counter(), [], threading.Event()
        deployment.run("import_keywords", haiti / "en_keywords.csv")
        deployment.run("import_messages", haiti / "en_train.csv")
        analyst, gateway = deployment.add_user("analyst", "analyst"), deployment.add_gateway("line")
        deployment.serve()
        threading.Thread(target=watch_memory, args=[deployment, peaks, done]).start()
        try:
            messages = [
                {"id": key, "sender": f"+5093{int(key):07}", "text": row["text"]} for key, row in rows.items()
            ]
            for start in range(0, len(messages), 1000):
                batch = messages[start : start + 1000]
                deployment.http.post("/api/v1/messages/", json=batch, headers=gateway).raise_for_status()
            deployment.settle()
            slugs = [
                shelf["category"]
                for shelf in deployment.walk("/api/v1/shelves/", analyst)
                if shelf["category"]
            ]
            precisions = {slug: average_precision(deployment, analyst, slug, rows) for slug in slugs}
            elapsed = time.perf_counter() - started
            delays = [seconds_to_queue(deployment, gateway, analyst, number) for number in range(10)]
        finally:
            done.set()
            print((Path(folder) / "log").read_text(), end="")

    print(*(f"{slug:12} {value:.3f}" for slug, value in precisions.items()), sep="\n")
    print(f"mean average precision  {statistics.mean(precisions.values()):.3f}")
    print(f"whole run               {elapsed:.1f} s")
    resident, proportional = map(max, zip(*peaks, strict=True))
    print(f"peak memory             {resident:.0f} MB resident, {proportional:.0f} MB proportional")
    print(f"post to queue, idle     {statistics.median(delays):.2f} s median, {max(delays):.2f} s worst")


if __name__ == "__main__":
    main()
