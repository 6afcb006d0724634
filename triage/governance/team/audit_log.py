"""Reading the audit log. It must not tell the uncleared which restricted messages exist, or how many."""

import re
from collections.abc import Collection, Sequence
from datetime import date

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from triage.accounts.models import AuditEvent, User
from triage.categories.access.visibility import clearances, visible_messages
from triage.categories.models import Entry, Restriction, State

FIGURE = re.compile(r"\b\d+\b")


def clearance_bits(user: User) -> int:
    return sum(category.bit for category in clearances(user))


def stamp(events: Sequence[AuditEvent]) -> None:
    """Records how secret these are now, since a later release or erasure must not open them."""
    cleared = clearance_bits(events[0].user) if events[0].user else 0
    holds = Restriction.objects.filter(message__in=[event.message_id for event in events if event.message_id])
    if not events[0].action.startswith("restricted"):  # A release is logged once it is done.
        holds = holds.filter(released=False)
    held: dict[int | None, int] = {}
    for message_id, slot in holds.values_list("message_id", "category__slot"):
        held[message_id] = held.get(message_id, 0) | 1 << slot
    for event in events:
        event.cleared, event.held = cleared, held.get(event.message_id, 0)


def keep_secret(message_ids: Collection[int]) -> None:
    """Before restrictions are erased, hands them on to the events that they have been hiding."""
    holds = Restriction.objects.filter(message__in=message_ids, released=False)
    for slot in set(holds.values_list("category__slot", flat=True)):
        events = AuditEvent.objects.filter(message_id__in=holds.filter(category__slot=slot).values("message"))
        events.update(held=F("held").bitor(1 << slot))


def readable_events(
    reader: User,
    user: str = "",
    action: str = "",
    message: int | None = None,
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[AuditEvent]:
    erased = Entry.objects.filter(pk=OuterRef("message_id"), state=State.ERASED)
    visible = visible_messages(reader).filter(pk=OuterRef("message_id"))
    filters = {
        "user__username": user,
        "action": action,
        "message_id": message,
        "at__date__gte": since,
        "at__date__lte": until,
    }
    return (
        AuditEvent.objects.alias(shared=F("held").bitand(clearance_bits(reader)))
        .filter(Q(held=0) | Q(shared__gt=0), Q(message_id=None) | Exists(visible) | Exists(erased))
        .filter(**{lookup: value for lookup, value in filters.items() if value})
        .select_related("user")
    )


def detail_for(event: AuditEvent, reader_bits: int) -> str:
    """The size of an export or a bulk action by someone who sees more would count what the reader cannot."""
    sees_less = event.cleared & ~reader_bits and event.message_id is None
    return FIGURE.sub("…", event.detail) if sees_less else event.detail
