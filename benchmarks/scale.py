"""A busy day on a large installation: python -m benchmarks.scale DATA [--messages N] [--scaled]

Twenty analysts each search, filter, and open a queue, then read and decide ten messages at four seconds
each. Half work one category each, and half work All. Their tabs make every request that a browser would.
An expert previews and saves keywords without a pause, and a gateway posts 50 messages a second.
Half of the senders have a sex and an age.
"""

import argparse
import itertools
import random
import re
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import numpy as np

from benchmarks.inbox_tab import Tab
from benchmarks.large_installation import PLACES, installation, log_in, scratch_folder, varied_messages
from tests.support.harness import wait_until

ANALYSTS = 20
READING_SECONDS = 4
GLANCE_SECONDS = 1
POSTS_A_SECOND = 50
POSTERS = 5
PROCESS_FACTS = ["cmdline", "memory_full_info", "cpu_times"]
WORDS = [
    "children",
    "school",
    "baby",
    "camp",
    "family",
    "road",
    "church",
    "job",
    "card",
    "hospitl",
    "tent delmas",
]
GIVE_FIELDS = """
from itertools import islice
from django.db import transaction
from ingest.intake import Extras
from ingest.models import Message
from triage.fields.models import Value
from triage.fields.storing import store_extras

stored = [] if Value.objects.exists() else list(Message.objects.values_list("pk", "sender", "received_at"))
extras = (
    Extras(pk, True, at, {"sex": "FM"[sender % 3 % 2], "age": str(10 + sender % 61)}, "", "")
    for pk, sender, at in stored
    if sender and sender % 2
)
while batch := list(islice(extras, 10_000)):
    with transaction.atomic():
        store_extras(batch)
"""


def filters_for(place_ids):
    """Each kind of filter, with a function that draws one."""

    def dates(chance):
        until = datetime.now(UTC).date() - timedelta(days=chance.randrange(60))
        return {"since": until - timedelta(days=30), "until": until}

    return [
        ("place", lambda chance: {"place": chance.choice(place_ids)}),
        ("field", lambda chance: {"field": chance.choice(["sex:F", "sex:F,age:12-17", "age:"])}),
        ("language", lambda chance: {"language": "en"}),
        ("dates", dates),
        ("status", lambda chance: {"state": chance.choice(["to_do", "resolved", "accepted", "rejected"])}),
        ("gateway", lambda chance: {"gateway": 1}),
        ("owner", lambda chance: {"assignee": "nobody"}),
    ]


