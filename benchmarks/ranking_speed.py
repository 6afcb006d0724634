"""Times a refit, scoring, and `rank --top 100` beside a stock build.

python -m benchmarks.ranking_speed DATA_FOLDER [refit] [score] [rank] [--messages 200000] [--language en]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

from benchmarks.harness import ROOT
from benchmarks.misspelling import misspell
from ingest.tables.kinds import read_keywords, read_messages
from ingest.tables.writer import write_csv
from lexicons.stems import Stemmer
from ranking.fitting import CategoryFitter, read_for_ranking

MISSPELT = 0.02


def varied(messages, count):
    """The messages over and over, each time with fresh misspellings."""
    return misspell((messages.texts * (count // len(messages) + 1))[:count], MISSPELT)


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return f"{time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s of CPU)"


def refitter(options):
    """As on the server: 10,000 labelled messages beside a sample of 12,000, and all categories' labels."""
    train, keywords = read_messages(options.train, labelled=True), read_keywords(options.keywords)
    corpus = read_for_ranking(varied(train, 22_000), [options.language], keywords)
    rows = np.arange(10_000)
    labels = {name: (rows, [name in train.categories[row % len(train)] for row in rows]) for name in keywords}
    return labels, lambda: CategoryFitter(corpus, Stemmer([options.language]), keywords, labels=labels)


def refit(options):
    labels, new_fitter = refitter(options)
    fitter = new_fitter()
    print("Refit with 10,000 labels, set-up included:", timed(lambda: fitter.fit("water", *labels["water"])))
    print("Each further category:", timed(lambda: fitter.fit("food", *labels["food"])))
    tracemalloc.start()
    new_fitter().fit("water", *labels["water"])
    print(f"Most memory allocated: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()


def score(options):
    labels, new_fitter = refitter(options)
    fitter = new_fitter()
    model, matches = fitter.fit("food", *labels["food"]), fitter.matches("food")[:20_000]
    bag = fitter.corpus.bag[:20_000]
    print("Scoring 1,000,000 messages:", timed(lambda: [model.score(bag, matches) for _ in range(50)]))
    print(f"A stored model: {len(model.to_bytes()) / 1e3:.0f} kB")


def rank(options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "messages.csv"
        with path.open("w", encoding="utf-8") as file:
            write_csv(file, ["id", "text"], enumerate(varied(read_messages(options.dev), options.messages)))
        ours = ["manage.py", "rank", path, "--keywords", options.keywords, "--train", options.train]
        commands = {
            "ours": [*ours, "--language", options.language, "--top", "100"],
            "stock": ["-m", "benchmarks.stock_rank", path, options.train],
        }
        seconds = [run_whole(name, arguments) for name, arguments in commands.items()]
    wall, cpu = np.divide(seconds[1], seconds[0])
    print(f"rank --top 100 on {options.messages:,} messages: {wall:.1f}× as fast ({cpu:.1f}× by CPU time)")


def run_whole(name, arguments):
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=ROOT, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    assert status == 0, f"{name} failed"
    print(f"  {name}: {wall:.1f} s ({cpu:.1f} s of CPU), {usage.ru_maxrss / 1e3:.0f} MB", flush=True)
    return wall, cpu


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("parts", nargs="*", default=["refit", "score", "rank"])
    parser.add_argument("--messages", type=int, default=200_000)
    parser.add_argument("--language", default="en", choices=["en", "ht"])
    options = parser.parse_args()
    for name in ("train", "dev", "keywords"):
        setattr(options, name, options.folder / f"haiti/{options.language}_{name}.csv")
    for part in (refit, score, rank):
        if part.__name__ in options.parts:
            part(options)


if __name__ == "__main__":
    main()
