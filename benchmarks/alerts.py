"""Seconds from posting an urgent message until its alert leaves, on a real server; then a flood.

python -m benchmarks.alerts [--scaled] [--history 30000] [--flood-seconds 60]
"""

import argparse
import csv
import itertools
import json
import queue
import random
import statistics
import tempfile
import threading
import time
from socketserver import StreamRequestHandler, ThreadingTCPServer

from lexicons.starters import starter_lists
from tests.support.fake_gateway import FakeGateway
from tests.support.harness import Deployment

PHONE = "+256700000100"
FLOOD = 5000
FLOOD_BATCH = 50
FILLER = "we the in our at since people village school please today have no need is are very".split()  # noqa: SIM905


class Receiver(FakeGateway):
    """Plays both the SMS gateway and the webhook's server, and notes when each alert arrives."""

    def __init__(self, arrivals):
        super().__init__()
        self.arrivals = arrivals

    def answer(self, seen):
        self.arrivals[seen.path[1:]].put(time.monotonic())
        return super().answer(seen)


class MailSession(StreamRequestHandler):
    """Just enough SMTP to take a letter."""

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for command in self.rfile:
            if command.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                next(line for line in self.rfile if line == b".\r\n")
                self.server.arrivals.put(time.monotonic())
            self.wfile.write(b"221 bye\r\n" if command.upper().startswith(b"QUIT") else b"250 ok\r\n")


class Line:
    """A deployment with one person on duty and one webhook."""

    def __init__(self, deployment, receiver):
        self.deployment, self.arrivals, self.numbers = deployment, receiver.arrivals, itertools.count(100_000)
        address = receiver.url
        self.admin = deployment.add_user("admin", "admin")
        added = deployment.run(
            "add_gateway", "line", "--kind", "json", "--option", f"send_url={address}/sms", "--json"
        )
        self.gateway = {"Authorization": f"Bearer {json.loads(added.stdout)['secret']}"}
        deployment.serve()
        person = self.call("POST", "users/", username="duty", role="analyst", email="duty@example.org").json()
        self.call("PATCH", f"responders/{person['id']}/", phone=PHONE)
        self.call("POST", "shifts/", user="duty", days=list(range(7)))
        self.call("POST", "webhooks/", url=f"{address}/webhook")

    def call(self, method, path, **body):
        answer = self.deployment.http.request(
            method, f"/api/v1/{path}", json=body or None, headers=self.admin
        )
        return answer.raise_for_status()

    def post(self, *texts, sender=None):
        messages = [{"sender": sender or f"+256772{next(self.numbers)}", "text": text} for text in texts]
        self.deployment.http.post("/api/v1/messages/", json=messages, headers=self.gateway).raise_for_status()

    def delays(self):
        """One urgent message, timed on each channel and then acknowledged by SMS."""
        start = time.monotonic()
        self.post("we are trapped under the house, please help")
        seconds = {channel: times.get(timeout=120) - start for channel, times in self.arrivals.items()}
        self.post("OK", sender=PHONE)
        time.sleep(1 + random.random())  # The gateway's default rate is one text a second.
        return seconds

    def pending(self):
        return self.deployment.http.get("/healthz").json()["pending"]


def report(title, trials):
    for channel in trials[0]:
        seconds = [trial[channel] for trial in trials]
        figures = f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s of {len(seconds)}"
        print(f"{title:26} {channel:8} {figures}")


def write_history(folder, count):
    """Labelled messages and keywords, so that the import sets off refits too."""
    lists = {
        starter.name: starter.keywords_in(["en"]) for starter in starter_lists() if not starter.restricted
    }
    with (folder / "keywords.csv").open("w", newline="") as file:
        rows = [(name, keyword.text) for name, keywords in lists.items() for keyword in keywords]
        csv.writer(file).writerows([("category", "keyword"), *rows])
    with (folder / "history.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "categories"])
        for number, (name, keyword) in enumerate(random.choices(rows, k=count)):
            writer.writerow([number, " ".join([*random.choices(FILLER, k=12), keyword.strip("*")]), name])


def flood(line, seconds):
    start, batches = time.monotonic(), FLOOD // FLOOD_BATCH
    for batch in range(batches):
        line.post(*(f"water is rising, we are trapped in house {batch}-{n}" for n in range(FLOOD_BATCH)))
        time.sleep(max(0, start + seconds * (batch + 1) / batches - time.monotonic()))
    line.deployment.settle()
    time.sleep(5)
    for channel, arrivals in line.arrivals.items():
        print(f"{FLOOD:,} urgent messages in {seconds} s: {arrivals.qsize()} alerts by {channel} so far")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scaled", action="store_true", help="PostgreSQL, Redis and Celery")
    parser.add_argument("--history", type=int, default=30_000, help="how many messages to import meanwhile")
    parser.add_argument("--flood-seconds", type=int, default=60)
    options = parser.parse_args()
    random.seed(0)
    arrivals = {channel: queue.Queue() for channel in ("sms", "email", "webhook")}
    with (
        tempfile.TemporaryDirectory() as folder,
        Receiver(arrivals) as receiver,
        ThreadingTCPServer(("127.0.0.1", 0), MailSession) as mail,
        Deployment(
            folder, options.scaled, TRIAGE_EMAIL_URL=f"smtp://127.0.0.1:{mail.server_address[1]}"
        ) as deployment,
    ):
        mail.arrivals = arrivals["email"]
        threading.Thread(target=mail.serve_forever, daemon=True).start()
        write_history(deployment.folder, options.history)
        line = Line(deployment, receiver)
        report("while workers start", [line.delays()])
        report("at rest", [line.delays() for _ in range(8)])

        deployment.run("import_keywords", deployment.folder / "keywords.csv")
        importer = deployment.launch(
            "manage.py", "import_messages", deployment.folder / "history.csv"
        ).process
        trials = []
        while importer.poll() is None or line.pending():
            trials.append(line.delays())
        assert importer.returncode == 0
        report("during import and refits", trials)
        flood(line, options.flood_seconds)


if __name__ == "__main__":
    main()
