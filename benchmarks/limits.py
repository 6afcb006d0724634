"""Tries each stated limit, at it and one past it, under a cap on memory and time.

    python -m benchmarks.limits [requests] [rates] [files]

At a limit the work must be done. Past it, the answer must be a refusal of one line.
"""

import argparse
import asyncio
import itertools
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import xlsxwriter

from benchmarks.intake import send_all
from benchmarks.request_limits import (
    MEGABYTE,
    SECONDS,
    Caller,
    alert_limits,
    broadcast_limits,
    chat_limits,
    inbox_limits,
    lab_limits,
    message,
    spelling_limits,
    words,
)
from tests.support.fake_gateway import FakeGateway
from tests.support.harness import ROOT, Deployment

MEMORY_BYTES = 2 * 2**30  # for each process
BURST = 20_000
RATE = 12_000  # requests a minute
READ = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[2]),) * 2)
from ingest.tables.kinds import read_messages
try:
    read_messages(sys.argv[1])
except ValueError as refusal:
    sys.exit(refusal)
"""


def try_requests(site, admin, gateway, outside_url):
    caller = Caller(site, admin)
    # Those that leave the workers busy come last.
    for name, limit, ask in itertools.chain(
        inbox_limits(caller, Caller(site, gateway)),
        broadcast_limits(caller),
        alert_limits(caller, outside_url),
        chat_limits(caller),
        lab_limits(caller),
        spelling_limits(caller),
    ):
        at, past = ask(limit), ask(limit + 1)
        passed = at.is_success and past.is_client_error
        said = past.text if at.is_success else at.text
        yield name, limit, passed, at.elapsed.total_seconds(), past.elapsed.total_seconds(), said
    for name, path, headers in [("Intake", "messages", gateway), ("Request", "segments", admin)]:
        headers = headers | {"Content-Type": "application/json"}
        at, past = (
            site.http.post(
                f"/api/v1/{path}/",
                content=f'{{"sender":"1","text":"a","x":{"[" * n}{"]" * n}}}',
                headers=headers,
            )
            for n in (900, 100_000)
        )
        passed = at.is_success and past.is_client_error
        yield (
            f"{name}, nesting",
            900,
            passed,
            at.elapsed.total_seconds(),
            past.elapsed.total_seconds(),
            past.text,
        )


def try_rates(site, admin, gateway):
    """One user floods the API until it is refused, and one gateway then sends a burst."""
    time.sleep(60 - time.time() % 60)  # The count starts afresh each minute.
    bodies, began = itertools.repeat(b'{"text": "a"}', RATE), time.monotonic()
    flood = asyncio.run(send_all(site.port, "POST /api/v1/segments/", admin["Authorization"], bodies, 4))
    seconds = time.monotonic() - began
    past = site.http.post("/api/v1/segments/", json={"text": "a"}, headers=admin)
    passed = set(flood) == {200} and past.status_code == 429
    yield "Requests a minute", RATE, passed, seconds, past.elapsed.total_seconds(), past.text

    bodies = (json.dumps(message(id=number)).encode() for number in range(BURST))
    began = time.monotonic()
    burst = Counter(
        asyncio.run(send_all(site.port, "POST /api/v1/messages/", gateway["Authorization"], bodies, 64))
    )
    yield "Burst from 64 clients", BURST, burst == {201: BURST}, time.monotonic() - began, 0, str(dict(burst))


def try_files(folder):
    def header(width):
        return ["text", *words(width - 1)]

    def table(width, rows, cell="ab"):
        return ",".join(header(width)) + "\n" + (",".join([cell] * width) + "\n") * rows

    def write_sheet(path, rows):
        with xlsxwriter.Workbook(path) as workbook:
            sheet = workbook.add_worksheet()
            sheet.write_row(0, 0, header(500))
            sheet.write(rows, 0, "a")

    def read(make, size):
        path = folder / "table"
        write_sheet(path, size) if make is write_sheet else path.write_text(make(size))
        began = time.monotonic()
        command = [sys.executable, "-c", READ, path, str(SECONDS)]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        return time.monotonic() - began, "Killed" if done.returncode < 0 else done.stderr

    record, wide_record = '{"text": "a"}\n', json.dumps(dict.fromkeys(header(500), "a")) + "\n"
    for name, limit, make in [
        ("CSV, rows", 2_000_000, lambda n: table(2, n)),
        ("CSV, columns", 500, lambda n: table(n, 3)),
        ("CSV, rows of 500 cells", 40_000, lambda n: table(500, n)),
        ("CSV, one cell", 131_072, lambda n: table(2, 1, "a" * n)),
        ("CSV, the header's row", 30, lambda n: "title\n" * (n - 1) + table(2, 1)),
        ("JSON Lines, rows", 2_000_000, lambda n: record * n),
        ("JSON Lines, rows of 500", 40_000, lambda n: wide_record + record * (n - 1)),
        ("JSON list, MB", 20, lambda n: f"[{record}{f',{record}' * (n * MEGABYTE // 15 - 2)}]"),
        ("XLSX, rows of 500 cells", 40_000, write_sheet),
    ]:
        (at, complaint), (past, refusal) = read(make, limit), read(make, limit + 1)
        yield name, limit, not complaint and refusal.count("\n") == 1, at, past, complaint or refusal


def trials(folder, parts):
    if "files" in parts:
        yield from try_files(folder)
    if {"requests", "rates"} & parts:
        with Deployment(folder) as site, FakeGateway() as outside:
            admin, flooder = site.add_user("admin", "admin"), site.add_user("flooder", "analyst")
            gateway = site.add_gateway("line")
            site.serve()
            yield from try_requests(site, admin, gateway, outside.url) if "requests" in parts else ()
            yield from try_rates(site, flooder, gateway) if "rates" in parts else ()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["requests", "rates", "files"])
    parts = set(parser.parse_args().parts)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES,) * 2)  # Every child inherits it.
    print(f"{'':31}{'limit':>10}{'at it':>9}{'past it':>9}")
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for name, limit, passed, at, past, said in trials(Path(folder), parts):
            failures += not passed
            verdict = "ok" if passed else "FAILED"
            print(
                f"{verdict:7}{name:24}{limit:10,}{at:7.2f} s{past:7.2f} s  {said.strip()[:110]}", flush=True
            )
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
