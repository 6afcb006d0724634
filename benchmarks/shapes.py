"""Sizes other than the count of messages, such as a long thread or a big group.

    python -m benchmarks.shapes DATA [--times 1 10] [--only thread poll]

Each shape of `shape_cases` is built in an empty SQLite installation, at a usual size and at multiples of it.
Requests and jobs run in one process, without a network. The figures are that process's processor time and
its queries, so they hold on a busy machine, and leave out waits for the disk.
"""

import argparse
import traceback
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.in_process import Site, copy_over, in_fork, open_installation
from benchmarks.shape_cases import SHAPES
from tests.support.fake_gateway import FakeGateway


def measure(name, outside_url, data, times):
    """The costs so far, and whether the shape was built to its end."""
    site = Site(outside_url, data)
    site.post("categories/", {"name": "Water", "keywords": "water"})
    site.receive([{"sender": "+50930000000", "text": "no watr"}])  # This loads the dictionaries.
    try:
        SHAPES[name](site, times)
    except Exception:
        traceback.print_exc()
        return site.costs, False
    return site.costs, True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--keep", type=Path, help="a folder for the empty installation, to use again")
    options, failed = parser.parse_args(), set()
    with TemporaryDirectory() as scratch, FakeGateway() as outside:
        folder, empty = Path(scratch) / "data", options.keep or Path(scratch) / "empty"
        open_installation(folder, empty)
        for name in options.only:
            table = defaultdict(dict)
            for times in options.times:
                copy_over(empty, folder)
                costs, is_whole = in_fork(measure, name, outside.url, options.data, times)
                failed |= set() if is_whole else {name}
                for what, (seconds, queries) in costs.items():
                    table[what][times] = f"{seconds:8.2f} s{queries:7} queries"
            print(f"\n{name}: {SHAPES[name].__doc__}")
            for what, cells in table.items():
                print(*(cells.get(times, " " * 25) for times in options.times), "", what, flush=True)
    if failed:
        raise SystemExit(f"Failed: {', '.join(sorted(failed))}")


if __name__ == "__main__":
    main()
