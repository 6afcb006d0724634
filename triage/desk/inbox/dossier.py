"""All that one user may know about one message."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from ingest.models import Message
from triage.accounts.audit import audit_views
from triage.accounts.models import User
from triage.categories.access.visibility import known_categories
from triage.categories.models import Answer, Category, Restriction, Verdict
from triage.core.prepared import prepared
from triage.desk.inbox.models import Case
from triage.desk.inbox.ownership import assignments_of, live_claims
from triage.desk.inbox.timeline import timeline


@dataclass(frozen=True)
class Standing:
    """Where a message stands in one category."""

    category: Category
    verdict: Verdict | None
    case: Case | None
    hold: Restriction | None

    @property
    def is_accepted(self) -> bool:
        return self.verdict is not None and self.verdict.answer == Answer.YES


def dossier(user: User, message: Message) -> dict[str, Any]:
    verdicts = {verdict.category_id: verdict for verdict in _verdicts(message)}
    cases = {case.category_id: case for case in _cases(message)}
    holds = {hold.category_id: hold for hold in _holds(message)}
    if holds:
        audit_views(user, [message.pk])
    return {
        "categories": [
            Standing(category, verdicts.get(category.pk), cases.get(category.pk), holds.get(category.pk))
            for category in (known_categories(user) if verdicts or holds else [])
            if category.pk in verdicts or category.pk in holds
        ],
        "timeline": list(timeline(user, message)),
        "assigned_to": next(iter(assignments_of([message.pk])), None),
        "claimed_by": next((claim.user for claim in live_claims([message.pk])), None),
    }


@prepared
def _verdicts(message: Message) -> QuerySet[Verdict]:
    return Verdict.objects.filter(message=message)


@prepared
def _cases(message: Message) -> QuerySet[Case]:
    return Case.objects.filter(message=message)


@prepared
def _holds(message: Message) -> QuerySet[Restriction]:
    return Restriction.objects.filter(message=message, released=False)
