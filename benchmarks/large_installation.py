"""Fills an installation with many varied messages, 20 categories and verdicts, as a user would."""

import contextlib
import csv
import itertools
import json
import os
import random
import re
import shutil
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import psutil

from ingest.tables.kinds import read_messages
from lexicons.starters import starter_lists
from tests.support.harness import Deployment
from tests.support.misspelling import misspell

STARTERS = ["Education", "Employment", "Energy", "Family", "Logistics", "Questions", "Thanks", "Abuse"]
MISSPELT_SHARE = 0.03
WEEKLY_MESSAGES = 10_000
FILE_ROWS = 250_000
PLACES = ["Carrefour", "Delmas", "Jacmel", "Leogane", "Gonaives", "Tabarre", "Gressier", "Petion-Ville"]


def varied_messages(data, seed):
    """Endless (text, categories): two Haiti messages spliced, some words freshly misspelt."""
    source = read_messages(data / "haiti/en_train.csv", labelled=True)
    rows, chance = list(zip(source.texts, source.categories, strict=True)), random.Random(seed)
    while True:
        drawn = chance.choices(rows, k=10_000)
        texts = [f"{text} {' '.join(chance.choice(rows)[0].split()[-3:])}" for text, _ in drawn]
        yield from zip(
            misspell(texts, MISSPELT_SHARE, chance.random()), (names for _, names in drawn), strict=True
        )


def log_in(deployment, name, password):
    client = httpx.Client(base_url=deployment.url, timeout=120, follow_redirects=True)
    client.get("/login/")
    form = {"username": name, "login": name, "password": password}
    client.post(
        "/login/", data=form | {"csrfmiddlewaretoken": client.cookies["csrftoken"]}
    ).raise_for_status()
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    return client


@contextlib.contextmanager
def installation(folder, data, count, scaled, **environment):
    """A settled server and its admin's client. A folder that was filled before is used as it is."""
    folder.mkdir(exist_ok=True)
    kept = folder / "login.json"
    with Deployment(folder, scaled, keep=True, **environment) as deployment:
        if kept.exists():
            deployment.serve().settle(3600)
        else:
            kept.write_text(json.dumps(fill(deployment, data.absolute(), count, count // 20)))
        yield deployment, log_in(deployment, "admin", json.loads(kept.read_text())["password"])
        print(*re.findall(r".*(?:ERROR|Traceback).*\n", (folder / "log").read_text())[-20:], sep="", end="")


@contextlib.contextmanager
def copy_of(kept):
    """The same for a throwaway copy of a folder that was filled before, on SQLite."""
    with scratch_folder() as scratch:
        shutil.copytree(kept / "data", scratch / "data")
        shutil.copy(kept / "login.json", scratch)
        os.sync()  # Or the first commit would wait for the copy to reach the disk.
        with installation(scratch, None, 0, False) as started:
            yield started


@contextlib.contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)  # PostgreSQL may run as another user.
        yield Path(folder)


def fill(deployment, data, count, verdicts):
    """Gives the admin's login. The server is left running and settled."""
    deployment.run("import_keywords", data / "haiti/en_keywords.csv")
    deployment.run("import_places", data / "places/haiti_communes.geojson")
    login = json.loads(deployment.run("add_user", "admin", "--role", "admin", "--json").stdout)
    admin = {"Authorization": f"Bearer {login['token']}"}
    deployment.serve()
    assert set(STARTERS) <= {starter.name for starter in starter_lists()}
    body = {"names": STARTERS, "languages": ["en"]}
    deployment.http.post("/api/v1/starter-lists/", json=body, headers=admin).raise_for_status()

    chance, truth, paths = random.Random(0), [], []
    messages, gap = varied_messages(data, 0), timedelta(weeks=1) / WEEKLY_MESSAGES
    first_at = datetime.now(UTC) - gap * count
    for start in range(0, count, FILE_ROWS):
        paths.append(deployment.folder / f"history-{start}.csv")
        with paths[-1].open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "sender", "sent_at", "text", "place"])
            for number, (text, names) in enumerate(
                itertools.islice(messages, min(FILE_ROWS, count - start)), start
            ):
                sender, place = f"+5093{chance.randrange(count // 4 + 1):07}", chance.choice(PLACES)
                writer.writerow([number, sender, (first_at + gap * number).isoformat(), text, place])
                truth.append(names)
    started = time.perf_counter()
    for path in paths:
        deployment.run("import_messages", path)
        path.unlink()
    deployment.settle(3600)
    print(f"{count:,} messages imported and ranked in {time.perf_counter() - started:.0f} s", flush=True)
    give_verdicts(deployment, admin, truth, verdicts)
    deployment.settle(3600)
    return login


def give_verdicts(deployment, admin, truth, count):
    """From the top of each queue. Haiti's categories get their true labels, the others a coin's."""
    slugs = [shelf["category"] for shelf in deployment.walk("/api/v1/shelves/", admin) if shelf["category"]]
    chance, labelled = random.Random(0), set().union(*truth)

    def post(path, **body):
        for start in range(0, len(body["messages"]), 1000):
            part = body | {"messages": body["messages"][start : start + 1000]}
            deployment.http.post(path, json=part, headers=admin).raise_for_status()

    for slug in slugs:
        queue = deployment.walk(f"/api/v1/categories/{slug}/queue/?limit=1000", admin)
        answers = {"yes": [], "no": []}
        for item in itertools.islice(queue, -(-count // len(slugs))):
            belongs = slug in truth[int(item["external_id"])] if slug in labelled else chance.random() < 0.6
            answers["yes" if belongs else "no"].append(item["id"])
        for action, ids in answers.items():
            post("/api/v1/decisions/", action=action, category=slug, messages=ids)
        # A tenth stay open.
        post(
            "/api/v1/outcomes/",
            outcome="resolved",
            category=slug,
            messages=answers["yes"][len(answers["yes"]) // 10 :],
        )


def processor_seconds(deployment):
    """Of the web server and its embedded workers, so far."""
    return sum(sum(times[:4]) for times in deployment.server.each(psutil.Process.cpu_times).values())


def message_ids(html):
    return [int(first) for first in re.findall(r'data-ids="(\d+)', html)]
