"""Fetches messages from gateways that list them. The place reached is saved only after they are stored."""

from datetime import timedelta

from django.utils import timezone

from ingest.adapters.base import Adapter, Later, Pulled, Unsure
from ingest.adapters.registry import adapter_for
from ingest.calls import UNREADABLE, make_call
from ingest.events import record_events
from ingest.models import Gateway
from ingest.refusals import note_refusal
from lexicons.errors import InputError

PULL_EVERY_SECONDS = 20


def pull_due() -> int:
    """One page from each gateway whose turn it is."""
    due = Gateway.objects.filter(enabled=True, next_pull_at__lte=timezone.now())
    pulling = [adapter for adapter in map(adapter_for, due) if adapter.pulls]
    for adapter in pulling:
        state, pulled = adapter.gateway.pull_state, _fetch(adapter)
        if isinstance(pulled, Pulled):
            record_events(adapter, pulled.events)
            state, seconds = pulled.state, 0.0 if pulled.has_more else PULL_EVERY_SECONDS
        else:
            note_refusal(adapter.gateway, f"Fetching: {pulled.reason}")
            seconds = max(pulled.seconds, PULL_EVERY_SECONDS)
        next_pull_at = timezone.now() + timedelta(seconds=seconds)
        Gateway.objects.filter(pk=adapter.gateway.pk).update(pull_state=state, next_pull_at=next_pull_at)
    return len(pulling)


def _fetch(adapter: Adapter) -> Pulled | Later | Unsure:
    state = adapter.gateway.pull_state
    response = make_call(adapter.call_to_pull(state))
    if isinstance(response, Later | Unsure):
        return response
    try:
        return adapter.read_pulled(response, state)
    except (InputError, *UNREADABLE):
        return Later(f"The gateway's answer could not be read (HTTP {response.status_code}).")
