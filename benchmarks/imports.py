"""Times the reader, imports, exports and backup: `python -m benchmarks.imports DATA [--scaled] [--all]`.

DATA holds haiti/en_train.csv and haiti/en_keywords.csv. Their texts are repeated to fill the rows, with
made-up senders and dates.
"""

import argparse
import contextlib
import csv
import itertools
import random
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from ingest.tables.dates import FRENCH_MONTHS
from ingest.tables.kinds import read_messages
from ingest.tables.writer import stream_xlsx
from tests.support.harness import ROOT, Deployment, Program

READER_ROWS = 200_000
HEADER = ["sender", "sent_at", "text", "categories"]


def history(data, count, in_french):
    source = read_messages(data / "haiti/en_train.csv", labelled=True)
    rows = itertools.cycle(zip(source.texts, source.categories, strict=True))
    chance, start = random.Random(0), datetime.now(UTC) - timedelta(minutes=3 * count)
    for number, (text, categories) in enumerate(itertools.islice(rows, count)):
        at = start + timedelta(minutes=3 * number)
        month = FRENCH_MONTHS.split(",")[at.month - 1]
        sent_at = f"{at.day} {month} {at:%Y à %Hh%M}" if in_french else f"{at:%d/%m/%Y %H:%M}"
        yield f"0772{chance.randrange(count // 2):06}", sent_at, text, ";".join(categories)


def write_history(path, data, count, *, labelled=False, in_french=False):
    width = len(HEADER) if labelled else len(HEADER) - 1
    rows = (row[:width] for row in history(data, count, in_french))
    if path.suffix == ".xlsx":
        path.write_bytes(b"".join(stream_xlsx(HEADER[:width], rows)))
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(itertools.chain([HEADER[:width]], rows))
    return path


def time_readers(path):
    def plain(reader):
        with path.open(newline="", encoding="utf-8") as file:
            return list(reader(file))

    readers = {
        "csv.reader": lambda: plain(csv.reader),
        "csv.DictReader": lambda: plain(csv.DictReader),
        "our reader": lambda: read_messages(path),
    }
    seconds = {name: [] for name in readers}
    for name in [*readers] * 3:
        began = time.process_time()
        readers[name]()
        seconds[name].append(time.process_time() - began)
    for name, runs in seconds.items():
        print(f"{f'{READER_ROWS:,} rows, {name}':34}{min(runs):6.2f} s of CPU")


def time_command(label, deployment, *arguments, meanwhile=lambda: time.sleep(0.05)):
    command = [sys.executable, ROOT / "manage.py", *arguments]
    began, peak, cpu = time.monotonic(), 0, 0
    with Program(command, env=deployment.environment, stdout=subprocess.PIPE, text=True) as program:
        while program.process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(process.memory_info().rss for process in program.family()))
                cpu = sum(program.family()[0].cpu_times()[:4])
            meanwhile()
        assert program.process.returncode == 0
        said = program.process.stdout.read().strip()[:48]
    print(f"{label:34}{time.monotonic() - began:6.1f} s {cpu:5.1f} s of CPU {peak / 1e6:4.0f} MB  {said}")


@contextlib.contextmanager
def installation(options):
    with (
        tempfile.TemporaryDirectory() as folder,
        Deployment(folder, options.scaled, TRIAGE_COUNTRY="UG") as deployment,
    ):
        deployment.run("import_keywords", options.data / "haiti/en_keywords.csv")
        yield deployment


def time_while_serving(deployment, path):
    gateway, admin = deployment.add_gateway("live"), deployment.add_user("admin", "admin")
    deployment.serve().settle()
    waits = []

    def post_live_message():
        message, began = {"sender": "+256701000001", "text": f"no water {len(waits)}"}, time.monotonic()
        deployment.http.post("/api/v1/messages/", json=message, headers=gateway).raise_for_status()
        waits.append(1000 * (time.monotonic() - began))
        time.sleep(0.05)

    began = time.monotonic()
    time_command("import CSV while serving", deployment, "import_messages", path, meanwhile=post_live_message)
    median, p95 = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    print(f"  {len(waits)} live posts: median {median:.0f} ms, 95% {p95:.0f}, worst {max(waits):.0f}")
    deployment.settle(600)
    print(f"  all ranked after {time.monotonic() - began:.1f} s")

    for file_format in ("csv", "xlsx"):
        began = time.monotonic()
        query = {"category": "water", "format": file_format}
        size = len(
            deployment.http.get("/api/v1/export/", params=query, headers=admin).raise_for_status().content
        )
        print(f"{f'export {file_format.upper()}':34}{time.monotonic() - began:6.1f} s, {size / 1e6:.0f} MB")
    time_command("backup while serving", deployment, "backup", path.with_name("backup.zip"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--scaled", action="store_true", help="on PostgreSQL and Celery")
    parser.add_argument("--all", action="store_true", help="also undo, other files, intake, exports, backup")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, data, rows = Path(name), options.data, options.rows
        time_readers(write_history(folder / "reader.csv", data, READER_ROWS))
        plain = write_history(folder / "plain.csv", data, rows)
        with installation(options) as deployment:
            time_command(f"import {rows:,} rows of CSV", deployment, "import_messages", plain)
            time_command("import it again", deployment, "import_messages", plain)
            if options.all:
                time_command("preview it", deployment, "import_messages", plain, "--dry-run")
                time_command("undo it", deployment, "undo_import", "1")
        if not options.all:
            return
        for label, path in {
            "import XLSX": write_history(folder / "plain.xlsx", data, rows),
            "import CSV with French dates": write_history(folder / "french.csv", data, rows, in_french=True),
            "import CSV with 12 categories": write_history(folder / "labels.csv", data, rows, labelled=True),
        }.items():
            with installation(options) as deployment:
                time_command(label, deployment, "import_messages", path)
        with installation(options) as deployment:
            time_while_serving(deployment, plain)
        with installation(options) as deployment:
            time_command("restore", deployment, "restore", folder / "backup.zip", "--replace")


if __name__ == "__main__":
    main()
