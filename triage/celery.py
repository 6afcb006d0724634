"""Scaled mode: Celery wakes the same jobs that embedded workers poll. The database holds the work."""

import os
from typing import Any

import django
import kombu
from celery import Celery
from celery.signals import beat_init, celeryd_after_setup, worker_init
from kombu.transport.redis import Channel

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
django.setup()

from django.conf import settings  # noqa: E402

from triage.core import jobs  # noqa: E402
from triage.core.startup import join_database, tune_interpreter  # noqa: E402

# Each sweep is a task for beat, Redis and a worker. Only jobs that must be prompt get one every second.
PROMPT_SWEEP_SECONDS = 1
SHORTEST_SWEEP_SECONDS = 4

# A lost wake-up costs one sweep, so none is acknowledged in Redis or put back there. Doing either on
# a connection that has just broken ends the worker (Celery 5.7, Kombu 5.7).
Channel.ack_emulation = Channel.do_restore = False

# Celery's own Django support would open a new database connection for every task. Jobs look after theirs.
app = Celery("triage", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    task_queues=[kombu.Queue(queue, routing_key=queue) for queue in jobs.Queue],
    task_default_queue=jobs.Queue.FAST,
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # The schedule is fixed, so beat needs no file of its own.
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        job.name: {
            "task": jobs.TASK_NAME,
            "args": [job.name],
            "schedule": PROMPT_SWEEP_SECONDS if job.every < 1 else max(job.every, SHORTEST_SWEEP_SECONDS),
            "options": {"queue": job.queue, "expires": max(job.every, 5)},
        }
        for job in jobs.all_jobs().values()
    },
)


@worker_init.connect
@beat_init.connect
def prepare_process(**_: Any) -> None:
    tune_interpreter()
    join_database(wait=True)


@celeryd_after_setup.connect
def lower_worker_priority(**_: Any) -> None:
    jobs.lower_priority([queue for queue in jobs.Queue if queue in app.amqp.queues.consume_from])


@app.task(name=jobs.TASK_NAME)
def run_job(name: str) -> None:
    job = jobs.all_jobs()[name]
    # One step for each task, so that a long backlog takes turns with the other jobs.
    if job.run():
        run_job.apply_async([name], queue=job.queue, expires=5)
