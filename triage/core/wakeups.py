"""Tells Celery that a job has work. Callers never wait for Redis, and a periodic sweep covers a lost call."""

import logging
import os
import queue
import threading
import time
from functools import cache

from django.conf import settings
from django.db import transaction

from triage.core.jobs import TASK_NAME, all_jobs

logger = logging.getLogger(__name__)

GATHER_SECONDS = 0.4


def wake(job_name: str) -> None:
    """Wake a job, such as `categories.refit`, after the commit. Embedded workers poll instead."""
    if settings.REDIS_URL:
        transaction.on_commit(lambda: _calls(os.getpid()).put(job_name))


@cache
def _calls(process_id: int) -> queue.SimpleQueue[str]:
    """Keyed by process, since a forked worker does not inherit the thread."""
    calls: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_send, args=[calls], daemon=True).start()
    return calls


def _send(calls: queue.SimpleQueue[str]) -> None:
    from celery import Celery

    client = Celery(broker=settings.REDIS_URL, set_as_current=False)
    while True:
        names = {calls.get(), *(calls.get() for _ in range(calls.qsize()))}
        try:
            for name in names:
                client.send_task(TASK_NAME, [name], queue=all_jobs()[name].queue, expires=5, retry=False)
        except Exception:
            logger.warning("Redis is not available; the work waits in the database")
            time.sleep(1)
        # All processes then call at the same moments, so one step of a job serves them all.
        time.sleep(GATHER_SECONDS - time.time() % GATHER_SECONDS)
