"""A SQLite installation whose requests and jobs run in forks of this process, with no server."""

import os
import resource
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from urllib.parse import urljoin

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client


def open_installation(folder, empty):
    """It starts as a copy of `empty`, which is made if need be. The environment's settings are ignored."""
    for name in [name for name in os.environ if name.startswith(("TRIAGE_", "DATABASE_URL", "REDIS_URL"))]:
        del os.environ[name]
    os.environ |= {"TRIAGE_DATA_DIR": str(folder), "DJANGO_SETTINGS_MODULE": "triage.settings"}
    from triage.core.startup import open_database, tune_interpreter

    if empty.exists():
        copy_over(empty, folder)
    tune_interpreter()
    open_database()
    connection.close()
    copy_over(folder, empty)


def copy_over(source, target):
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target)


def in_fork(function, *arguments):
    """No connection or cache outlives the call, so the folder can be replaced after it."""
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def run_jobs(names, run_step=lambda step: step()):
    """Until none has more to do."""
    from triage.core.jobs import all_jobs

    steps = [job.step for name, job in all_jobs().items() if name.split(".")[1] in names]
    assert len(steps) == len(names)
    while sum(run_step(step) or 0 for step in steps):
        pass


class Site:
    """An admin's requests and the background jobs, each timed under a name."""

    def __init__(self, outside_url, data=None):
        from ingest.gateways import add_gateway
        from triage.accounts.models import User

        self.outside_url, self.data, self.costs, self.queries = outside_url, data, {}, 0
        self.user = User.objects.create(username="admin", role="admin", may_see_numbers=True)
        self.client = Client()
        self.client.force_login(self.user)
        self.line = add_gateway("line", options={"send_url": outside_url})
        self.send("PATCH", f"gateways/{self.line.pk}/", {"is_default": True, "daily_cap": 1_000_000})

    def count_query(self, execute, *arguments):
        self.queries += 1
        return execute(*arguments)

    def timed(self, name, work):
        self.queries, started = 0, processor_seconds()
        with connection.execute_wrapper(self.count_query):
            result = work()
        self.keep(name, (processor_seconds() - started, self.queries))
        return result

    def keep(self, name, cost):
        """Of several with one name, the slowest is kept."""
        if name:
            self.costs[name] = max(cost, self.costs.get(name, cost))

    def send(self, method, short, body=None, name=""):
        """An address that does not start with a slash is the API's. It must succeed."""
        options = {"data": body, "content_type": "application/json"} if body is not None else {}
        if body and "file" in body:
            options = {"data": body | {"file": SimpleUploadedFile("a.csv", body["file"].encode())}}

        def ask():
            answer = getattr(self.client, method.lower())(urljoin("/api/v1/", short), **options)
            return answer, answer.getvalue()

        answer, content = self.timed(name, ask)
        assert answer.status_code < 300, (short, answer.status_code, content[:300])
        return answer.json() if answer.get("Content-Type") == "application/json" else content

    def post(self, short, body=None, name=""):
        return self.send("POST", short, body or {}, name)

    def read(self, *addresses, **ids):
        """The first request loads templates and code, so the second is timed."""
        for short in addresses:
            self.send("GET", short.format(**ids))
            self.send("GET", short.format(**ids), name=f"GET {short}")

    def ids(self, short):
        return [each["id"] for each in self.send("GET", short)["results"]]

    def work(self, *jobs, name=""):
        self.timed(name, lambda: run_jobs(jobs, lambda step: self.timed_step(step, name)))

    def timed_step(self, step, name):
        started, queries = processor_seconds(), self.queries
        done = step()
        self.keep(name and f"{name}, longest step", (processor_seconds() - started, self.queries - queries))
        return done

    def receive(self, messages, name=""):
        """Stores and triages them, and gives their ids."""
        from rest_framework.test import APIClient

        gateway, ids = APIClient(headers={"Authorization": f"Bearer {self.line.secret}"}), []
        for start in range(0, len(messages), 1000):
            answer = gateway.post("/api/v1/messages/", messages[start : start + 1000], format="json")
            ids += [each["id"] for each in answer.json()["results"]]
        self.work("triage_new_messages", name=name)
        self.work("refit")
        return ids


def processor_seconds():
    """With the processes that it has waited for, since the lab works in those."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
