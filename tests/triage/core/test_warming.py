import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from tests.support.harness import wait_until
from triage.core import warming


@pytest.fixture(autouse=True)
def no_threads(monkeypatch):
    monkeypatch.setattr(warming, "_threads", [])


def test_pages_wait_until_the_process_is_warm_but_gateways_do_not(db, client):
    warm = threading.Event()
    warming.start_warming(warm.wait)
    with ThreadPoolExecutor() as pool:
        try:
            page = pool.submit(warming.wait_until_warm(lambda request: warm.is_set()), None)
            assert client.post("/api/v1/messages/").status_code == 401
            wait([page], 0.1)
        finally:
            warm.set()
        assert page.result()


def test_a_failure_to_warm_up_stops_no_page(db, client, caplog):
    warming.start_warming(lambda: 1 / 0)
    assert client.get("/healthz").status_code == 200
    assert "Warming up failed" in caplog.text


def test_keeping_warm_goes_on_after_a_failure(monkeypatch):
    monkeypatch.setattr(warming, "KEEP_WARM_SECONDS", 0.001)
    tries = []
    stop = warming.keep_warm(lambda: tries.append(1) or 1 / 0)
    try:
        assert wait_until(lambda: len(tries) > 1)
    finally:
        stop.set()
