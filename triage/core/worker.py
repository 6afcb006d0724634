"""An embedded worker: `python -m triage.core.worker QUEUE`. Each job of the queue has a thread."""

import gc
import sys
import threading
import time

from triage.core.heap import keep_trimming
from triage.core.jobs import Job, Queue, all_jobs, lower_priority
from triage.core.startup import join_database, tune_interpreter

# SQLite has one writer and no queue for it, so a busy job must leave gaps for the others.
PAUSE_SECONDS = 0.005


def repeat(job: Job) -> None:
    while True:
        time.sleep(PAUSE_SECONDS if job.run() else job.every)


def main(queue: Queue) -> None:
    lower_priority([queue])
    tune_interpreter()
    join_database(wait=True)
    jobs = all_jobs()
    gc.freeze()  # The code that is loaded by now stays.
    for job in jobs.values():
        if job.queue is queue:
            threading.Thread(target=repeat, args=[job], daemon=True).start()
    keep_trimming()
    sys.stdin.read()  # Ends when the supervisor does, however that happens.


if __name__ == "__main__":
    main(Queue(sys.argv[1]))
