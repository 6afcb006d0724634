"""Delivery reports. They repeat and come in any order, even before the gateway's answer to the send.

Each is kept under the gateway's id, and a text's state follows from all of its ids together.
Whoever changes a text's state holds its gateway's lock.
"""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ingest.adapters.base import Adapter, ListedText, Report
from ingest.consent import set_opted_out
from ingest.gateways import lock
from ingest.intake import short
from ingest.models import Outgoing, Receipt
from ingest.refusals import without_numbers
from ingest.senders import find_sender

State = Outgoing.State

TROUBLED = (State.FAILED, State.EXPIRED, State.UNKNOWN)
ORPHANS_LAST = timedelta(hours=1)
SIGHTED_WITHIN = timedelta(minutes=10)


def set_state(outgoing: Outgoing, state: str, reason: str = "", also: Sequence[str] = ()) -> None:
    outgoing.state, outgoing.needs_attention = state, state in TROUBLED
    outgoing.reason = without_numbers(reason)
    outgoing.save(update_fields=["state", "reason", "needs_attention", *also])


def expect_reports(outgoing: Outgoing, external_ids: Sequence[str]) -> None:
    for external_id in external_ids:
        Receipt.objects.update_or_create(
            {"outgoing": outgoing}, gateway_id=outgoing.gateway_id, external_id=short(str(external_id))
        )


def follow_receipts(outgoing: Outgoing) -> None:
    """One failed part fails the text, and it is delivered once every part is."""
    if outgoing.state in (State.SENDING, State.FAILED):
        return  # While it is being sent, we do not know yet how many parts there are.
    reasons = dict(outgoing.receipts.values_list("state", "reason"))
    if State.FAILED in reasons:
        set_state(outgoing, State.FAILED, reasons[State.FAILED])
    elif reasons and outgoing.state != State.DELIVERED:
        set_state(outgoing, State.SENT if State.SENT in reasons else State.DELIVERED)


@transaction.atomic
def record_report(adapter: Adapter, report: Report) -> None:
    gateway = lock(adapter.gateway.pk)
    external_id = short(report.external_id or report.reference)
    receipt = Receipt.objects.filter(gateway=gateway, external_id=external_id).first()
    receipt = receipt or Receipt(gateway=gateway, external_id=external_id)
    outgoing = receipt.outgoing or gateway.outgoing.filter(reference=short(report.reference)).first()
    state = adapter.statuses.get(report.status.lower())
    if state and external_id:
        another_part_failed = (
            state == State.FAILED and adapter.reports_each_part and outgoing and outgoing.segments > 1
        )
        if receipt.state == State.SENT or another_part_failed:
            receipt.state = state
            receipt.reason = without_numbers(report.reason or f"The gateway reported: {report.status}")
        receipt.outgoing = outgoing
        receipt.save()
    if outgoing:
        outgoing.gateway_status = short(report.status, 50)
        outgoing.save(update_fields=["gateway_status"])
        follow_receipts(outgoing)
        if report.opted_out:
            set_opted_out(outgoing.sender_id, True, outgoing.attempted_at)


def record_listed_texts(adapter: Adapter, listed_texts: Sequence[ListedText]) -> None:
    """Finds our texts among all that the gateway has sent, by their words, recipient and time."""
    unsettled = adapter.gateway.outgoing.filter(state__in=[State.SENT, State.UNKNOWN])
    earliest = min((seen.content.sent_at for seen in listed_texts if seen.content.sent_at), default=None)
    if earliest is None:
        return
    unsettled = unsettled.filter(attempted_at__gte=earliest - SIGHTED_WITHIN)
    texts = set(unsettled.values_list("text", flat=True))
    for content, status in listed_texts:
        if content.text in texts and (at := content.sent_at):
            matching = unsettled.filter(
                sender=find_sender(short(content.sender), adapter.gateway.region),
                text=content.text,
                attempted_at__range=(at - SIGHTED_WITHIN, at + SIGHTED_WITHIN),
            )
            if gaps := {ours.reference: abs((ours.attempted_at or at) - at) for ours in matching}:
                nearest = min(gaps, key=gaps.__getitem__)
                record_report(adapter, Report(status, content.external_id, reference=nearest))


def forget_orphans() -> int:
    """Deletes reports on texts that we did not send, such as another program's on the same account."""
    orphans = Receipt.objects.filter(outgoing=None, created_at__lt=timezone.now() - ORPHANS_LAST)
    return orphans.delete()[0] if orphans.exists() else 0
