"""All that one user may know about some messages."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ingest.models import Message
from triage.accounts.audit import audit_views
from triage.accounts.models import User
from triage.categories.access.visibility import known_categories
from triage.categories.models import Answer, Category, Restriction, Verdict
from triage.desk.inbox.cases.status import statuses
from triage.desk.inbox.claims import live_claims
from triage.desk.inbox.models import Need
from triage.desk.inbox.timeline import known_events


@dataclass
class CategoryStatus:
    """A message's verdict, need and hold in one category."""

    category: Category
    verdict: Verdict | None = None
    need: Need | None = None
    hold: Restriction | None = None

    @property
    def is_accepted(self) -> bool:
        return self.verdict is not None and self.verdict.answer == Answer.YES


def category_statuses(user: User, message_ids: Collection[int]) -> dict[int, list[CategoryStatus]]:
    found: dict[int, dict[int, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    tables: dict[str, Any] = {
        "verdict": Verdict.objects,
        "need": Need.objects,
        "hold": Restriction.objects.filter(released=False),
    }
    for name, rows in tables.items():
        for row in rows.filter(message__in=message_ids) if found or name != "need" else ():
            found[row.message_id][row.category_id][name] = row
    known = known_categories(user)
    return {
        pk: [CategoryStatus(each, **found[pk][each.pk]) for each in known if each.pk in found[pk]]
        for pk in message_ids
    }


def message_details(user: User, message: Message) -> dict[str, Any]:
    categories = category_statuses(user, [message.pk])[message.pk]
    if any(status.hold for status in categories):
        audit_views(user, [message.pk])
    status = statuses(user, [message.entry.case]).get(message.entry.case or 0)
    events = list(known_events(user, status.message_ids if status else [message.pk]))
    return {
        "categories": categories,
        "case_status": status,
        "case_events": events,
        "timeline": [event for event in events if event.message_id == message.pk],
        "version": events[-1].pk if events else 0,
        "assigned_to": status and status.case.owner,
        "claimed_by": next((claim.user for claim in live_claims([message.pk])), None),
    }
