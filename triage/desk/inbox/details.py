"""All that one user may know about one message."""

from dataclasses import dataclass
from typing import Any

from ingest.models import Message
from triage.accounts.audit import audit_views
from triage.accounts.models import User
from triage.categories.access.visibility import known_categories
from triage.categories.models import Answer, Category, Restriction, Verdict
from triage.desk.inbox.models import Case
from triage.desk.inbox.ownership import assignments_of, live_claims
from triage.desk.inbox.timeline import timeline


@dataclass(frozen=True)
class CategoryStatus:
    """A message's verdict, case and hold in one category."""

    category: Category
    verdict: Verdict | None
    case: Case | None
    hold: Restriction | None

    @property
    def is_accepted(self) -> bool:
        return self.verdict is not None and self.verdict.answer == Answer.YES


def message_details(user: User, message: Message) -> dict[str, Any]:
    verdicts = {verdict.category_id: verdict for verdict in message.verdicts.all()}
    cases = {case.category_id: case for case in message.cases.all()} if verdicts else {}
    holds = {hold.category_id: hold for hold in message.restrictions.filter(released=False)}
    if holds:
        audit_views(user, [message.pk])
    return {
        "categories": [
            CategoryStatus(
                category, verdicts.get(category.pk), cases.get(category.pk), holds.get(category.pk)
            )
            for category in known_categories(user)
            if category.pk in verdicts or category.pk in holds
        ],
        "timeline": list(timeline(user, message)),
        "assigned_to": next(iter(assignments_of([message.pk])), None),
        "claimed_by": next((claim.user for claim in live_claims([message.pk])), None),
    }
