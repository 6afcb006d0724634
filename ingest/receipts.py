"""Delivery reports. They repeat and come in any order, even before the gateway's answer to the send.

Each is kept under the gateway's id, and a text's state follows from all of its ids together.
Whoever changes a text's state holds its gateway's lock.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ingest.adapters.base import Adapter, ListedText, Report
from ingest.consent import set_opted_out
from ingest.crypto import keyed_hash
from ingest.gateways import lock
from ingest.intake import short
from ingest.models import Outgoing, Receipt
from ingest.refusals import without_numbers
from ingest.senders import read_address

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


def follow_receipts(adapter: Adapter, outgoing: Outgoing) -> None:
    """A text is delivered once every part is. Until then, one failed part fails it."""
    if outgoing.state in (State.SENDING, State.FAILED):
        return  # While it is being sent, we do not know yet how many parts there are.
    receipts = list(outgoing.receipts.values_list("state", "reason"))
    if not receipts:
        return
    parts, reasons = outgoing.cost if adapter.reports_each_part else len(receipts), dict(receipts)
    if sum(state == State.DELIVERED for state, _reason in receipts) >= parts:
        set_state(outgoing, State.DELIVERED)
    elif State.FAILED in reasons:
        set_state(outgoing, State.FAILED, reasons[State.FAILED])
    elif outgoing.state != State.DELIVERED:
        set_state(outgoing, State.SENT)


@transaction.atomic
def record_report(adapter: Adapter, report: Report) -> None:
    gateway = lock(adapter.gateway.pk)
    external_id = short(f"{report.external_id or report.reference} {report.part}".strip())
    receipt = Receipt.objects.filter(gateway=gateway, external_id=external_id).first()
    receipt = receipt or Receipt(gateway=gateway, external_id=external_id)
    outgoing = receipt.outgoing or gateway.outgoing.filter(reference=short(report.reference)).first()
    state = adapter.statuses.get(report.status.lower())
    if state and external_id:
        if receipt.state == State.SENT:
            receipt.state = state
            receipt.reason = without_numbers(report.reason or f"The gateway reported: {report.status}")
        receipt.outgoing = outgoing
        receipt.save()
    if outgoing:
        outgoing.gateway_status = short(report.status, 50)
        outgoing.save(update_fields=["gateway_status"])
        follow_receipts(adapter, outgoing)
        if report.opted_out:
            set_opted_out(outgoing.sender_id, True, outgoing.attempted_at)


def record_listed_texts(adapter: Adapter, listed_texts: Sequence[ListedText]) -> None:
    """Finds our texts among all that the gateway has sent, by their words, recipient and time."""
    seen = [
        (content, status, content.sent_at)
        for content, status in listed_texts
        if content.text and content.sent_at
    ]
    if not seen:
        return
    times = [at for _content, _status, at in seen]
    unsettled = adapter.gateway.outgoing.filter(
        state__in=[State.SENT, State.UNKNOWN],
        attempted_at__range=(min(times) - SIGHTED_WITHIN, max(times) + SIGHTED_WITHIN),
    )
    ours = defaultdict(list)
    columns = ("text", "sender__number_hash", "attempted_at", "reference", "gateway_status")
    for text, number_hash, *rest in unsettled.values_list(*columns):
        ours[text, number_hash].append(rest)
    for content, status, at in seen if ours else ():
        number_hash = keyed_hash(read_address(content.sender, adapter.gateway.region).number)
        if alike := ours.get((content.text, number_hash)):
            attempted_at, reference, known_status = min(alike, key=lambda text: abs(text[0] - at))
            if abs(attempted_at - at) <= SIGHTED_WITHIN and status != known_status:
                record_report(adapter, Report(status, content.external_id, reference=reference))


def forget_orphans() -> int:
    """Deletes reports on texts that we did not send, such as another program's on the same account."""
    orphans = Receipt.objects.filter(outgoing=None, created_at__lt=timezone.now() - ORPHANS_LAST)
    return orphans.delete()[0] if orphans.exists() else 0
