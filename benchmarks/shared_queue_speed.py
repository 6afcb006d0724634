"""Times the shared queue, and the refit after a burst of readings, with many categories.

python -m benchmarks.shared_queue_speed DATA FOLDER [--messages 200000] [--categories 300] [--readings 500]

FOLDER is the installation's data folder. One that was filled before is used as it is. Times are the
processor's, with one thread. The pages are timed in a new process, which has nothing in its memory.
"""

import argparse
import itertools
import multiprocessing
import os
import random
import statistics
import time
from collections import Counter
from pathlib import Path

PAGE = 50
KEYWORDS = 8


def start(folder):
    os.environ.update(TRIAGE_DATA_DIR=str(folder), DJANGO_SETTINGS_MODULE="triage.settings")
    import django

    django.setup()
    from triage.core.startup import open_database

    open_database()


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def receive(data, count, seed):
    from benchmarks.large_installation import varied_messages
    from ingest.intake import Incoming, store
    from triage.core.jobs import all_jobs

    texts = (text for text, _ in itertools.islice(varied_messages(data, seed), count))
    while batch := [Incoming(text=text) for text in itertools.islice(texts, 1000)]:
        store(None, batch)
        while all_jobs()["categories.triage_new_messages"].step():
            pass


def fill(options):
    """Haiti's twelve categories, and others whose keywords are drawn from the messages' less common words."""
    from ingest.tables.kinds import read_keywords, read_messages
    from lexicons.keywords import Keyword
    from lexicons.words import split_words
    from triage.accounts.models import User
    from triage.categories.catalogue import ensure_category
    from triage.categories.keywords import edit_keywords

    receive(options.data, options.messages, 0)
    texts = read_messages(options.data / "haiti/en_train.csv").texts
    counts = Counter(word for text in texts for word in sorted(set(split_words(text))) if word.isalpha())
    words, chance = [word for word, _ in counts.most_common(3000)[200:]], random.Random(0)
    lists = read_keywords(options.data / "haiti/en_keywords.csv")
    for number in range(len(lists), options.categories):
        lists[f"code {number}"] = [Keyword(word) for word in chance.sample(words, KEYWORDS)]
    for name, keywords in lists.items():
        edit_keywords(None, ensure_category(None, name), keywords)
    User.objects.create(username="reader", role="analyst")


def first_page(size=PAGE):
    """What the inbox asks of the engine: the count, the rows, their suggestions and a cursor."""
    import numpy as np

    from triage.accounts.models import User
    from triage.categories.access.visibility import visible_rows, worked_categories
    from triage.categories.learning.queues import best
    from triage.categories.learning.shared_queue import SharedQueue
    from triage.categories.matrix.cache import current_matrix

    user, matrix = User.objects.get(username="reader"), current_matrix()
    queue, visible = SharedQueue(matrix, worked_categories(user)), visible_rows(user, matrix)
    rows = np.flatnonzero(visible & queue.waiting)
    rows = rows[best(queue.keys(rows), size)]
    np.count_nonzero(visible & queue.likely)
    queue.keep_for_paging()
    return user, queue, dict(zip(matrix.message_id[rows].tolist(), queue.suggestions(rows), strict=True))


def read(count):
    """From the top of the queue. The reader agrees with two ticks in three."""
    from triage.categories.verdicts import set_coding, set_verdicts

    (user, queue, page), chance = first_page(count), random.Random(0)
    for pk, suggestions in page.items():
        for each in suggestions:
            if each.ticked:
                set_verdicts(user, each.category, [pk], "yes" if chance.random() < 2 / 3 else "no")
        set_coding(user, [pk], queue.categories)


def catch_up():
    from triage.categories.backlog import stale_categories
    from triage.categories.learning.refit import refit_categories
    from triage.categories.models import Ledger

    while stale := list(stale_categories(Ledger.load())):
        refit_categories(stale)


def time_pages(options):
    start(options.folder)
    import triage.urls  # noqa: F401  A web process has imported these before its first request.
    from triage.categories.matrix.cache import current_matrix

    current_matrix()
    print(f"first page after a refit     {1000 * seconds(first_page):.0f} ms")
    for label, change in {
        "a reading": lambda number: read(1),
        "ten new messages": lambda number: receive(options.data, 10, number + 1),
    }.items():
        times = [change(number) or 1000 * seconds(first_page) for number in range(5)]
        print(f"after {label:22} {statistics.median(times):.0f} ms, at worst {max(times):.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--messages", type=int, default=200_000)
    parser.add_argument("--categories", type=int, default=300)
    parser.add_argument("--readings", type=int, default=500)
    parser.add_argument("--bursts", type=int, default=2)
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    start(options.folder)
    from triage.categories.models import Category, Coding

    if not Category.objects.exists():
        fill(options)
        print(f"first fit                    {seconds(catch_up):.1f} s", flush=True)
    for _ in range(options.bursts):
        read(options.readings)
        print(f"refit, {Coding.objects.count():6,} readings in all {seconds(catch_up):.1f} s", flush=True)
    pages = multiprocessing.get_context("spawn").Process(target=time_pages, args=[options])
    pages.start()
    pages.join()


if __name__ == "__main__":
    main()
