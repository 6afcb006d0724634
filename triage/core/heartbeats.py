"""Workers record the time every few seconds, so that every server can tell when one has stopped."""

from datetime import timedelta

from django.utils import timezone

from triage.core.jobs import Lane
from triage.core.models import Heartbeat

LONGEST_SILENCE = timedelta(minutes=1)


def beat(lane: Lane) -> None:
    Heartbeat(lane=lane, at=timezone.now()).save()


def expect_workers() -> None:
    """Records a first heartbeat, so that we also notice a worker that never starts."""
    for lane in Lane:
        Heartbeat.objects.get_or_create(lane=lane, defaults={"at": timezone.now()})


def silences() -> dict[str, timedelta]:
    """A heartbeat in the future counts as old too, because a live worker would have replaced it."""
    return {lane: abs(timezone.now() - at) for lane, at in Heartbeat.objects.values_list("lane", "at")}


def stopped_lanes() -> list[str]:
    return [lane for lane, silence in silences().items() if silence > LONGEST_SILENCE]
