"""Intake beside a stock build, turn by turn in one run: python -m benchmarks.intake DATA [--scaled]

Both have the same web server, with as many processes and threads, and wait for the disk on every commit.
Ours triages while it takes posts. Until messages are stored, the stock site is spared any such work.
"""

import argparse
import asyncio
import itertools
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import psutil

from ingest.tables.kinds import read_messages
from tests.support.harness import ROOT, Deployment, Redis, wait_until
from tests.support.misspelling import misspell
from triage.core.machine import usable_bytes, usable_cores
from triage.core.web import default_processes

CLIENTS = 16
PROCESSES = default_processes(usable_cores(), usable_bytes())
BATCH_SIZE = 1000
MISSPELT_SHARE = 0.02
SENDERS = 50_000


class Traffic:
    def __init__(self, haiti):
        self.texts = itertools.cycle(read_messages(haiti / "en_dev.csv").texts)
        self.numbers, self.chance = itertools.count(), random.Random(0)

    def messages(self, count):
        texts = misspell(list(itertools.islice(self.texts, count)), MISSPELT_SHARE, self.chance.random())
        return [
            {
                "id": str(next(self.numbers)),
                "sender": f"+256772{self.chance.randrange(SENDERS):06}",
                "text": text,
            }
            for text in texts
        ]


async def send_all(port, request, login, bodies, clients):
    """The answers' statuses. Bare sockets, since an HTTP library takes more processor than the server."""
    head = (
        f"{request} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: {login}\r\n"
        "Content-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    ).encode()
    statuses = []

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for body in bodies:
            writer.write(head % len(body) + body)
            answer = await reader.readuntil(b"\r\n\r\n")
            statuses.append(int(answer.split(maxsplit=2)[1]))
            if length := re.search(rb"(?i)content-length: (\d+)", answer):
                await reader.readexactly(int(length[1]))
            else:
                await reader.readuntil(b"0\r\n\r\n")
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return statuses


def post_all(site, bodies, clients=CLIENTS):
    statuses = asyncio.run(send_all(site.port, "POST /api/v1/messages/", site.login, iter(bodies), clients))
    assert set(statuses) == {201}, Counter(statuses)


def cpu_seconds(site):
    times = [used for program in site.programs for used in program.each(psutil.Process.cpu_times).values()]
    return sum(used.user + used.system for used in times)


def measure(site, messages, batch_size=1, until_ranked=False):
    """Messages a second, and milliseconds of the site's own CPU time for each."""
    batches = [messages[start : start + batch_size] for start in range(0, len(messages), batch_size)]
    bodies = [json.dumps(batch if batch_size > 1 else batch[0]).encode() for batch in batches]
    cpu, began = cpu_seconds(site), time.perf_counter()
    post_all(site, bodies, CLIENTS if batch_size == 1 else 1)
    if until_ranked:
        site.settle()
    seconds, cpu = time.perf_counter() - began, cpu_seconds(site) - cpu
    if site.ranks:
        site.settle()
    return len(messages) / seconds, 1000 * cpu / len(messages)


def start_ours(site, haiti):
    site.run("import_keywords", haiti / "en_keywords.csv")
    site.run("import_messages", haiti / "en_train.csv")
    site.login, site.ranks = site.add_gateway("line")["Authorization"], True
    site.serve().settle()


def start_stock(site, haiti, ranks):
    site.environment |= {"STOCK_FOLDER": str(site.folder), "STOCK_TRAIN": str(haiti / "en_train.csv")}
    site.environment |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    site.environment["REDIS_URL"] = site.stack.enter_context(Redis()).url if ranks else ""
    token = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.stock_site"], env=site.environment, cwd=ROOT, text=True
    )
    site.login, site.ranks = f"Token {token.strip()}", ranks
    server = f"--interface wsgi --host 127.0.0.1 --port {site.port} --blocking-threads {CLIENTS}"
    site.launch("-m", "granian", *server.split(), "--workers", PROCESSES, "benchmarks.stock_site:application")
    if ranks:
        site.launch("-m", "celery", "-A", "benchmarks.stock_site", "worker", "-c", 2)
    wait_until(lambda: site.http.get("/healthz").is_success)


def compare(title, rounds, stock, ours):
    stock(), ours()  # to warm up
    runs = [(*stock(), *ours()) for _ in range(rounds)]
    stock_rate, stock_cpu, our_rate, our_cpu = map(statistics.median, zip(*runs, strict=True))
    print(title)
    print(f"  a second      stock {stock_rate:7,.0f}  ours {our_rate:7,.0f}  {our_rate / stock_rate:5.1f}×")
    print(
        f"  ms CPU each   stock {stock_cpu:7.2f}  ours {our_cpu:7.2f}  {stock_cpu / our_cpu:5.1f}×",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scaled", action="store_true", help="both on PostgreSQL, and ours with Celery")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    haiti = options.data.absolute() / "haiti"
    traffic = Traffic(haiti)
    with ExitStack() as stack:
        ours, view, stock = (
            stack.enter_context(
                Deployment(stack.enter_context(tempfile.TemporaryDirectory()), options.scaled)
            )
            for _ in range(3)
        )
        start_ours(ours, haiti)
        start_stock(view, haiti, ranks=False)
        compare(
            "Single posts until stored, against the stock view with no task to queue or run",
            options.rounds,
            lambda: measure(view, traffic.messages(4000)),
            lambda: measure(ours, traffic.messages(4000)),
        )
        compare(
            "Batches until stored, against the same view",
            options.rounds,
            lambda: measure(view, traffic.messages(10_000), BATCH_SIZE),
            lambda: measure(ours, traffic.messages(10_000), BATCH_SIZE),
        )
        start_stock(stock, haiti, ranks=True)
        compare(
            "Batches until ranked and, for ours, refitted; against one task for each batch",
            options.rounds,
            lambda: measure(stock, traffic.messages(10_000), BATCH_SIZE, until_ranked=True),
            lambda: measure(ours, traffic.messages(10_000), BATCH_SIZE, until_ranked=True),
        )


if __name__ == "__main__":
    main()