class Day:
    def __init__(self, deployment, data, seconds):
        self.deployment, self.data, self.seconds = deployment, data, seconds
        self.timings, self.done = defaultdict(list), threading.Event()

    def timed(self, name, request, *arguments, **options):
        started = time.perf_counter()
        answer = request(*arguments, **options)
        for label in {name, name.partition("/")[0]}:
            self.timings[label].append(time.perf_counter() - started)
        # A colleague may have decided, claimed or restricted the message first.
        return answer if answer.status_code in (404, 409) else answer.raise_for_status()

    def analyst(self, client, slug, seed):
        chance, tab = random.Random(seed), Tab(client, self.timed, self.done)
        name, queue = ("inbox", {"category": slug}) if seed % 2 else ("All", {"lane": "all"})
        filters = itertools.islice(itertools.cycle(self.filters), seed // 2, None)
        self.done.wait(chance.uniform(0, 10 * READING_SECONDS))
        while not self.done.is_set():
            kind, chosen = next(filters)
            for label, query in [
                ("search", {"q": chance.choice(WORDS)}),
                (f"{name} page, filtered/{kind}", queue | {"since": ""} | chosen(chance)),
                (f"{name} page, all time", queue | {"since": ""}),
            ]:
                tab.load(label, **query)
                tab.read(GLANCE_SECONDS)
            tab.load(f"{name} page, as it opens", **queue)
            for _ in range(10):
                if not (tab.read(chance.uniform(0.5, 1.5) * READING_SECONDS) and tab.row):
                    break
                if name == "All":
                    agreed = [each for each in tab.row.ticked if chance.random() < 2 / 3]
                    tab.decide("reading in All", action="code", categories=agreed, suggested=tab.row.ticked)
                else:
                    tab.decide("verdict", action=chance.choice(["yes", "no"]), category=slug)

    def expert(self, client):
        url = "/api/v1/categories/energy/"
        for word in itertools.cycle(WORDS[:-2]):
            for typed in (word[:3], word[:4], word):
                self.timed("keyword preview", client.get, "/keywords/energy/preview/", params={"text": typed})
                if self.done.wait(1):
                    return
            found = client.get(
                f"{url}queue/", params={"q": f'"{word}"', "limit": 20, "order": "oldest"}
            ).json()
            probe = {"ids": ",".join(str(item["id"]) for item in found["results"])}

            def matches(probe=probe):
                time.sleep(0.4)
                return sum(
                    item["keyword_match"]
                    for item in client.get(f"{url}queue/", params=probe).json()["results"]
                )

            before = matches()
            for path in ("keywords/", "keywords/remove/"):
                started = time.perf_counter()
                client.post(url + path, json={"text": word}).raise_for_status()
                wait_until(lambda before=before, path=path: (matches() > before) == (path == "keywords/"))
                self.timings["keyword edit to new order"].append(time.perf_counter() - started)

    def gateway(self, headers, seed):
        with httpx.Client(base_url=self.deployment.url, headers=headers, timeout=60) as client:
            due = time.perf_counter()
            for number, (text, _names) in enumerate(varied_messages(self.data, f"{seed} {time.time()}")):
                due += POSTERS / POSTS_A_SECOND
                if self.done.wait(max(0, due - time.perf_counter())):
                    return
                body = {"id": f"{seed}-{number}", "sender": f"+5094{seed}{number:06}", "text": text}
                if number % 2:
                    body["fields"] = {"sex": "FM"[number % 3 % 2], "age": 10 + number % 61}
                self.timed("post", client.post, "/api/v1/messages/", json=body)

    def prober(self, client, headers):
        while not self.done.wait(2):
            started, body = time.perf_counter(), {"sender": None, "text": "we need water"}
            pk = self.deployment.http.post("/api/v1/messages/", json=body, headers=headers).json()["id"]
            while not client.get(f"/api/v1/categories/water/queue/?ids={pk}").json()["results"]:
                time.sleep(0.2)
            self.timings["intake to queue"].append(time.perf_counter() - started)

    def run(self, admin, with_expert):
        deployment, stamp = self.deployment, int(time.time())
        slugs = [
            shelf["category"]
            for shelf in admin.get("/api/v1/shelves/").json()["results"]
            if shelf["category"]
        ]
        places = re.findall(r'<option value="(\d+)">(.*?)<', admin.get("/inbox/filters/").text)
        self.filters = filters_for([pk for pk, name in places if name in PLACES])
        gateway, clients = deployment.add_gateway(f"line {stamp}"), []
        for name in (f"analyst-{stamp}-{number}" for number in range(ANALYSTS)):
            login = admin.post("/api/v1/users/", json={"username": name, "role": "analyst"}).json()
            clients.append(log_in(deployment, name, login["password"]))
        memory = []
        with ThreadPoolExecutor(40) as pool:
            actors = [pool.submit(self.analyst, c, slugs[n % len(slugs)], n) for n, c in enumerate(clients)]
            actors += [pool.submit(self.gateway, gateway, seed) for seed in range(POSTERS)]
            actors.append(pool.submit(self.prober, admin, gateway))
            if with_expert:
                actors.append(pool.submit(self.expert, admin))
            for _ in range(self.seconds // 10):
                time.sleep(10)
                memory.append(deployment.memory_megabytes())
            self.done.set()
            for actor in actors:
                actor.result()
        print(f"{'':32}{'count':>7}{'median':>10}{'95th':>10}")
        for name, seconds in sorted(self.timings.items()):
            median, slow = np.percentile(seconds, [50, 95]) * 1000
            print(f"{name:32}{len(seconds):7}{median:7.0f} ms{slow:7.0f} ms")
        print("memory: {:.0f} MB resident, {:.0f} MB proportional".format(*np.max(memory, axis=0)))
        for program in deployment.programs:
            for facts in program.each(lambda process: process.as_dict(PROCESS_FACTS)).values():
                size, seconds = facts["memory_full_info"], sum(facts["cpu_times"][:2])
                name = " ".join(facts["cmdline"][2:])[:50]
                print(f"{size.rss / 1e6:7.0f} MB{size.pss / 1e6:5.0f} MB{seconds:5.0f} s of CPU  {name}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=int, default=180, help="with 0, it only fills the installation")
    parser.add_argument("--scaled", action="store_true", help="PostgreSQL, Redis and Celery")
    parser.add_argument("--no-expert", action="store_true", help="nobody edits keywords meanwhile")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the installation between runs")
    parser.add_argument("--web-processes", default="", help="by default the server decides")
    options = parser.parse_args()
    with scratch_folder() as scratch:
        arguments = options.keep or scratch, options.data, options.messages, options.scaled
        with installation(*arguments, TRIAGE_WEB_PROCESSES=options.web_processes) as (deployment, admin):
            deployment.script(GIVE_FIELDS)
            if options.seconds:
                Day(deployment, options.data, options.seconds).run(admin, not options.no_expert)


if __name__ == "__main__":
    main()
