"""Each lane's worker notes the time every few seconds, so that every server can tell when one has stopped."""

from datetime import timedelta

from django.utils import timezone

from triage.core.jobs import Lane
from triage.core.models import Heartbeat

LONGEST_SILENCE = timedelta(minutes=1)


def beat(lane: Lane) -> None:
    Heartbeat(lane=lane, at=timezone.now()).save()


def expect_workers() -> None:
    """Starts the count, so that a worker which never starts is missed too."""
    for lane in Lane:
        Heartbeat.objects.get_or_create(lane=lane, defaults={"at": timezone.now()})


def silences() -> dict[str, timedelta]:
    """A beat that lies ahead of the clock counts as old too, since a live worker would have replaced it."""
    return {lane: abs(timezone.now() - at) for lane, at in Heartbeat.objects.values_list("lane", "at")}


def stopped_lanes() -> list[str]:
    return [lane for lane, silence in silences().items() if silence > LONGEST_SILENCE]
