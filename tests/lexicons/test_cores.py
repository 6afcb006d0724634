import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lexicons import cores
from lexicons.cores import in_background, map_on_cores, parts_for_cores, usable_cores
from lexicons.errors import InputError
from tests.support.harness import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Other systems use one core.")

BUSY_COMMAND = """
import signal, sys, time
from lexicons import cores

signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts without it.

def work(item):
    if item == 1:
        print("working", flush=True)
    time.sleep(0.01)

cores.usable_cores = lambda: 2
try:
    with cores.map_on_cores(work, range(10**7)) as results:
        list(results)
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.fixture
def three_cores(monkeypatch):
    monkeypatch.setattr(cores, "usable_cores", lambda: 3)
    before = multiprocessing.active_children()
    yield
    assert multiprocessing.active_children() == before


def test_results_keep_their_order_and_the_first_is_made_here(three_cores):
    with map_on_cores(lambda number: (number, os.getpid()), range(8)) as results:
        numbers, processes = zip(*results, strict=True)
    assert numbers == tuple(range(8))
    assert (processes[0], len(set(processes))) == (os.getpid(), 3)


def test_a_refusal_in_a_worker_reaches_the_caller(three_cores):
    def refuse():
        raise InputError("No such column.")

    with pytest.raises(InputError, match="No such column"), in_background(refuse) as wait:
        wait()


def test_a_killed_worker_is_an_error_and_not_a_hang(three_cores):
    with pytest.raises(ChildProcessError), in_background(lambda: signal.raise_signal(signal.SIGKILL)) as wait:
        wait()


def test_leaving_early_ends_the_workers(three_cores):
    with map_on_cores(time.sleep, [0, 3600, 3600]) as results:
        next(results)


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)])
def test_an_interrupted_command_leaves_no_worker_and_prints_nothing(send, number):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", BUSY_COMMAND], cwd=ROOT, process_group=0, **pipes
    ) as command:
        command.stdout.readline()
        send(command.pid, number)
        assert command.communicate(timeout=60) == (b"", b"")  # A worker would keep the pipes open.


def test_nothing_is_forked_beside_a_thread_or_on_macos(monkeypatch):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(usable_cores).result() == 1
    monkeypatch.setattr(sys, "platform", "darwin")
    assert usable_cores() == 1


@pytest.mark.parametrize(("size", "count"), [(0, 0), (19, 1), (20, 2), (300, 3), (301, 6)])
def test_parts_cover_the_work_and_small_work_stays_whole(three_cores, size, count):
    parts = parts_for_cores(size, smallest=10, largest=100)
    assert len(parts) == count
    assert [item for part in parts for item in range(size)[part]] == list(range(size))
