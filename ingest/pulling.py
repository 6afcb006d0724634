"""Fetches messages from gateways that list them. The position is saved only after they are stored."""

import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from django.db.models import Q
from django.utils import timezone

from ingest.adapters.base import Adapter, ListedText, Page, RetryLater, Uncertain
from ingest.adapters.registry import adapter_for
from ingest.calls import MAX_CALL_SECONDS, NO_ANSWER, POLL_SECONDS, UNREADABLE, make_call
from ingest.catching_up import store_listed
from ingest.intake import Incoming
from ingest.models import Gateway
from ingest.payloads import Fields
from ingest.pull_plan import CHECK_EVERY, Plan
from ingest.receipts import record_listed_texts
from ingest.refusals import note_refusal
from lexicons.errors import InputError


class Pull:
    """The call for one page. It runs in a thread, without the database."""

    def __init__(self, adapter: Adapter) -> None:
        gateway, now = adapter.gateway, time.time()
        self.adapter = adapter
        self.plan = Plan.load(gateway.pull_state, gateway.created_at.timestamp(), now)
        self.read = self.plan.next_pass(adapter.lines(), now)
        after = datetime.fromtimestamp(self.read.after, UTC)
        pool = ThreadPoolExecutor(1)
        self.call = pool.submit(make_call, adapter.call_to_pull(self.read.lines[0], after, self.read.cursor))
        pool.shutdown(wait=False)
        self.deadline = time.monotonic() + MAX_CALL_SECONDS

    def has_ended(self) -> bool:
        return self.call.done() or time.monotonic() >= self.deadline

    def take_page(self) -> RetryLater | Uncertain | None:
        """Stores the page and moves the plan on, or else returns what went wrong."""
        response = self.call.result() if self.call.done() else Uncertain(NO_ANSWER)
        if isinstance(response, RetryLater | Uncertain):
            return response
        try:
            page = self.adapter.read_page(response)
            # We take only the query of the next page's address, so that the login goes to no other host.
            listed, cursor = self._listed(page), urlsplit(page.next_url or "").query
        except UNREADABLE:
            self.plan.start_over(self.read)
            return RetryLater(f"The gateway's answer could not be read (HTTP {response.status_code}).")
        messages = [each for each in listed if isinstance(each, Incoming)]
        since = datetime.fromtimestamp(self.plan.since, UTC)
        store_listed(self.adapter.gateway, [each for each in messages if (each.sent_at or since) >= since])
        texts = [each for each in listed if isinstance(each, ListedText)]
        record_listed_texts(self.adapter, texts)
        contents = [*messages, *(each.content for each in texts)]
        times = [each.sent_at.timestamp() for each in contents if each.sent_at]
        self.plan.advance(self.read, times, cursor, self.adapter.lines(), time.time())
        return None

    def _listed(self, page: Page) -> list[Incoming | ListedText | None]:
        """Oldest first. An item that makes no sense holds up no other."""
        listed = []
        for item in reversed(page.items):
            try:
                listed.append(self.adapter.read_listed(Fields(item)))
            except InputError as error:
                note_refusal(self.adapter.gateway, f"Fetching: A listed message was left out. {error}")
        return listed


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
    started = {adapter.gateway.pk: Pull(adapter) for adapter in adapters if adapter.pulls and adapter.lines()}
    pulls.update(started)
    return len(started)


def _record(pull: Pull) -> None:
    gateway, trouble = pull.adapter.gateway, pull.take_page()
    seconds = pull.plan.seconds_to_wait(time.time())
    if trouble:
        note_refusal(gateway, f"Fetching: {trouble.reason}")
        seconds = max(seconds, trouble.seconds, CHECK_EVERY)
    now = timezone.now()
    Gateway.objects.filter(pk=gateway.pk).update(
        pull_state=pull.plan.as_state(), pull_scheduled_at=now, next_pull_at=now + timedelta(seconds=seconds)
    )
