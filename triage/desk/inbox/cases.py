"""Outcomes and due times."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.bulk import insert_rows
from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.matrix.ledger import changing
from triage.categories.models import Answer, Category, Restriction, Verdict
from triage.core.errors import ConflictError
from triage.desk.inbox.models import Assignment, Case, Event, Outcome
from triage.desk.inbox.signals import cases_ending
from triage.desk.inbox.timeline import record


def default_due(category: Category) -> datetime:
    return timezone.now() + timedelta(hours=category.due_hours)


def create_cases(category: Category, message_ids: Iterable[int]) -> None:
    due_at = default_due(category)
    rows = [(pk, category.pk, due_at) for pk in message_ids]
    insert_rows(Case, ["message_id", "category_id", "due_at"], rows, skip_conflicts=True)


@contextmanager
def ending_cases(
    user: User, message_ids: Collection[int], category: Category | None, *, confirmed: bool
) -> Iterator[None]:
    """Wraps a change that ends cases in one category, or in all. What depends on them ends too.

    If that calls for a warning which the user has not confirmed, nothing changes. A conflict inside
    is told together with the warning, since one confirmation answers both.
    """
    with changing():
        answers = cases_ending.send(Case, user=user, message_ids=message_ids, category=category)
        warnings = [] if confirmed else [warning for _receiver, warning in answers if warning]
        try:
            yield
        except ConflictError as conflict:
            raise ConflictError(" ".join([str(conflict), *warnings])) from None
        if warnings:
            raise ConflictError(" ".join(warnings))


def set_outcome(
    user: User, category: Category, message_ids: Collection[int], outcome: str, due_at: datetime | None = None
) -> None:
    with changing():
        accepted = Verdict.objects.filter(category=category, message__in=message_ids, answer=Answer.YES)
        if accepted.count() < len(message_ids):
            raise InputError(_("Only messages accepted into %s can have an outcome there.") % category.name)
        create_cases(category, message_ids)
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


def overdue_holds(categories: Iterable[Category]) -> list[int]:
    """The ids of restricted messages that nobody has read in time. Hiding must not bury a plea for help."""
    restricted, now, is_late = [each for each in categories if each.restricted], timezone.now(), Q()
    if not restricted:
        return []
    for hours in {each.due_hours for each in restricted}:
        alike = [each for each in restricted if each.due_hours == hours]
        is_late |= Q(category__in=alike, at__lt=now - timedelta(hours=hours))
    accepted = Verdict.objects.filter(
        message=OuterRef("message"), category=OuterRef("category"), answer=Answer.YES
    )
    holds = Restriction.objects.filter(is_late, ~Exists(accepted), released=False, closed=False)
    return list(holds.values_list("message_id", flat=True))


def overdue_message_ids(categories: list[Category]) -> list[int]:
    # If the query named the categories, SQLite would go through their resolved cases too.
    late = Case.objects.filter(due_at__lt=timezone.now()).values_list("message_id", "category_id")
    theirs = {category.pk for category in categories}
    return [pk for pk, category_id in late if category_id in theirs] + overdue_holds(categories)
