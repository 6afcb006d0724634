"""Times a refit, scoring, `rank --top 100` beside a stock build, and each file command at several sizes.

python -m benchmarks.ranking_speed DATA_FOLDER [refit] [score] [rank] [--messages 200000] [--rounds 3]
python -m benchmarks.ranking_speed DATA_FOLDER sizes [--rows 1000 100000 1000000] [--commands rank urgency]
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

from ingest.tables.kinds import read_keywords, read_messages
from ingest.tables.writer import write_csv
from lexicons.stems import Stemmer
from ranking.fitting import CategoryFitter, read_for_ranking
from tests.support.harness import ROOT
from tests.support.misspelling import misspell

MISSPELT = 0.05
COMMANDS = ["rank", "normalise", "urgency", "offtopic", "evaluate", "regions", "experiment"]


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
            "stock": ["-m", "benchmarks.stock_rank", path, options.train, options.keywords],
        }
        rounds = [[run_whole(*command) for command in commands.items()] for _ in range(options.rounds)]
    our_seconds, stock_seconds = np.median(rounds, axis=0)
    wall, cpu = stock_seconds / our_seconds
    print(f"rank --top 100 on {options.messages:,} messages: {wall:.1f}× as fast ({cpu:.1f}× by CPU time)")


def sizes(options):
    """One table serves every command. A size past a command's limit should be refused at once."""
    dev = read_messages(options.dev, labelled=True)
    with tempfile.TemporaryDirectory() as folder:
        table, lines = Path(folder) / "table.csv", Path(folder) / "lines.txt"
        ranking = [table, "--keywords", options.keywords, "--train", options.train]
        arguments = {
            "rank": [*ranking, "--top", "100"],
            "evaluate": ranking,
            "experiment": [table, "--look-for", "water"],
            "offtopic": [Path(folder) / "pairs.csv", "--no-encoder"],
            "normalise": [],
        }
        for count in options.rows:
            # A process of its own, since a command's peak memory starts from its parent's.
            writer = multiprocessing.Process(target=write_inputs, args=(dev, count, Path(folder)))
            writer.start()
            writer.join()
            for name in options.commands:
                with lines.open("rb") as given:
                    command = ["manage.py", name, *arguments.get(name, [table])]
                    run_whole(f"{name}, {count:,} rows", command, given, may_refuse=True)


def write_inputs(dev, count, folder):
    texts = varied(dev, count)
    labels = (";".join(dev.categories[row % len(dev)]) for row in range(count))
    tables = {
        "table.csv": {"text": texts, "categories": labels, "speaker": (f"u{at % 23}" for at in range(count))},
        "pairs.csv": {
            "reply": texts,
            "prompt": (f"Is there water in zone {at % 10}?" for at in range(count)),
        },
    }
    for name, columns in tables.items():
        with (folder / name).open("w", encoding="utf-8") as file:
            write_csv(file, list(columns), zip(*columns.values(), strict=True))
    (folder / "lines.txt").write_text("\n".join(texts), encoding="utf-8")


def run_whole(name, arguments, stdin=None, may_refuse=False):
    """CPU time counts all of a command's processes, and memory is that of the largest."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=ROOT, stdin=stdin, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    assert status == 0 or may_refuse, f"{name} failed"
    name += ", refused" if status else ""
    print(f"  {name}: {wall:.1f} s ({cpu:.1f} s of CPU), {usage.ru_maxrss / 1e3:.0f} MB", flush=True)
    return wall, cpu


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("parts", nargs="*", default=["refit", "score", "rank"])
    parser.add_argument("--messages", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=3, help="of `rank`; the medians are compared")
    parser.add_argument("--language", default="en", choices=["en", "ht"])
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000, 100_000, 1_000_000])
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=COMMANDS)
    options = parser.parse_args()
    for name in ("train", "dev", "keywords"):
        setattr(options, name, options.folder / f"haiti/{options.language}_{name}.csv")
    for part in (refit, score, rank, sizes):
        if part.__name__ in options.parts:
            part(options)


if __name__ == "__main__":
    main()
