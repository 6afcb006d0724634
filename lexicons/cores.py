"""Shares the work of a file command between the processor's cores."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from math import ceil
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection
from operator import call
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_CORES = 4  # Each process takes memory, and the steps that do not divide soon take most of the time.


def usable_cores() -> int:
    """Forking is safe only on Linux and with one thread. Spawning would cost as much as it saves."""
    if sys.platform != "linux" or threading.active_count() > 1 or parent_process():
        return 1
    return min(len(os.sched_getaffinity(0)), MOST_CORES)


def parts_for_cores(size: int, smallest: int, largest: int) -> list[slice]:
    """Cuts a sequence into equal parts, with as many for each core. Small work stays whole."""
    cores = max(min(usable_cores(), size // smallest), 1)
    return equal_parts(size, cores * ceil(size / largest / cores))


def equal_parts(size: int, count: int) -> list[slice]:
    return [slice(*ends) for ends in pairwise(size * part // max(count, 1) for part in range(count + 1))]


@contextmanager
def map_on_cores(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Iterator[Result]]:
    """Gives `map(function, items)`. This process takes the first item, and forked copies take their turns.

    The copies inherit all that is loaded, and only their results are pickled. Unlike a pool's workers, they
    wait while a large result is unread, and they end when this process does.
    """
    cores, context = min(usable_cores(), len(items)), get_context("fork")
    pipes: list[Connection] = []
    workers = []

    def results() -> Iterator[Result]:
        for number, item in enumerate(items):
            yield _receive(pipes[turn - 1]) if (turn := number % cores) else function(item)

    try:
        for turn in range(1, cores):
            reader, writer = context.Pipe(duplex=False)
            pipes.append(reader)
            with writer, _interrupts_held():
                worker = context.Process(target=_work, args=(function, items[turn::cores], writer, pipes))
                worker.start()
                workers.append(worker)
        yield results()
    finally:
        for worker in workers:
            worker.kill()
            worker.join()
        for pipe in pipes:
            pipe.close()


@contextmanager
def in_background(job: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Starts a job on another core, if there is one. Gives a function that waits for its result."""
    jobs: list[Callable[[], Any]] = [lambda: None, job]
    with map_on_cores(call, jobs) as results:
        yield lambda: [*results][1]


@contextmanager
def loading_for_good() -> Iterator[None]:
    """For loading what stays until the process ends. The garbage collector would walk it again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process forked meanwhile never sees Ctrl-C. Its parent does, and ends it."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _work(
    function: Callable[[Item], Any], items: Sequence[Item], writer: Connection, readers: list[Connection]
) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # If the parent was killed, the next result ends it.
    for reader in readers:
        reader.close()
    try:
        for item in items:
            writer.send((function(item), None))
    except Exception as error:
        writer.send((None, error))


def _receive(pipe: Connection) -> Any:
    try:
        result, error = pipe.recv()
    except (EOFError, OSError):
        raise ChildProcessError("A worker process was stopped. The machine may be out of memory.") from None
    if error:
        raise error
    return result
