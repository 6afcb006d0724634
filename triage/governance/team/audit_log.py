"""Reading the audit log. It must not tell the uncleared which restricted messages exist, or how many."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from triage.accounts.models import AuditEvent, User
from triage.categories.access.visibility import clearances, visible_messages
from triage.categories.models import Entry, Restriction, State
from triage.governance.team.models import AuditRestriction

FIGURE = re.compile(r"\b\d+\b")
HELD, CLEARED = AuditRestriction.Kind.HELD, AuditRestriction.Kind.CLEARED


def stamp(events: Sequence[AuditEvent]) -> None:
    """Records how secret these are now, since a later release or erasure must not open them."""
    holds = Restriction.objects.filter(message__in=[event.message_id for event in events if event.message_id])
    if not events[0].action.startswith("restricted"):  # A release is logged once it is done.
        holds = holds.filter(released=False)
    _restrict(events, holds)
    AuditRestriction.objects.bulk_create(
        AuditRestriction(event=event, kind=CLEARED, category=category)
        for event in events
        if event.user and event.message_id is None and FIGURE.search(event.detail)
        for category in event.user.categories.filter(restricted=True)
    )


def keep_secret(message_ids: Collection[int]) -> None:
    """Call it before restrictions are erased, so that the events which they hid stay hidden."""
    holds = Restriction.objects.filter(message__in=message_ids, released=False)
    _restrict(AuditEvent.objects.filter(message_id__in=holds.values("message")), holds)


def _restrict(events: Iterable[AuditEvent], holds: QuerySet[Restriction]) -> None:
    held_in: dict[int | None, list[int]] = defaultdict(list)
    for message_id, category_id in holds.values_list("message", "category"):
        held_in[message_id].append(category_id)
    AuditRestriction.objects.bulk_create(
        AuditRestriction(event=event, kind=HELD, category_id=category_id)
        for event in events
        for category_id in held_in[event.message_id]
    )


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
    restrictions = AuditRestriction.objects.filter(event=OuterRef("pk"))
    holds, is_cleared = restrictions.filter(kind=HELD), Q(category__in=clearances(reader))
    return (
        AuditEvent.objects.filter(~Exists(holds) | Exists(holds.filter(is_cleared)))
        .filter(Q(message_id=None) | Exists(visible) | Exists(erased))
        .filter(**{lookup: value for lookup, value in filters.items() if value})
        .annotate(hides_figures=Exists(restrictions.filter(~is_cleared, kind=CLEARED)))
        .select_related("user")
    )


def readable_detail(event: Any) -> str:
    """For one of `readable_events`. The size of an export or a bulk action may count restricted messages."""
    return FIGURE.sub("…", event.detail) if event.hides_figures else event.detail
