"""Notices when a usually busy gateway falls silent. A night that is as quiet as usual does not count."""

from datetime import datetime, timedelta
from statistics import median_low

from django.utils import timezone

from ingest.models import Gateway, Message

SHORTEST_SILENCE = timedelta(minutes=30)
DAY = timedelta(days=1)
DAYS_COMPARED = 7
USUAL_MESSAGES = 10
FIRST_DAY_MESSAGES = 50


def last_message_at(gateway: Gateway) -> datetime | None:
    live = gateway.messages.filter(source=Message.Source.GATEWAY)
    return live.order_by("received_at").values_list("received_at", flat=True).last()


def mark_silent_gateways() -> None:
    for gateway in Gateway.objects.all():
        last = last_message_at(gateway)
        since = last if last and gateway.enabled and _is_unusual(gateway, last) else None
        if since != gateway.silent_since:
            Gateway.objects.filter(pk=gateway.pk).update(silent_since=since)


def _is_unusual(gateway: Gateway, last: datetime) -> bool:
    """Whether the same hours of earlier days brought many messages."""
    quiet = min(timezone.now() - last, DAY)
    if quiet < SHORTEST_SILENCE:
        return False

    def count(start: datetime, enough: int) -> int:
        return gateway.messages.filter(received_at__range=(start, start + quiet))[:enough].count()

    starts = [last - DAY * days for days in range(1, DAYS_COMPARED + 1)]
    if counts := [count(start, USUAL_MESSAGES) for start in starts if start >= gateway.created_at]:
        return median_low(counts) >= USUAL_MESSAGES
    return count(last - quiet, FIRST_DAY_MESSAGES) >= FIRST_DAY_MESSAGES
