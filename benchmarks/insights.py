"""How soon the Insights pages open: python -m benchmarks.insights DATA [--messages N] [--days N]

The Haiti messages are triaged once, and their entries copied with new dates, senders and places, so that
a million take a minute to make. There are 20 categories, and one message in twenty has a verdict.
Pages are timed in new processes: before a worker has done what it does on starting, and after.
"""

import argparse
import importlib
import itertools
import multiprocessing
import os
import random
import statistics
import tempfile
import time
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import django

EXTRA_CATEGORIES = ["school", "job", "family", "children", "road", "card", "information", "beaten"]
CHUNK = 50_000


def triage_originals(data):
    from ingest.intake import Incoming, store
    from ingest.tables.kinds import read_keywords, read_messages
    from ingest.tables.reader import Upload
    from lexicons.keywords import Keyword
    from triage.categories.catalogue import ensure_category
    from triage.categories.keywords import edit_keywords
    from triage.core.jobs import all_jobs
    from triage.detection.places.importing import import_places

    lists = read_keywords(data / "haiti/en_keywords.csv") | {
        word: [Keyword(word)] for word in EXTRA_CATEGORIES
    }
    for name, keywords in lists.items():
        edit_keywords(None, ensure_category(None, name, restricted=name == "beaten"), keywords)
    for name in "places.csv", "haiti_communes.geojson":
        import_places(None, Upload(name, (data / "places" / name).read_bytes()), "HT")
    store(None, [Incoming(text) for text in read_messages(data / "haiti/en_train.csv").texts])
    steps = [job.step for name, job in all_jobs().items() if name.startswith("categories.")]
    while sum(step() or 0 for step in steps):
        pass


def copy_entries(count, days, user):
    from django.utils import timezone

    from ingest.bulk import insert_rows
    from ingest.models import Message, Sender
    from triage.categories.matrix.ledger import changing
    from triage.categories.models import Category, Entry, Verdict
    from triage.desk.inbox.models import Event
    from triage.gazetteer.models import Place

    chance, now, senders = random.Random(0), timezone.now(), count // 10
    words = [bytes(blob) for blob in Entry.objects.values_list("words", flat=True)]
    places, categories = (list(model.objects.values_list("pk", flat=True)) for model in (Place, Category))
    ids = iter(range(len(words) + 1, count + 1))
    with changing():
        insert_rows(Sender, ["pseudonym"], ([str(number)] for number in range(senders)))
    while chunk := list(itertools.islice(ids, CHUNK)):
        messages = [
            (pk, now - timedelta(days * (1 - pk / count)), chance.randint(1, senders), "done") for pk in chunk
        ]
        judged = [
            (pk, chance.choice(categories), chance.choice(["yes", "no"]), user.pk) for pk in chunk[::20]
        ]
        with changing() as revision:
            entries = [(pk, revision, chance.choice(words), chance.choice(places)) for pk in chunk]
            insert_rows(Message, ["id", "received_at", "sender_id", "stage"], messages)
            insert_rows(Entry, ["message_id", "revision", "words", "place_id"], entries)
            insert_rows(Verdict, ["message_id", "category_id", "answer", "user_id"], judged)
            insert_rows(Event, ["message_id", "category_id", "kind", "user_id"], judged)


def read_a_sample(user):
    from triage.desk.quality.models import Draw
    from triage.desk.quality.samples import draw_sample

    draw_sample(user).draws.update(status=Draw.Status.REVIEWED)


def start_worker():
    django.setup()
    from triage.categories.jobs import warm_matrix

    warm_matrix()


def time_pages(days, only_first=False):
    importlib.import_module("triage.wsgi")  # As the server starts.
    from django.test import Client
    from django.utils import timezone

    from triage.accounts.models import User
    from triage.categories.matrix.cache import current_matrix
    from triage.gazetteer.models import Place
    from triage.outreach.digests.schedule import add_digest

    user = User.objects.get()
    client, west = Client(headers={"host": "127.0.0.1"}), Place.objects.get(pcode="HT01")
    client.force_login(user)
    current_matrix()
    print(
        "| Page | First opening, ms | Its CPU time | Median of 5 more | Its CPU time |\n|---|---|---|---|---|"
    )
    for name, path in {
        "Insights, 30 days": "/insights/",
        "Insights, all days": f"/insights/?since={timezone.localdate() - timedelta(days)}",
        "Insights, one category and department": f"/insights/?category=food&place={west.pk}",
        "Insights, confirmed": "/insights/?basis=accepted",
        "Situation report": "/insights/report/",
        "API": "/api/v1/insights/",
        "Counts by district": "/api/v1/counts/?by=place",
        "What are we missing?": "/missing/",
        "Digest preview": f"/digests/{add_digest(user, '+50937000000', west.pcode).pk}/",
    }.items():
        walls, cpus = [], []
        for _ in range(6):
            wall, cpu = time.perf_counter(), time.process_time()
            assert client.get(path).status_code == 200
            walls.append(1000 * (time.perf_counter() - wall))
            cpus.append(1000 * (time.process_time() - cpu))
        figures = [walls[0], cpus[0], statistics.median(walls[1:]), statistics.median(cpus[1:])]
        print(f"| {name} |", *(f"{figure:.0f} |" for figure in figures))
        if only_first:
            break


def in_new_process(function, *arguments):
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    process.join()
    assert process.exitcode == 0


@contextmanager
def filled_database(data, messages, days):
    """Opens a throwaway installation in this process, and gives its admin."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(DJANGO_SETTINGS_MODULE="triage.settings", TRIAGE_DATA_DIR=folder)
        from triage.core.startup import open_database

        open_database()
        from triage.accounts.models import User

        user = User.objects.create(username="admin", role="admin")
        triage_originals(data)
        copy_entries(messages, days, user)
        yield user


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument(
        "--days", type=int, default=30, help="over how many days they came; 30 is the worst case"
    )
    options = parser.parse_args()
    with filled_database(options.data, options.messages, options.days) as user:
        from triage.categories.matrix.cache import current_matrix

        current_matrix()  # Its files last for as long as some process has them open.
        print("Before a worker has started:", flush=True)
        in_new_process(time_pages, options.days, True)
        in_new_process(start_worker)
        print("After:", flush=True)
        in_new_process(time_pages, options.days)
        read_a_sample(user)
        print("With a sample:", flush=True)
        in_new_process(time_pages, options.days)


if __name__ == "__main__":
    main()
