"""Every page, endpoint and command on an idle server of each size: python -m benchmarks.sizes DATA

Prints the slowest, each at its first use. Fails if a route or a command was left out.
"""

import argparse
import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.in_process import processor_seconds
from benchmarks.large_installation import installation, log_in, scratch_folder
from benchmarks.tour import Timing, Tour, environment_for
from benchmarks.tour_cases import CHAPTERS, FIRST, LAST
from tests.support.drill import children_of
from tests.support.fake_gateway import FakeGateway
from tests.support.harness import Deployment


def time_requests(tour, parts):
    first, last = (
        [each(tour) for each in some if each.__name__ in ["intake", *parts]] for some in (FIRST, LAST)
    )
    tour.follow(first)
    if "reads" in parts:
        tour.site.settle(3600)
        tour.read_everything()
    tour.follow(first)
    for chapter in last:
        tour.follow([chapter, chapter])


def time_commands(site, data, clock):
    """Those that use the database. `ranking_speed` times the others."""
    archive, table = site.folder / "backup.zip", site.folder / "table.csv"
    table.write_text("category,text\nFishing,A boat is coming\n")
    for command in [
        ["add_user", "newcomer", "--role", "analyst"],
        ["reset_login", "newcomer"],
        ["add_category", "Fishing"],
        ["import_categories", table],
        ["import_templates", table],
        ["add_gateway", "second", "--kind", "json"],
        ["import_keywords", data / "haiti/ht_keywords.csv"],
        ["import_places", data / "places/haiti_communes.geojson"],
        ["import_messages", data / "haiti/en_dev.csv"],
        ["erase_sender", "+50930000007"],
        ["replay_journal"],
        ["backup", archive],
        ["restore", archive, "--replace"],
    ]:
        started = clock()
        said = site.run(*command).stderr
        yield command[0], Timing(clock() - started)
        if command[0] == "import_messages":
            started = clock()
            site.run(*said.split()[-2:])  # Its last line says how to take it back.
            yield "undo_import", Timing(clock() - started)


def web_clock(site):
    """The processor time of the web processes, in the system's ticks."""
    processes = children_of(site, "triage.core.web")
    return lambda: sum(sum(process.cpu_times()[:4]) for process in processes)


def measure(folder, options):
    """The timings by name, and the routes that have none."""
    password = json.loads((folder / "login.json").read_text())["password"]
    with (
        FakeGateway() as outside,
        Deployment(folder, options.scaled, keep=True, **environment_for(outside)) as site,
    ):
        started = time.perf_counter()
        log_in(site.serve(), "admin", password).get("/inbox/").raise_for_status()
        seconds = time.perf_counter() - started
        timings = {} if options.cpu else {"serve, until the first inbox page": Timing(seconds)}
        site.settle(3600)
        clock = web_clock(site) if options.cpu else time.perf_counter
        # In processor time, the messages posted during a request would count as its own work.
        tour = Tour(site, "admin", password, outside.url, clock, with_intake=not options.cpu)
        time_requests(tour, options.only)
        for program in site.programs:
            program.kill()
        if "commands" in options.only:
            clock = processor_seconds if options.cpu else time.perf_counter
            timings |= time_commands(site, options.data.absolute(), clock)
    return timings | tour.timings, tour.untimed()


def main():
    parts = [*(chapter.__name__ for chapter in CHAPTERS), "reads", "commands"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
    parser.add_argument("--scaled", action="store_true", help="PostgreSQL, Redis and Celery")
    parser.add_argument("--keep", type=Path, help="a folder for the filled installations, to use again")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--cpu", action="store_true", help="count processor time, as on a busy machine")
    parser.add_argument("--slowest", type=int, default=45)
    options = parser.parse_args()
    table = defaultdict(dict)
    for size in options.sizes:
        with scratch_folder() as scratch:
            filled = (options.keep or scratch) / f"{'postgres' if options.scaled else 'sqlite'}-{size}"
            if not filled.exists():
                with installation(filled, options.data, size, options.scaled):
                    pass
            subprocess.run(["cp", "-a", filled, scratch / "copy"], check=True)
            timings, untimed = measure(scratch / "copy", options)
        for name, timing in timings.items():
            table[name][size] = timing
        for kind in ("GET", "POST|PUT|PATCH|DELETE"):
            seconds = [timings[name].seconds for name in timings if name.split()[0] in kind.split("|")]
            print(f"{size:,} messages, {len(seconds)} of {kind}: median {np.median(seconds) * 1000:.0f} ms")
    slowest = sorted(table, key=lambda name: -max(timing.seconds for timing in table[name].values()))
    for name in slowest[: options.slowest]:
        print(*(table[name].get(size, Timing(np.nan)) for size in options.sizes), name)
    if untimed and options.only == parts:
        sys.exit("Not timed:\n" + "\n".join(untimed))


if __name__ == "__main__":
    main()
