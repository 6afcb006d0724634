"""Background jobs. Each finds its work in the database, does one short step, and can run twice."""

import logging
import os
import threading
import time
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cache

from django.db import close_old_connections, connection
from django.utils.module_loading import autodiscover_modules

from ingest.regional import activate_local_zone
from triage.core.labels import app_label_of

logger = logging.getLogger(__name__)

TASK_NAME = "triage.run_job"

# Another process may have recorded a failure and ended, so one that succeeds looks for it this often.
CLEAR_FAILURE_SECONDS = 10

Step = Callable[[], int | None]


class Queue(StrEnum):
    FAST = auto()  # new messages, alerts, the outbox
    SLOW = auto()  # refits, imports, experiments


def lower_priority(queues: Collection[Queue]) -> None:
    """Lets pages go before background work. Call it before starting threads, which inherit the priority."""
    os.nice(3 if Queue.FAST in queues else 10)
    # Linux then gives us our share of the processor, but never by interrupting a page.
    with suppress(AttributeError, OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


@dataclass(frozen=True)
class Job:
    name: str
    step: Step
    queue: Queue
    every: float
    shared: bool
    full: int
    _running: threading.Lock = field(default_factory=threading.Lock, compare=False)

    def run(self) -> bool:
        """Runs one step, and returns whether more work may be waiting. A failed step is tried later."""
        from triage.core import failures  # Workers import this file before Django has loaded its models.

        # A second thread would only split the work into smaller steps, which all wait for the same locks.
        if not self._running.acquire(blocking=False):
            return False
        try:
            close_old_connections()
            with self._lock() as is_locked:
                if not is_locked:
                    return False
                activate_local_zone()
                done = self.step() or 0
                if time.monotonic() >= _clear_failure_at.get(self.name, 0):
                    failures.clear_failure(self.name)
                    _clear_failure_at[self.name] = time.monotonic() + CLEAR_FAILURE_SECONDS
                return done >= self.full
        except Exception as error:
            logger.exception("Job %s failed", self.name)
            connection.close()
            _clear_failure_at.pop(self.name, None)
            with suppress(Exception):  # The database may be what failed, and the job must still run again.
                failures.record_failure(self.name, error)
            return False
        finally:
            self._running.release()

    @contextmanager
    def _lock(self) -> Iterator[bool]:
        if self.shared or connection.vendor != "postgresql":
            yield True
            return
        key = [zlib.crc32(self.name.encode())]
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_try_advisory_lock(%s)", key)
            (is_locked,) = cursor.fetchone()
            yield is_locked
            # After a failure, closing the connection frees the lock.
            if is_locked:
                cursor.execute("SELECT pg_advisory_unlock(%s)", key)


_jobs: dict[str, Job] = {}
_clear_failure_at: dict[str, float] = {}


def job(
    queue: Queue, *, every: float, shared: bool = False, full: int = 1, app: str = ""
) -> Callable[[Step], Step]:
    """Registers a step, which may return how much it did. If that is at least `full`, it runs again at once.

    Otherwise it runs after `every` seconds. Only one worker process runs it at a time, unless it is
    `shared` and claims its rows itself. Its name starts with its app's label, or with `app` if it has moved.
    """

    def register(step: Step) -> Step:
        registered = Job(f"{app or app_label_of(step)}.{step.__name__}", step, queue, every, shared, full)
        _jobs[registered.name] = registered
        return step

    return register


@cache
def all_jobs() -> dict[str, Job]:
    autodiscover_modules("jobs")
    return _jobs
