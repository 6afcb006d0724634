"""Outcomes and due times."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.ledger import changing
from triage.categories.models import Answer, Category, Restriction, Verdict
from triage.inbox.models import Assignment, Case, Event, Outcome
from triage.inbox.timeline import record


def default_due(category: Category) -> datetime:
    return timezone.now() + timedelta(hours=category.due_hours)


def open_cases(category: Category, message_ids: Iterable[int]) -> None:
    cases = [Case(message_id=pk, category=category, due_at=default_due(category)) for pk in message_ids]
    Case.objects.bulk_create(cases, ignore_conflicts=True)


def set_outcome(
    user: User, category: Category, message_ids: Collection[int], outcome: str, due_at: datetime | None = None
) -> None:
    with changing():
        accepted = Verdict.objects.filter(category=category, message__in=message_ids, answer=Answer.YES)
        if accepted.count() < len(message_ids):
            raise InputError(_("Only messages accepted into %s can have an outcome there.") % category.name)
        open_cases(category, message_ids)
        cases = category.cases.filter(message__in=message_ids)
        is_resolved = outcome == Outcome.RESOLVED
        cases.filter(due_at=None).update(due_at=default_due(category))
        cases.update(
            outcome=outcome, **({"due_at": None} if is_resolved else {"due_at": due_at} if due_at else {})
        )
        category.restrictions.filter(message__in=message_ids).update(closed=is_resolved)
        if is_resolved:
            still_due = Case.objects.filter(message__in=message_ids, due_at__isnull=False).values("message")
            Assignment.objects.filter(message__in=message_ids).exclude(message__in=still_due).delete()
        record(user, message_ids, Event.Kind.OUTCOME, category, outcome)


def overdue_holds(categories: Iterable[Category]) -> QuerySet[Restriction]:
    """Restricted messages that nobody has read in time. Hiding must not bury a plea for help."""
    late = Q(pk__in=[])
    for category in categories:
        if category.restricted:
            late |= Q(category=category, at__lt=timezone.now() - timedelta(hours=category.due_hours))
    decided = Verdict.objects.filter(
        message=OuterRef("message"), category=OuterRef("category"), answer=Answer.YES
    )
    return Restriction.objects.filter(late, ~Exists(decided), released=False, closed=False)


def overdue_message_ids(categories: Collection[Category]) -> list[int]:
    late_cases = Case.objects.filter(category__in=categories, due_at__lt=timezone.now())
    return [
        *late_cases.values_list("message_id", flat=True),
        *overdue_holds(categories).values_list("message_id", flat=True),
    ]
