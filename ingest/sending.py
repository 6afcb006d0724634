"""Hands queued texts to their gateways.

A text is marked as sending, and that is committed, before the call. So a crash can leave a text's
result unknown, but can never send it twice.
"""

import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import datetime, timedelta
from itertools import chain

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from ingest import pacing
from ingest.adapters.base import Accepted, Adapter, Outcome, Rejected, RetryLater, Text, Uncertain
from ingest.adapters.registry import adapter_for
from ingest.calls import MAX_CALL_SECONDS, POLL_SECONDS, send_text
from ingest.consent import set_opted_out
from ingest.gateways import hook_url, lock
from ingest.models import Gateway, Outgoing
from ingest.outbox import can_send, why_not
from ingest.receipts import expect_reports, follow_receipts, set_state
from ingest.refusals import note_refusal

State = Outgoing.State

AT_ONCE = 8  # calls to one gateway
ABANDONED_AFTER = timedelta(seconds=60)
SHORTEST_VALIDITY_SECONDS = 60
SWEEP_SIZE = 100


class Round:
    """The calls that are open to one gateway. They run in threads, without the database."""

    def __init__(self, claimed: list[Outgoing]) -> None:
        pool = ThreadPoolExecutor(len(claimed))
        self.calls = {
            pool.submit(send_text, adapter_for(each.gateway), _text(each)): each for each in claimed
        }
        pool.shutdown(wait=False)
        self.deadline = time.monotonic() + MAX_CALL_SECONDS

    def unanswered(self) -> list[Future[Outcome]]:
        return [call for call in self.calls if not call.done() and time.monotonic() < self.deadline]

    def outcomes(self) -> list[tuple[Outgoing, Outcome]]:
        uncertain = Uncertain(gettext_noop("The call did not end well."))
        return [
            (outgoing, call.result() if call.done() and not call.exception() else uncertain)
            for call, outgoing in self.calls.items()
        ]


def send_due() -> int:
    """A round of calls to each gateway. While a slow one lasts, the others go on to further rounds.

    Returns the number of texts that it handled.
    """
    if not Outgoing.objects.filter(state__in=[State.QUEUED, State.SENDING]).exists():
        return 0
    rounds: dict[int, Round] = {}
    done = _start_rounds(rounds)
    while rounds:
        unanswered = [each.unanswered() for each in rounds.values()]
        if all(unanswered):
            wait(chain.from_iterable(unanswered), POLL_SECONDS, FIRST_COMPLETED)
        for gateway_id in [pk for pk, each in rounds.items() if not each.unanswered()]:
            _record(gateway_id, rounds.pop(gateway_id).outcomes())
        if rounds:
            done += _start_rounds(rounds)
    return done


def _start_rounds(rounds: dict[int, Round]) -> int:
    """Starts a round for each gateway that has none."""
    now = timezone.now()
    done = _close_overdue(now)
    for gateway in Gateway.objects.exclude(pk__in=rounds):
        pacing.forget_impossible_waits(gateway, now)
        # We read first, so that we take no write lock while nothing can be sent.
        if can_send(gateway) and pacing.is_ready(gateway, now) and _due(gateway, now).exists():
            claimed, held_back = _claim(gateway.pk)
            done += len(claimed) + held_back
            if claimed:
                rounds[gateway.pk] = Round(claimed)
    return done


def _due(gateway: Gateway, now: datetime) -> QuerySet[Outgoing]:
    is_alert = Q(purpose=Outgoing.Purpose.ALERT)
    # A text by a chat app has no segments, but it costs one.
    for_alerts, for_others = (pacing.left_today(gateway, for_alerts=each) or -1 for each in (True, False))
    affordable = (is_alert & Q(segments__lte=for_alerts)) | (~is_alert & Q(segments__lte=for_others))
    # A text that was never tried has no reason to wait, whatever the clock said when it was queued.
    is_time = Q(next_attempt_at__lte=now) | Q(attempts=0) | Q(next_attempt_at__gt=pacing.latest_retry(now))
    waiting = gateway.outgoing.filter(affordable, is_time, state=State.QUEUED)
    return waiting.exclude(expires_at__lte=now).order_by("priority", "pk")


@transaction.atomic
def _claim(gateway_id: int) -> tuple[list[Outgoing], int]:
    gateway, now = lock(gateway_id), timezone.now()
    pacing.forget_impossible_waits(gateway, now)
    claimed: list[Outgoing] = []
    held_back = 0
    due = _due(gateway, now).select_related("sender", "in_reply_to").select_for_update(of=["self"])
    # A failing gateway gets one text, so at most one result becomes unknown. We choose the text with
    # the fewest tries, because one that the gateway always refuses would otherwise block the others.
    for outgoing in due.order_by("attempts", "priority", "pk")[:1] if gateway.failures else due[:AT_ONCE]:
        if reason := why_not(outgoing.sender, outgoing.purpose):
            set_state(outgoing, State.UNKNOWN if outgoing.may_have_gone else State.FAILED, reason)
            held_back += 1
        elif any(outgoing.sender_id == other.sender_id for other in claimed):
            continue  # One person's texts go in order.
        elif pacing.charge(gateway, outgoing, now):
            outgoing.attempts, outgoing.attempted_at = outgoing.attempts + 1, now
            set_state(outgoing, State.SENDING, also=["attempts", "attempted_at"])
            claimed.append(outgoing)
    gateway.save(update_fields=pacing.PACING_FIELDS)
    return claimed, held_back


