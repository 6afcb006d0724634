"""Fetches messages from gateways that list them. The position is saved only after they are stored."""

import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from ingest.adapters.base import Adapter, Pulled, RetryLater, Uncertain
from ingest.adapters.registry import adapter_for
from ingest.calls import MAX_CALL_SECONDS, NO_ANSWER, POLL_SECONDS, UNREADABLE, make_call
from ingest.events import record_events
from ingest.models import Gateway
from ingest.refusals import note_refusal
from lexicons.errors import InputError

PULL_EVERY_SECONDS = 20


class Pull:
    """The call for one page. It runs in a thread, without the database."""

    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        pool = ThreadPoolExecutor(1)
        self.call = pool.submit(make_call, adapter.call_to_pull(adapter.gateway.pull_state))
        pool.shutdown(wait=False)
        self.deadline = time.monotonic() + MAX_CALL_SECONDS

    def has_ended(self) -> bool:
        return self.call.done() or time.monotonic() >= self.deadline

    def outcome(self) -> Pulled | RetryLater | Uncertain:
        response = self.call.result() if self.call.done() else Uncertain(NO_ANSWER)
        if isinstance(response, RetryLater | Uncertain):
            return response
        try:
            return self.adapter.read_pulled(response, self.adapter.gateway.pull_state)
        except (InputError, *UNREADABLE):
            return RetryLater(f"The gateway's answer could not be read (HTTP {response.status_code}).")


def pull_due() -> int:
    """Fetches a page from each gateway that is due. While a slow one lasts, the others fetch further pages.

    Returns the number of calls.
    """
    pulls: dict[int, Pull] = {}
    started = _start_pulls(pulls)
    while pulls:
        wait([pull.call for pull in pulls.values()], POLL_SECONDS, FIRST_COMPLETED)
        for gateway_id in [pk for pk, pull in pulls.items() if pull.has_ended()]:
            _record(pulls.pop(gateway_id))
        if pulls:
            started += _start_pulls(pulls)
    return started


def _start_pulls(pulls: dict[int, Pull]) -> int:
    now = timezone.now()
    # A wait that was set in the future shows that the clock has been set back.
    is_due = Q(next_pull_at__lte=now) | Q(pull_scheduled_at__gt=now)
    adapters = map(adapter_for, Gateway.objects.filter(is_due, enabled=True).exclude(pk__in=pulls))
    started = {adapter.gateway.pk: Pull(adapter) for adapter in adapters if adapter.pulls}
    pulls.update(started)
    return len(started)


def _record(pull: Pull) -> None:
    gateway, pulled = pull.adapter.gateway, pull.outcome()
    if isinstance(pulled, Pulled):
        record_events(pull.adapter, pulled.events)
        state, seconds = pulled.state, 0.0 if pulled.has_more else PULL_EVERY_SECONDS
    else:
        note_refusal(gateway, f"Fetching: {pulled.reason}")
        state, seconds = gateway.pull_state, max(pulled.seconds, PULL_EVERY_SECONDS)
    now = timezone.now()
    Gateway.objects.filter(pk=gateway.pk).update(
        pull_state=state, pull_scheduled_at=now, next_pull_at=now + timedelta(seconds=seconds)
    )
