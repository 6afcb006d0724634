"""How long a spelling rule, an erasure and their relatives take to settle: python -m benchmarks.changes DATA

Each is made through the API, on a copy of a settled installation. Its time runs until nothing is pending and
the server has used no processor for longer than any job that follows a change may sleep. That last pause is
not counted. The first two are the worst cases: many messages change, or every model must be fitted again.
"""

import argparse
import csv
import random
import sqlite3
import time
from collections import Counter
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.large_installation import copy_of, installation, processor_seconds, scratch_folder
from ingest.tables.kinds import read_messages
from lexicons.words import split_words
from tests.support.harness import Deployment

USUAL_CATEGORIES = 20
KEYWORDS = 8
QUIET_SECONDS = 11
LOOK_SECONDS = 0.5
IDLE_SHARE = 0.3  # of a core. An idle server polls, and so do we.
PURGING = "SELECT 1 FROM protection_purge UNION SELECT 1 FROM protection_filecleanup WHERE log_pending"


def add_categories(folder, data, count):
    """Their keywords are drawn from the messages' less common words."""
    texts = read_messages(data / "haiti/en_train.csv").texts
    counts = Counter(word for text in texts for word in sorted(set(split_words(text))) if word.isalpha())
    words, chance = [word for word, _ in counts.most_common(3000)[200:]], random.Random(0)
    rows = [(f"code {number}", word) for number in range(count) for word in chance.sample(words, KEYWORDS)]
    folder.mkdir(exist_ok=True)
    with (folder / "keywords.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("category", "keyword"), *rows])
    with Deployment(folder) as site:
        site.run("import_keywords", folder / "keywords.csv")


def changes(admin):
    """Each one's name, and the request that makes it."""

    def found(**filters):
        return admin.get("/api/v1/messages/", params={"limit": 100, **filters}).json()["results"]

    def rule(word, reading):
        count = admin.get("/api/v1/messages/count/", params={"q": f'"{word}"'}).json()["count"]
        body = {"word": word, "reading": reading}
        name = f"a rule that reads “{word}” as “{reading}”" if reading else f"a rule that protects “{word}”"
        return f"{name}, in {count:,} messages", partial(admin.post, "/api/v1/spelling-rules/", json=body)

    def erasure(name, message):
        return name, partial(admin.delete, f"/api/v1/messages/{message['id']}/sender/")

    yield rule("help", "assistance")
    yield erasure("erasing the newest sender", found()[0])
    yield rule("hospitl", "")
    yield rule("p/v", "Petion-Ville")
    yield erasure("erasing the sender of an old message", found(order="oldest")[-1])
    yield erasure("erasing the sender of an accepted message", found(category="water", state="accepted")[0])
    url = f"/api/v1/messages/{found(q='water')[0]['id']}/redactions/"
    yield "redacting a word of a new message", partial(admin.post, url, json={"passage": "water"})
    body = {"text": "tent", "form": "tents", "taken_out": True}
    yield "taking a word form out", partial(admin.post, "/api/v1/categories/shelter/forms/", json=body)


def is_pending(site):
    with closing(sqlite3.connect(f"file:{site.folder}/data/triage.sqlite3?mode=ro", uri=True)) as database:
        return site.http.get("/healthz").json()["pending"] or database.execute(PURGING).fetchall()


def settle(site, change):
    """The seconds until the answer and until the last work, and the processor's seconds until then."""
    began, first = time.monotonic(), processor_seconds(site)
    change().raise_for_status()
    answered = ended = time.monotonic()
    used = last = processor_seconds(site)
    while time.monotonic() - ended < QUIET_SECONDS:
        time.sleep(LOOK_SECONDS)
        before, used = used, processor_seconds(site)
        if is_pending(site) or used - before > IDLE_SHARE * LOOK_SECONDS:
            ended, last = time.monotonic(), used
    return answered - began, ended - began, last - first


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--messages", type=int, default=200_000)
    parser.add_argument("--categories", type=int, default=60)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the installation between runs")
    parser.add_argument("--first", type=int, help="time only this many of the changes")
    options = parser.parse_args()
    with scratch_folder() as scratch:
        filled = options.keep or scratch
        if not (filled / "login.json").exists():
            add_categories(filled, options.data, options.categories - USUAL_CATEGORIES)
            with installation(filled, options.data, options.messages, False):
                pass
        with copy_of(filled) as (site, admin):
            settle(site, partial(admin.get, "/inbox/"))
            print(f"{'answer':>8}{'settled':>10}{'processor':>11}")
            for name, change in islice(changes(admin), options.first):
                print("{:6.1f} s{:8.1f} s{:9.1f} s ".format(*settle(site, change)), name, flush=True)


if __name__ == "__main__":
    main()
