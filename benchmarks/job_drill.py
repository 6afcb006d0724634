"""Kills each long job between its commits, runs it again, and compares the result with an unbroken run.

    python -m benchmarks.job_drill [--kills N] [--only undo poll]

Each kill is a SIGKILL just before a write, after any call that the job has made. It runs on SQLite.
"""

import argparse
import os
import signal
import sys
from collections import Counter
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from django.apps import apps
from django.db import connection

from benchmarks.in_process import Site, copy_over, in_fork, open_installation, run_jobs
from benchmarks.shape_cases import REPLIES, from_everyone, group_of, numbers, table
from tests.support.fake_gateway import Answer, FakeGateway
from tests.support.listing_services import RapidPro

TEXTS = [f"no {'water' if number % 2 else 'food'} in camp {number}" for number in range(1500)]


def rows(model, *columns):
    """Nothing that depends on the clock, or on which attempt stored a row."""
    return Counter(apps.get_model(model).objects.values_list(*columns))


class Importing:
    jobs = ["run_imports"]

    def prepare(self, site):
        labelled = zip(numbers(len(TEXTS)), TEXTS, (text.split()[1] for text in TEXTS), strict=True)
        upload = site.post("imports/", {"file": table("sender text category", labelled)})["id"]
        site.post(f"imports/{upload}/start/")
        return upload

    def result(self):
        return [
            rows("ingest.Message", "text", "sender__number_hash"),
            rows("categories.Category", "name"),
            rows("categories.Verdict", "message__text", "category__name", "answer"),
            rows("files.Import", "state", "added", "removed"),
        ]


class Undo(Importing):
    jobs = ["undo_imports"]

    def prepare(self, site):
        upload = super().prepare(site)
        site.work("run_imports", "triage_new_messages")
        site.post("messages/7/notes/", {"text": "This one must be spared."})
        site.post(f"imports/{upload}/undo/")

    def result(self):
        return [*super().result(), rows("ingest.Sender", "number_hash")]


class CatchingUp:
    jobs = ["pull_messages"]

    def serve(self, fake):
        service = RapidPro(fake)
        service.page_size = 10
        for number, text in enumerate(TEXTS[:60]):
            service.add(text, ago=timedelta(seconds=number))

    def prepare(self, site):
        options = RapidPro.options | {"api_url": site.outside_url}
        site.post("gateways/", {"name": "RapidPro", "kind": RapidPro.kind, "options": options})

    def result(self):
        return [rows("ingest.Message", "text")]


class Attachments:
    jobs = ["fetch_files"]

    def serve(self, fake):
        fake.answer = lambda seen: Answer(200, seen.path, {"Content-Type": "image/png"})

    def prepare(self, site):
        messages = from_everyone(TEXTS[:8])
        for number, message in enumerate(messages):
            message["attachments"] = [{"url": f"{site.outside_url}/{number}"}]
        site.receive(messages)

    def result(self):
        return [rows("ingest.Attachment", "message__text", "state", "kind", "file__content")]


class Mailing:
    jobs = ["queue_announcements"]

    def prepare(self, site):
        site.post("announcements/", {"group": group_of(site, 450), "text": "[sms] The clinic has moved."})

    def result(self):
        return [
            rows("ingest.Outgoing", "sender", "text", "state"),
            rows("announcements.Dispatch", "sender", "state", "outgoing__sender"),
        ]


class Poll:
    jobs = ["ask_members", "attach_replies", "score_replies"]

    def prepare(self, site):
        question = {"question": "Where do you get water?", "choices": ["Tap", "Borehole", "River"]}
        site.post("polls/", question | {"group": group_of(site, 600), "send": True})
        site.receive(from_everyone([REPLIES[at % 7] if at % 5 else TEXTS[at] for at in range(80)]))

    def result(self):
        return [
            rows("polls.Poll", "stage", "asked"),
            rows("polls.Recipient", "sender"),
            rows("polls.Reply", "message", "choice", "off_topic", "is_unclear"),
        ]


class Prediction:
    jobs = ["run_predictions"]

    def prepare(self, site):
        labelled = table("text label", ((text, text.split()[1]) for text in TEXTS[:60]))
        pk = site.post("lab/tables/", {"file": labelled})["id"]
        pk = site.post("lab/experiments/", {"table": pk, "label_column": "label", "folds": 2})["id"]
        site.work("run_experiments")
        site.post(f"lab/experiments/{pk}/predictions/", {"file": table("text", zip(TEXTS[60:99]))})

    def result(self):
        return [rows("lab.Prediction", "progress"), rows("lab.PredictedRow", "row", "label", "score")]


DRILLS = {
    "import": Importing(),
    "undo": Undo(),
    "catching-up": CatchingUp(),
    "attachments": Attachments(),
    "mailing": Mailing(),
    "poll": Poll(),
    "prediction": Prediction(),
}


def prepare(drill, outside_url):
    drill.prepare(Site(outside_url))


def run(drill, killed_at=None):
    """Gives the number of commits and the result."""
    commits = 0

    def watch(execute, sql, *arguments):
        nonlocal commits
        if not connection.in_atomic_block and sql.startswith(("BEGIN", "INSERT", "UPDATE", "DELETE")):
            if commits == killed_at:
                os.kill(os.getpid(), signal.SIGKILL)
            commits += 1
        return execute(sql, *arguments)

    with connection.execute_wrapper(watch):
        run_jobs(drill.jobs)
    return commits, drill.result()


def try_kills(drill, folder, most_kills):
    """The unbroken run's commits and rows, the kills that landed, and those that changed the result."""
    prepared, kills, faults = folder.with_name("prepared"), 0, []
    with FakeGateway() as fake:
        getattr(drill, "serve", id)(fake)
        in_fork(prepare, drill, fake.url)
        copy_over(folder, prepared)
        commits, expected = in_fork(run, drill)
        for point in sorted(set(np.linspace(0, commits - 1, most_kills).round().astype(int))):
            copy_over(prepared, folder)
            with suppress(BrokenProcessPool):
                in_fork(run, drill, point)
                continue
            kills += 1
            faults += [] if in_fork(run, drill)[1] == expected else [int(point)]
    return commits, sum(each.total() for each in expected), kills, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=12, help="at most, for each job (default: 12)")
    parser.add_argument("--only", nargs="+", choices=DRILLS, default=list(DRILLS))
    parser.add_argument("--keep", type=Path, help="a folder for the empty installation, to use again")
    options, passed = parser.parse_args(), True
    with TemporaryDirectory() as scratch:
        folder, empty = Path(scratch) / "data", options.keep or Path(scratch) / "empty"
        open_installation(folder, empty)
        from triage.core.jobs import all_jobs

        all_jobs()  # Each fork would load them again.
        print(f"{'':12}{'commits':>8}{'rows':>8}{'kills':>8}  differs after a kill at")
        for name in options.only:
            copy_over(empty, folder)
            commits, compared, kills, faults = try_kills(DRILLS[name], folder, options.kills)
            print(f"{name:12}{commits:8}{compared:8}{kills:8}  {faults or 'none'}", flush=True)
            passed &= bool(kills) and not faults
    sys.exit(not passed)


if __name__ == "__main__":
    main()
