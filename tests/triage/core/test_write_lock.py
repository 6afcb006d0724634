import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from triage.categories.matrix.ledger import changing
from triage.core import write_lock


@pytest.mark.django_db(transaction=True)
def test_a_writer_still_waits_when_its_quick_tries_are_spent(monkeypatch):
    monkeypatch.setattr(write_lock, "QUICK_TRIES", 2)
    is_trying = threading.Event()

    def write():
        is_trying.set()
        try:
            with changing() as revision:
                return revision
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool, changing() as first:
        second = pool.submit(write)
        is_trying.wait()
        time.sleep(0.1)
        assert not second.done()
    assert second.result() == first + 1
