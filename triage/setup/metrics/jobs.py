from triage.core.heartbeats import beat
from triage.core.jobs import Queue, all_jobs, job
from triage.core.models import Failure


@job(Queue.FAST, every=10, shared=True)
def fast_heartbeat() -> None:
    beat(Queue.FAST)


@job(Queue.SLOW, every=10, shared=True)
def slow_heartbeat() -> None:
    beat(Queue.SLOW)


@job(Queue.SLOW, every=600)
def forget_removed_jobs() -> None:
    """A job that an upgrade removed can never succeed, so its failure would show for ever."""
    Failure.objects.exclude(job__in=list(all_jobs())).delete()
