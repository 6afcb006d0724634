"""Workers record the time every few seconds, so that every server can tell when one has stopped."""

from datetime import timedelta

from django.utils import timezone

from triage.core.jobs import Queue
from triage.core.models import Heartbeat

LONGEST_SILENCE = timedelta(minutes=1)


def beat(queue: Queue) -> None:
    Heartbeat(lane=queue, at=timezone.now()).save()


def expect_workers() -> None:
    """Records a first heartbeat, so that we also notice a worker that never starts."""
    for queue in Queue:
        Heartbeat.objects.get_or_create(lane=queue, defaults={"at": timezone.now()})


def silences() -> dict[str, timedelta]:
    """A heartbeat in the future counts as old too, because a live worker would have replaced it."""
    return {queue: abs(timezone.now() - at) for queue, at in Heartbeat.objects.values_list("lane", "at")}


def stopped_queues() -> list[str]:
    return [queue for queue, silence in silences().items() if silence > LONGEST_SILENCE]
