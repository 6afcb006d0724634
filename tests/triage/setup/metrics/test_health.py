import shutil

import pytest
from django.db import connection

from ingest.intake import Incoming, store
from triage import environment
from triage.core.failures import record_failure
from triage.core.heartbeats import expect_workers
from triage.core.jobs import Job, Queue

TOKEN = "a-token-of-twenty-characters"


@pytest.fixture
def problems(client):
    """`problems()` is what `/healthz` names. A strict caller gets 503 exactly when it names any."""

    def ask(status=200):
        answer = client.get("/healthz")
        found = answer.json().get("problems", [])
        assert answer.status_code == status
        assert client.get("/healthz?strict").status_code == (503 if found else 200)
        return found

    return ask


@pytest.fixture
def shown(admin, pages, client, monkeypatch):
    """`shown()` is a page as an admin sees it, followed by the metrics."""
    monkeypatch.setattr(environment, "METRICS_TOKEN", TOKEN)
    headers = {"Authorization": f"Bearer {TOKEN}"}
    return lambda: pages(admin).get("/type-in/").text + client.get("/metrics", headers=headers).text


@pytest.mark.parametrize("minutes", [2, -180], ids=["later", "clock set back"])
def test_a_worker_that_is_not_heard_from_is_missed(problems, shown, work, wait, minutes):
    expect_workers()
    assert problems() == []
    wait(minutes=minutes)
    assert problems() == ["worker_stopped"]
    assert "worker has stopped" in shown()
    assert f'triage_worker_silent_seconds{{lane="slow"}} {abs(minutes) * 60}' in shown()
    work("metrics")
    assert problems() == []
    assert "worker has stopped" not in shown()


def test_a_message_that_waits_too_long_is_a_problem(line, problems, wait):
    store(line, [Incoming(text="help")])
    assert problems() == []
    wait(minutes=1)
    assert problems() == ["worker_behind"]


def test_any_job_is_shown_while_it_fails(transactional_db, problems, shown):
    errors = [OSError("Kotido")] * 2

    def tidy():
        if errors:
            raise errors.pop()
        return 0

    job = Job("tests.tidy", tidy, Queue.SLOW, every=1, shared=False, full=1)
    for _ in range(2):
        job.run()
        assert problems() == ["job_failing"]
    assert f"{job.name} (OSError)" in shown()
    assert f'triage_failing_work{{job="{job.name}"}} 1' in shown()
    assert "Kotido" not in shown()
    job.run()
    assert problems() == []


def test_the_failure_of_a_job_that_is_gone_is_forgotten(problems, work):
    record_failure("gone.job", OSError())
    work("metrics")
    assert problems() == []


@pytest.mark.parametrize(
    ("free", "status", "expected"), [(50 * 2**20, 200, ["disk_low"]), (0, 503, ["cannot_store", "disk_low"])]
)
def test_the_disk_is_reported_before_and_when_it_is_full(
    problems, shown, monkeypatch, free, status, expected
):
    usage = shutil.disk_usage("/")._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert problems(status) == expected
    assert "new messages are refused" in shown()


def test_a_database_that_takes_no_writes_is_a_503(transactional_db, problems):
    is_sqlite = connection.vendor == "sqlite"
    connection.cursor().execute("PRAGMA query_only=1" if is_sqlite else "SET default_transaction_read_only=1")
    try:
        assert problems(503) == ["cannot_store"]
    finally:
        connection.close()
