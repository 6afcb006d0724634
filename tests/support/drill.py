"""Kills the server's parts under load, then counts what was lost or sent twice."""

import contextlib
import itertools
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil

from tests.support.fake_gateway import HANG_UP, Answer, FakeGateway
from tests.support.harness import wait_until
from tests.support.installations import migrated

CLIENTS = 16
REPEATED_SHARE = 0.1  # as when a gateway never got our answer
MESSAGES_PER_REPLY = 20
RETRY_SECONDS = 0.2
PATIENCE_SECONDS = 600
TEXTS = ["no water in camp {}", "we need food in block {}", "the clinic at {} has no medicine"]


class SlowGateway(FakeGateway):
    """It takes a while to answer, so that kills land in mid-call, and now and then hangs up."""

    def answer(self, seen):
        time.sleep(0.05)
        return Answer(HANG_UP if len(self.seen) % 200 == 0 else 200)


class Drill:
    def __init__(self, deployment, fake):
        self.deployment, self.fake = deployment, fake
        self.acknowledged, self.replies, self.retries = {}, {}, Counter()
        self.numbers, self.over = itertools.count(), threading.Event()
        self.http = deployment.http
        self.admin = deployment.add_user("admin", "admin")
        deployment.serve()
        self.insist("POST", "/api/v1/categories/", self.admin, {"name": "water"})
        line = {"name": "line", "kind": "json", "options": {"send_url": fake.url}}
        gateway = self.insist("POST", "/api/v1/gateways/", self.admin, line)
        limits = {"per_minute": 1_000_000, "daily_cap": 1_000_000}
        self.insist("PATCH", f"/api/v1/gateways/{gateway['id']}/", self.admin, limits)
        self.gateway = {"Authorization": f"Bearer {gateway['secret']}"}

    def insist(self, method, path, headers, body=None):
        """Try until the answer is a success, as a gateway does."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline and not self.over.is_set():
            try:
                answer = self.http.request(method, path, headers=headers, json=body)
                if answer.is_success:
                    return answer.json()
                self.retries[answer.status_code] += 1
            except httpx.TransportError:
                self.retries["no answer"] += 1
            time.sleep(RETRY_SECONDS)
        raise TimeoutError(f"{method} {path} never succeeded: {dict(self.retries)}")

    def new_message(self):
        number = next(self.numbers)
        return {
            "id": str(number),
            "sender": f"+256772{number % 5000:06}",
            "text": TEXTS[number % 3].format(number),
        }

    def post(self, message):
        copies = 1 + (random.Random(message["id"]).random() < REPEATED_SHARE)
        ids = {self.insist("POST", "/api/v1/messages/", self.gateway, message)["id"] for _ in range(copies)}
        assert len(ids) == 1, "A repeat got another id."
        self.acknowledged[message["id"]] = ids.pop()

    def reply_to(self, posted, message):
        posted.result()
        pk, text = self.acknowledged[message["id"]], f"Reply {message['id']}"
        body = {"text": text, "key": message["id"]}
        self.replies[text] = self.insist("POST", f"/api/v1/messages/{pk}/replies/", self.admin, body)["id"]

    def under_fire(self, count, blows):
        """The messages go in waves, and each blow falls in the middle of one."""
        with ThreadPoolExecutor(CLIENTS) as gateways, ThreadPoolExecutor(4) as staff:
            try:
                # A message can be replied to once it is triaged, so this shows that the workers are up.
                first = self.new_message()
                self.reply_to(gateways.submit(self.post, first), first)
                replies = []
                for wave, blow in enumerate(blows):
                    *messages, last = [self.new_message() for _ in range(wave, count - 1, len(blows))]
                    posts = [gateways.submit(self.post, message) for message in messages]
                    chosen = list(zip(posts, messages, strict=True))[::MESSAGES_PER_REPLY]
                    replies += [staff.submit(self.reply_to, *pair) for pair in chosen]
                    posts[len(posts) // 2].result()
                    blow(self.deployment)
                    self.post(last)  # However quick the others were, this one meets the damage.
                    for post in posts:
                        post.result()
                for reply in replies:
                    reply.result()
            except BaseException:
                self.over.set()
                raise

    def refused_during(self, fault):
        """The statuses that posts get while the fault lasts. Afterwards they are posted again."""
        messages = [self.new_message() for _ in range(2 * CLIENTS)]

        def post_once(message):
            return fresh.post("/api/v1/messages/", headers=self.gateway, json=message).status_code

        # These posts are not retried, so none may use a connection left over from a killed process.
        fresh = httpx.Client(base_url=self.deployment.url, timeout=60, headers={"Connection": "close"})
        with fresh, ThreadPoolExecutor(CLIENTS) as gateways:
            with fault(self.deployment):
                statuses = Counter(gateways.map(post_once, messages))
            list(gateways.map(self.post, messages))
        return dict(statuses)

    def findings(self):
        """Each count of what went wrong, and the state of every reply."""
        self.deployment.settle(PATIENCE_SECONDS)
        wait_until(lambda: not self.insist("GET", "/api/v1/outbox/counts/", self.admin)["counts"]["queued"])
        time.sleep(0.3)  # for the last calls
        queue = list(self.deployment.walk("/api/v1/categories/water/queue/?limit=1000", self.admin))
        outbox = list(self.deployment.walk("/api/v1/outbox/?limit=1000", self.admin))
        found = {(item["external_id"], item["id"]) for item in queue if item["score"] is not None}
        sent, states = (
            Counter(seen.json["text"] for seen in self.fake.seen),
            {item["id"]: item["state"] for item in outbox},
        )
        # One that a killed worker held shows as sending for a minute, and then as unknown.
        in_doubt = {text for text, pk in self.replies.items() if states.get(pk) in ("unknown", "sending")}
        faults = {
            "messages lost or not scored": len(self.acknowledged.items() - found),
            "messages stored twice": len(queue) - len({item["external_id"] for item in queue}),
            "replies queued twice": len(outbox) - len(self.replies),
            "replies sent twice": sum(times > 1 for times in sent.values()),
            "replies lost unnoticed": len(self.replies.keys() - sent.keys() - in_doubt),
        }
        return faults, Counter(states.values())


def children_of(deployment, words):
    commands = deployment.server.each(psutil.Process.cmdline)
    return [process for process, command in commands.items() if words in " ".join(command)]


def kill_children(deployment, words):
    for process in wait_until(lambda: children_of(deployment, words)):
        with contextlib.suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                member.kill()


def kill_and_start(*programs):
    for program in programs:
        program.kill()
    for program in programs:
        program.start()


def kill_web(deployment):
    kill_children(deployment, "triage.core.web")


def kill_workers(deployment):
    if deployment.scaled:
        kill_and_start(*deployment.workers)
    else:
        kill_children(deployment, "triage.core.worker")


def kill_whole_server(deployment):
    kill_and_start(deployment.server)


def kill_redis(deployment):
    kill_and_start(deployment.redis)


def restart_postgres(deployment):
    deployment.postgres.stop()
    deployment.postgres.start()


@contextlib.contextmanager
def database_down(deployment):
    deployment.postgres.stop()
    yield
    deployment.postgres.start()


@contextlib.contextmanager
def disk_full(deployment):
    """The kernel fails every write of the server's processes to a file, which needs no disk of our own."""
    deployment.server.limit_files(0)
    yield
    deployment.server.limit_files()


def run_drill(folder, scaled, messages, rounds=1, more_blows=()):
    blows = [kill_workers, kill_web, *([kill_redis, restart_postgres] if scaled else []), *more_blows]
    fault = database_down if scaled else disk_full
    with SlowGateway() as fake, migrated(folder, scaled) as deployment:
        drill = Drill(deployment, fake)
        for number in range(rounds):
            drill.under_fire(len(range(number, messages, rounds)), blows)
        statuses = drill.refused_during(fault)
        faults, states = drill.findings()
    return {
        "blows": dict(Counter(blow.__name__ for blow in blows * rounds)),
        "acknowledged": len(drill.acknowledged),
        "tried again after": dict(drill.retries),
        "replies": dict(states),
        "fault": fault.__name__,
        "answers during the fault": statuses,
        "faults": faults,
    }
