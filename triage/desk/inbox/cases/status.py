"""A case as one user sees it. Its status and due time follow from the needs that they may see."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone

from triage.accounts.models import User
from triage.categories.access.visibility import known_categories
from triage.categories.models import Category, Entry
from triage.desk.inbox.cases.grouping import live_needs
from triage.desk.inbox.models import Case, Need, Outcome

MOST_PRESSING_FIRST = [
    Outcome.NEEDS_ACTION,
    Outcome.NEEDS_REPLY,
    Outcome.OPEN,
    Outcome.REFERRED,
    Outcome.RESOLVED,
]


@dataclass
class CaseStatus:
    case: Case
    message_ids: list[int] = field(default_factory=list)
    needs: list[Need] = field(default_factory=list)
    unread: bool = False

    @property
    def reference(self) -> str:
        return f"#{self.case.pk}"

    @property
    def status(self) -> Outcome:
        return _most_pressing(self.needs) or (Outcome.RESOLVED if self.case.resolved_at else Outcome.OPEN)

    @property
    def due_at(self) -> datetime | None:
        return min(
            (time for need in self.needs for time in (need.due_at, need.chase_at) if time), default=None
        )

    @property
    def is_chased(self) -> bool:
        """The time is the one to chase a partner. Until they accept, the case may be due before that."""
        return any(need.chase_at == self.due_at for need in self.needs if need.chase_at)

    @property
    def is_overdue(self) -> bool:
        return bool(self.due_at and self.due_at < timezone.now())

    @property
    def categories(self) -> list[tuple[Category, Outcome | None, list[int]]]:
        """Each with its outcome, and the messages that were accepted into it."""
        found: dict[Category, list[Need]] = {}
        for need in self.needs:
            found.setdefault(need.category, []).append(need)
        return [
            (each, _most_pressing(some), [need.message_id for need in some]) for each, some in found.items()
        ]


def _most_pressing(needs: list[Need]) -> Outcome | None:
    outcomes = {need.outcome for need in needs}
    return next((outcome for outcome in MOST_PRESSING_FIRST if outcome in outcomes), None)


def statuses(user: User, case_ids: Iterable[int | None]) -> dict[int, CaseStatus]:
    """The user must be able to see these cases."""
    if not (ids := set(filter(None, case_ids))):
        return {}
    found = {
        case.pk: CaseStatus(case) for case in Case.objects.filter(pk__in=ids).select_related("user", "team")
    }
    of_message = {}
    members = Entry.objects.filter(case__in=list(found)).order_by("pk")
    for pk, case_id, unread in members.values_list("pk", "case", "unread"):
        of_message[pk] = status = found[case_id or 0]
        status.message_ids.append(pk)
        status.unread |= unread
    known = {category.pk: category for category in known_categories(user)}
    for need in live_needs().filter(message__in=list(of_message)).order_by("pk"):
        if need.category_id in known:
            need.category = known[need.category_id]
            of_message[need.message_id].needs.append(need)
    return found
