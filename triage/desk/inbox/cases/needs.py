"""What a case needs in each of its categories, and by when."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.bulk import insert_rows
from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.access.visibility import held_among, known_categories, worked_categories
from triage.categories.matrix.ledger import changing, touch
from triage.categories.models import Answer, Category, Cause, Restriction, Verdict
from triage.desk.inbox.cases.grouping import (
    cases_of,
    live_needs,
    messages_of,
    open_cases,
    tidy,
    whole_cases,
    without_needs,
)
from triage.desk.inbox.cases.owners import owned_by, return_to_queues, take_if_free
from triage.desk.inbox.models import Case, Event, Need, Outcome
from triage.desk.inbox.timeline import record


def default_due(category: Category) -> datetime:
    return timezone.now() + timedelta(hours=category.due_hours)


def create_needs(category: Category, message_ids: Iterable[int]) -> None:
    if category.is_counted:
        return
    due_at = default_due(category)
    rows = [(pk, category.pk, due_at) for pk in message_ids]
    insert_rows(Need, ["message_id", "category_id", "due_at"], rows, skip_conflicts=True)


def workable_categories(user: User, message_ids: Collection[int]) -> list[Category]:
    """Whoever owns a case can finish it, whatever their limits."""
    is_owner = user.is_limited and not set(message_ids) - set(
        messages_of(owned_by(user)).values_list("pk", flat=True)
    )
    return known_categories(user) if is_owner else worked_categories(user)


def needs_in(user: User, category: Category | None, message_ids: Collection[int]) -> QuerySet[Need]:
    """In one category, those of the messages. Without one, all that the user may see of their cases."""
    if category is None:
        return live_needs().filter(message__in=whole_cases(message_ids), category__in=known_categories(user))
    accepted = Verdict.objects.filter(category=category, message__in=message_ids, answer=Answer.YES)
    if accepted.count() < len(message_ids):
        raise InputError(_("Only messages accepted into %s can have an outcome there.") % category.name)
    create_needs(category, message_ids)  # An imported label has none.
    needs = category.needs.filter(message__in=message_ids)
    if category.is_counted and needs.count() < len(message_ids):
        raise InputError(_("%s is only counted, so it has no cases.") % category.name)
    return needs


def set_outcome(
    user: User, category: Category | None, message_ids: Collection[int], outcome: str, note: str = ""
) -> None:
    """Without a category, it is for the whole case, where a resolved need stays so while others are open."""
    with changing():
        needs = needs_in(user, category, message_ids)
        if category is None:
            is_open = Q(message__entry__case__in=cases_of(message_ids).filter(resolved_at=None))
            needs = needs.exclude(is_open & Q(outcome=Outcome.RESOLVED))
            _set_without_needs(user, message_ids, outcome)
        for each, ids in _by_category(needs).items():
            _store_outcome(each, ids, outcome)
            record(user, ids, Event.Kind.OUTCOME, each, outcome)
        tidy(message_ids)
        if note:
            record(user, cases_of(message_ids).values_list("pk", flat=True), Event.Kind.DONE, category, note)
        if outcome == Outcome.RESOLVED:
            # An owner who cannot see what is left must not keep it.
            return_to_queues(cases_of(held_among(message_ids)).filter(resolved_at=None))
            resolved = cases_of(message_ids).exclude(resolved_at=None)
            take_if_free(user, resolved)
            touch(messages_of(resolved).filter(unread=True).values_list("pk", flat=True), unread=False)


def _set_without_needs(user: User, message_ids: Collection[int], outcome: str) -> None:
    open_cases(message_ids)
    if not (ids := list(without_needs(cases_of(message_ids)).values_list("pk", flat=True))):
        return
    if outcome not in (Outcome.OPEN, Outcome.RESOLVED):
        raise InputError(_("Accept the message into a category first."))
    cases = Case.objects.filter(pk__in=ids)
    take_if_free(user, cases)
    cases.update(resolved_at=timezone.now() if outcome == Outcome.RESOLVED else None)
    record(user, ids, Event.Kind.OUTCOME, text=outcome)


def _by_category(needs: QuerySet[Need]) -> dict[Category, list[int]]:
    found: dict[Category, list[int]] = {}
    for need in needs.select_related("category"):
        found.setdefault(need.category, []).append(need.message_id)
    return found


def _store_outcome(category: Category, message_ids: list[int], outcome: str) -> None:
    needs = category.needs.filter(message__in=message_ids)
    needs.filter(due_at=None).update(due_at=default_due(category))
    needs.update(outcome=outcome, chase_at=None, **({"due_at": None} if outcome == Outcome.RESOLVED else {}))


def set_due(user: User, category: Category | None, message_ids: Collection[int], due_at: datetime) -> None:
    """While a partner has the case, this is the date to chase them."""
    with changing():
        unresolved = needs_in(user, category, message_ids).exclude(outcome=Outcome.RESOLVED)
        if not (found := _by_category(unresolved)):
            raise InputError(_("Only a case that is open in a category has a due time."))
        for each, ids in found.items():
            needs = each.needs.filter(message__in=ids)
            needs.exclude(due_at=None).update(due_at=due_at)
            needs.filter(outcome=Outcome.REFERRED).update(chase_at=due_at)
            record(user, ids, Event.Kind.DUE, each, due_at.isoformat())


def reopen(cases: QuerySet[Case]) -> None:
    if chosen := list(cases.values_list("pk", flat=True)):
        for category, ids in _by_category(live_needs().filter(message__entry__case__in=chosen)).items():
            _store_outcome(category, ids, Outcome.OPEN)
        Case.objects.filter(pk__in=chosen).update(resolved_at=None)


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
    is_read = Q(message__entry__case__isnull=False, message__entry__unread=False, cause=Cause.SENDER)
    return list(holds.exclude(is_read).values_list("message_id", flat=True))


def overdue_message_ids(user: User, categories: list[Category], *, with_own: bool) -> list[int]:
    """Those in these categories and, `with_own`, those of the user's own cases in any that they may see."""
    # If the query named the categories, SQLite would go through their resolved needs too.
    now = timezone.now()
    late = Need.objects.filter(Q(due_at__lt=now) | Q(chase_at__lt=now)).values_list("message", "category")
    theirs, known = ({category.pk for category in some} for some in (categories, known_categories(user)))
    is_limited = with_own and theirs != known
    own = (
        set(messages_of(owned_by(user).filter(resolved_at=None)).values_list("pk", flat=True))
        if is_limited
        else ()
    )
    found = [pk for pk, category_id in late if category_id in theirs or (pk in own and category_id in known)]
    return found + overdue_holds(categories)
