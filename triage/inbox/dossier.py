"""All that one user may know about one message."""

from dataclasses import dataclass
from typing import Any

from ingest.models import Message
from triage.accounts.audit import audit_views
from triage.accounts.models import User
from triage.categories.access import known_categories
from triage.categories.models import Answer, Category, Restriction, Verdict
from triage.inbox.models import Assignment, Case
from triage.inbox.ownership import live_claims
from triage.inbox.timeline import timeline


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
    verdicts = {verdict.category_id: verdict for verdict in message.verdicts.all()}
    cases = {case.category_id: case for case in message.cases.all()}
    holds = {hold.category_id: hold for hold in message.restrictions.filter(released=False)}
    if holds:
        audit_views(user, [message.pk])
    claim = live_claims().filter(message=message).first()
    return {
        "categories": [
            Standing(category, verdicts.get(category.pk), cases.get(category.pk), holds.get(category.pk))
            for category in known_categories(user).filter(pk__in=[*verdicts, *holds])
        ],
        "timeline": list(timeline(user, message)),
        "assigned_to": Assignment.objects.filter(message=message).select_related("user", "team").first(),
        "claimed_by": claim.user if claim else None,
    }
