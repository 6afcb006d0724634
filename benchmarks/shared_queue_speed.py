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

PAGES = ("/inbox/?lane=all", "/api/v1/queue/", "/inbox/shelves/?lane=all", "/inbox/?category=water")
CHANGES = {
    "a reading": lambda options, number: read(1),
    "ten new messages": lambda options, number: receive(options.data, 10, number + 1),
}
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


def read(count):
    """From the top of the queue. The reader agrees with two ticks in three."""
    from triage.accounts.models import User
    from triage.desk.inbox.coding import code
    from triage.desk.inbox.conflicts import Terms
    from triage.desk.inbox.filters import Filters, Lane
    from triage.desk.inbox.selection import Selection

    user, chance = User.objects.get(username="reader"), random.Random(0)
    for found in Selection(user, Filters(lane=Lane.ALL)).page(count)[0]:
        ticked = [each.category for each in found.suggestions if each.ticked]
        chosen = [each for each in ticked if chance.random() < 2 / 3]
        code(user, Terms(), [found.message.pk], chosen, [each.slug for each in ticked])


def catch_up():
    from triage.categories.backlog import stale_categories
    from triage.categories.learning.refit import refit_categories
    from triage.categories.models import Ledger

    while stale := list(stale_categories(Ledger.load())):
        refit_categories(stale)


def time_pages(options):
    start(options.folder)
    from django.test import Client

    import triage.wsgi  # noqa: F401  It sets the process up as a web server does.
    from triage.accounts.models import User

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get(username="reader"))

    def milliseconds(url):
        started = time.process_time()
        assert client.get(url).status_code == 200
        return 1000 * (time.process_time() - started)

    milliseconds("/inbox/?lane=urgent")  # A web process has loaded its templates.
    print(f"first page after a refit     {milliseconds(PAGES[0]):.0f} ms")
    for url, (label, change) in itertools.product(PAGES, CHANGES.items()):
        times = [change(options, number) or milliseconds(url) for number in range(5)]
        print(
            f"{url} after {label}: {statistics.median(times):.0f} ms, at worst {max(times):.0f}", flush=True
        )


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
