import fcntl
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import pytest
from django.db import connection, transaction

from triage.categories.matrix.ledger import changing
from triage.core import sqlite
from triage.core.models import WriteProbe

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_writer_still_waits_when_its_quick_tries_are_spent(monkeypatch):
    monkeypatch.setattr(sqlite, "QUICK_TRIES", 2)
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


@pytest.fixture
def file():
    """The database's file, with an empty log and no free pages."""
    file = Path(connection.settings_dict["NAME"])
    sqlite.vacuum(file)
    return file


def write(size):
    WriteProbe.objects.create(filler=os.urandom(size))


def in_thread(pool, function, *arguments):
    def run():
        try:
            return function(*arguments)
        finally:
            connection.close()

    return pool.submit(run)


@pytest.mark.standalone
def test_no_checkpoint_runs_beside_a_write(file):
    """A checkpoint would make the database's file grow."""
    size = file.stat().st_size
    with ThreadPoolExecutor(1) as pool:
        write(sqlite.MAX_LOG_BYTES + 2**20)
        assert file.stat().st_size == size  # SQLite made no checkpoint of its own.
        connection.connection.execute("BEGIN IMMEDIATE")  # Past our wrapper, which would make one first.
        assert not sqlite.empty_log(file)
        waiting = in_thread(pool, write, 1)
        time.sleep(2 * sqlite.CHECKPOINT_WAIT_SECONDS)
        assert file.stat().st_size == size
        connection.connection.execute("COMMIT")
        waiting.result()
    assert sqlite.empty_log(file)
    assert file.stat().st_size > size + sqlite.MAX_LOG_BYTES


@pytest.mark.standalone
@pytest.mark.parametrize("begin", [transaction.atomic, nullcontext])
def test_writes_wait_out_a_pause_that_is_longer_than_their_timeout_and_reads_go_on(file, begin):
    def impatient_write():
        connection.cursor().execute("PRAGMA busy_timeout=1")
        with begin():
            write(1)

    with ThreadPoolExecutor(1) as pool:
        with sqlite._lock(file, fcntl.LOCK_EX):
            waiting = in_thread(pool, impatient_write)
            time.sleep(0.3)
            assert not (waiting.done() or WriteProbe.objects.exists())
        waiting.result()
    assert WriteProbe.objects.count() == 1


@pytest.mark.standalone
@pytest.mark.parametrize("begin", [transaction.atomic, nullcontext])
def test_the_log_stays_small_with_no_worker(file, begin):
    for _ in range(40):
        with begin():
            write(2**20)
        assert Path(f"{file}-wal").stat().st_size < sqlite.MAX_LOG_BYTES + 2 * 2**20


@pytest.mark.standalone
def test_a_connection_can_write_to_a_full_log_in_the_middle_of_a_read(file):
    for size in (1, 1, 1, sqlite.MAX_LOG_BYTES):
        write(size)
    for pk in WriteProbe.objects.values_list("pk", flat=True).iterator(1):
        WriteProbe.objects.filter(pk=pk).update(filler=b"")
    assert WriteProbe.objects.filter(filler=b"").count() == 4


@pytest.mark.standalone
def test_vacuum_keeps_its_temporary_file_in_the_data_folder(file, tmp_path, monkeypatch):
    """SQLite deletes the file as soon as it is open, but that changes the time of the folder."""
    write(8 * 2**20)  # More than fits in SQLite's cache.
    for name in ("SQLITE_TMPDIR", "TMPDIR"):
        monkeypatch.setenv(name, str(tmp_path))
    for folder in (tmp_path, file.parent):
        os.utime(folder, (0, 0))
    sqlite.vacuum(file)
    assert tmp_path.stat().st_mtime == 0 < file.parent.stat().st_mtime
