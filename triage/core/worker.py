"""An embedded worker: `python -m triage.core.worker QUEUE`. Each job of the queue has a thread."""

import ctypes
import sys
import threading
import time

from triage.core.jobs import Job, Queue, all_jobs, lower_priority
from triage.core.startup import join_database, tune_interpreter

# SQLite has one writer and no queue for it, so a busy job must leave gaps for the others.
PAUSE_SECONDS = 0.005
TRIM_SECONDS = 5


def repeat(job: Job) -> None:
    while True:
        time.sleep(PAUSE_SECONDS if job.run() else job.every)


def trim_heap() -> None:
    """glibc returns the memory that a large job has freed only when we ask it to."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        while True:
            time.sleep(TRIM_SECONDS)
            trim(0)


def main(queue: Queue) -> None:
    lower_priority([queue])
    tune_interpreter()
    join_database(wait=True)
    for job in all_jobs().values():
        if job.queue is queue:
            threading.Thread(target=repeat, args=[job], daemon=True).start()
    threading.Thread(target=trim_heap, daemon=True).start()
    sys.stdin.read()  # Ends when the supervisor does, however that happens.


if __name__ == "__main__":
    main(Queue(sys.argv[1]))