def _text(outgoing: Outgoing) -> Text:
    message = outgoing.in_reply_to
    return Text(
        to=outgoing.destination,
        body=outgoing.text,
        origin=message.receiver if message and message.gateway_id == outgoing.gateway_id else "",
        reference=outgoing.reference,
        report_url=f"{hook_url(outgoing.gateway)}?ref={outgoing.reference}",
        seconds_left=max(
            int((outgoing.expires_at - timezone.now()).total_seconds()), SHORTEST_VALIDITY_SECONDS
        ),
    )


def _record(gateway_id: int, outcomes: list[tuple[Outgoing, Outcome]]) -> None:
    troubles = {text: outcome for text, outcome in outcomes if isinstance(outcome, RetryLater | Uncertain)}
    with transaction.atomic():
        gateway = lock(gateway_id)
        adapter = adapter_for(gateway)
        for claimed, outcome in outcomes:
            # It may have been erased meanwhile, or given up on and queued again.
            same_attempt = Outgoing.objects.filter(pk=claimed.pk, attempted_at=claimed.attempted_at)
            if outgoing := same_attempt.filter(state__in=[State.SENDING, State.UNKNOWN]).first():
                _conclude(adapter, outgoing, outcome)
            if isinstance(outcome, RetryLater):
                pacing.refund(gateway, claimed)
        all_failed = len(troubles) == len(outcomes)
        is_spreading = all_failed and _is_spreading(gateway, list(troubles))
        general = [trouble for trouble in troubles.values() if trouble.is_general or is_spreading]
        gateway.failures = gateway.failures + 1 if general or all_failed else 0
        for trouble in general:
            pacing.pause(gateway, trouble)
        gateway.save(update_fields=pacing.PACING_FIELDS)
    for trouble in troubles.values():
        note_refusal(gateway, f"Sending: {trouble.reason}")


def _is_spreading(gateway: Gateway, failed: list[Outgoing]) -> bool:
    """Whether texts to a second person have begun to fail. Only that shows that the gateway is at fault."""

    def failed_before(text: Outgoing) -> bool:
        earlier = Outgoing.objects.filter(sender=text.sender_id, attempts__gt=0).exclude(pk=text.pk)
        states = [
            state for pk, state in earlier.order_by("pk").values_list("gateway", "state") if pk == gateway.pk
        ]
        return text.attempts > 1 or (bool(states) and states[-1] not in (State.SENT, State.DELIVERED))

    return sum(not failed_before(text) for text in failed) + bool(gateway.failures) > 1


def _conclude(adapter: Adapter, outgoing: Outgoing, outcome: Outcome) -> None:
    match outcome:
        case Accepted():
            set_state(outgoing, State.SENT)
            expect_reports(outgoing, outcome.external_ids)
        case Rejected():
            set_state(outgoing, State.FAILED, outcome.reason)
            if outcome.opted_out:
                set_opted_out(outgoing.sender_id, True, timezone.now())
        case Uncertain() if not adapter.deduplicates:
            set_state(outgoing, State.UNKNOWN, outcome.reason)
        case _:
            outgoing.may_have_gone |= isinstance(outcome, Uncertain)
            outgoing.next_attempt_at = pacing.back_off(outgoing.attempts, outcome.seconds)
            set_state(outgoing, State.QUEUED, outcome.reason, also=["may_have_gone", "next_attempt_at"])
    follow_receipts(adapter, outgoing)


def _close_overdue(now: datetime) -> int:
    """Closes the texts that have expired, and those that a worker was sending when it died."""
    overdue = Outgoing.objects.filter(
        Q(state=State.QUEUED, expires_at__lte=now)
        | Q(state=State.SENDING, attempted_at__lte=now - ABANDONED_AFTER)
        | Q(state=State.SENDING, attempted_at__gt=now + ABANDONED_AFTER)  # The clock was set back.
    )
    found = list(overdue.values_list("gateway_id", "pk")[:SWEEP_SIZE])
    for gateway_id in dict(found):
        with transaction.atomic():
            adapter = adapter_for(lock(gateway_id))
            for outgoing in overdue.filter(pk__in=[pk for owner, pk in found if owner == gateway_id]):
                if outgoing.state == State.SENDING:
                    _conclude(
                        adapter, outgoing, Uncertain(gettext_noop("The worker stopped while sending it."))
                    )
                elif outgoing.may_have_gone:
                    set_state(outgoing, State.UNKNOWN, gettext_noop("The gateway never confirmed it."))
                else:
                    set_state(
                        outgoing,
                        State.EXPIRED,
                        outgoing.reason or gettext_noop("It could not be sent in time."),
                    )
    return len(found)
