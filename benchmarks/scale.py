"""A busy day on a large installation: python -m benchmarks.scale DATA [--messages N] [--scaled]

Twenty analysts each open a queue, search or filter, then read and decide ten messages at four seconds
each. An expert previews and saves keywords without a pause, and a gateway posts 50 messages a second.
"""

import argparse
import itertools
import random
import re
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from pathlib import Path

import httpx
import numpy as np

from benchmarks.large_installation import installation, log_in, message_ids, scratch_folder, varied_messages
from tests.support.harness import wait_until

ANALYSTS = 20
READING_SECONDS = 4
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


class Day:
    def __init__(self, deployment, data, seconds):
        self.deployment, self.data, self.seconds = deployment, data, seconds
        self.timings, self.done = defaultdict(list), threading.Event()

    def timed(self, name, request, *arguments, **options):
        started = time.perf_counter()
        answer = request(*arguments, **options)
        self.timings[name].append(time.perf_counter() - started)
        # A colleague may have decided, claimed or restricted the message first.
        return answer if answer.status_code in (404, 409) else answer.raise_for_status()

    def analyst(self, client, slug, seed):
        chance = random.Random(seed)
        self.done.wait(chance.uniform(0, 10 * READING_SECONDS))
        while not self.done.is_set():
            word = chance.choice(WORDS)
            self.timed("search", client.get, "/inbox/", params={"q": word})
            chosen = chance.choice(
                [{"place": chance.randrange(1, 140)}, {"gateway": 1}, {"assignee": "nobody"}]
            )
            self.timed(
                "inbox page, filtered",
                client.get,
                "/inbox/",
                params={"category": slug, "since": "", **chosen},
            )
            self.timed("inbox page, all time", client.get, "/inbox/", params={"category": slug, "since": ""})
            page = self.timed("inbox page, as it opens", client.get, "/inbox/", params={"category": slug})
            if cursor := re.search(r'data-cursor="(.*?)"', page.text):
                more = unescape(re.findall(r'data-more="(.*?)"', page.text)[0])
                self.timed("next 60 rows", client.get, f"{more}&cursor={cursor[1]}")
            for index, pk in enumerate(message_ids(page.text)[:10]):
                if index % 3 == 0:
                    self.timed("side bar counts", client.get, "/inbox/shelves/", params={"category": slug})
                self.timed("claim", client.post, f"/api/v1/messages/{pk}/claim/")
                self.timed("message panel", client.get, f"/messages/{pk}/context/")
                if self.done.wait(chance.uniform(0.5, 1.5) * READING_SECONDS):
                    return
                body = {"action": chance.choice(["yes", "no"]), "category": slug, "messages": [pk]}
                self.timed("verdict", client.post, "/api/v1/decisions/", json=body)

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
        print(f"{'':28}{'count':>7}{'median':>10}{'95th':>10}")
        for name, seconds in sorted(self.timings.items()):
            median, slow = np.percentile(seconds, [50, 95]) * 1000
            print(f"{name:28}{len(seconds):7}{median:7.0f} ms{slow:7.0f} ms")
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
    parser.add_argument("--seconds", type=int, default=180)
    parser.add_argument("--scaled", action="store_true", help="PostgreSQL, Redis and Celery")
    parser.add_argument("--no-expert", action="store_true", help="nobody edits keywords meanwhile")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the installation between runs")
    parser.add_argument("--web-processes", default="1")
    options = parser.parse_args()
    with scratch_folder() as scratch:
        arguments = options.keep or scratch, options.data, options.messages, options.scaled
        with installation(*arguments, TRIAGE_WEB_PROCESSES=options.web_processes) as (deployment, admin):
            Day(deployment, options.data, options.seconds).run(admin, not options.no_expert)


if __name__ == "__main__":
    main()
