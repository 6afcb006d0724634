"""A case has one owner: a person or a department."""

from collections import Counter
from collections.abc import Collection

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.models import Team, User, staff_who
from triage.categories.access.visibility import (
    held_among,
    is_visible_to,
    known_categories,
    visible_ids,
)
from triage.categories.matrix.ledger import changing, touch
from triage.core.abilities import Can
from triage.desk.inbox.cases.grouping import (
    WEEK,
    cases_of,
    live_needs,
    messages_of,
    open_cases,
    tidy,
    without_needs,
)
from triage.desk.inbox.models import NOBODY, Case, Event, Outcome
from triage.desk.inbox.timeline import record


def assignees() -> tuple[tuple[str, str], ...]:
    """Each person's and department's key, as filters and assignments take it, and name."""
    staff = list(staff_who(Can.DECIDE).only("username", "full_name"))
    names = Counter(user.name for user in staff)
    people = [(f"user-{user.pk}", user.name if names[user.name] == 1 else user.unique_name) for user in staff]
    return (*people, *((f"team-{team.pk}", team.name) for team in Team.objects.filter(is_partner=False)))


def owner_fields(key: str) -> dict[str, int | None]:
    kind, _dash, pk = key.partition("-")
    return {"user_id": int(pk) if kind == "user" else None, "team_id": int(pk) if kind == "team" else None}


def people_of(key: str) -> QuerySet[User]:
    owner = owner_fields(key)
    return staff_who(Can.DECIDE).filter(Q(pk=owner["user_id"] or 0) | Q(team=owner["team_id"] or 0))


def name_of(key: str) -> str:
    return dict(assignees()).get(key, "—")


def owned_by(user: User) -> QuerySet[Case]:
    return Case.objects.filter(Q(user=user) | Q(team=user.team_id or 0))


def workable_by(person: User, case_ids: Collection[int]) -> set[int]:
    """The cases that they see, unless all that is left to do there is hidden from them."""
    left = live_needs().filter(message__entry__case__in=list(case_ids)).exclude(outcome=Outcome.RESOLVED)
    pairs = list(left.values_list("message__entry__case", "category"))
    known = {category.pk for category in known_categories(person)}
    stuck = {pk for pk, _category in pairs} - {pk for pk, category_id in pairs if category_id in known}
    return visible_ids(person, list(case_ids)) - stuck if person.can(Can.DECIDE) else set()


def assign(user: User, message_ids: Collection[int], assignee: str) -> None:
    """To a person, a department or `nobody`. Someone there must be able to finish the cases."""
    with changing():
        if assignee != NOBODY:
            open_cases(message_ids)
        ids = list(cases_of(message_ids).values_list("pk", flat=True))
        # Only restricted cases are checked. A refusal for an open one would reveal who is barred.
        held = held_among(ids)
        if assignee != NOBODY and not any(workable_by(each, held) == held for each in people_of(assignee)):
            raise InputError(_("They cannot work on this message. Choose someone else."))
        cases = Case.objects.filter(pk__in=ids)
        cases.update(**owner_fields(assignee))
        without_needs(cases).update(resolved_at=None)
        record(user, message_ids, Event.Kind.ASSIGN, text=name_of(assignee))
        tidy(message_ids)


def take_if_free(user: User, cases: QuerySet[Case]) -> None:
    """Whoever answers, refers or resolves a case that has no owner will hear what comes of it."""
    if user.can(Can.DECIDE):
        cases.filter(user=None, team=None).update(user=user)


def mark_read(user: User, case: Case, last_id: int) -> None:
    """Up to the last message that the page showed. A colleague's look leaves it unread for the owner."""
    unread = messages_of(Case.objects.filter(pk=case.pk)).filter(unread=True, pk__lte=last_id)
    if (case.owner_key == NOBODY or case.belongs_to(user)) and unread.exists():
        touch(unread.values_list("pk", flat=True), unread=False)


def return_to_queues(cases: QuerySet[Case]) -> None:
    """Takes these cases from owners who can no longer work on them."""
    by_owner: dict[str, set[int]] = {}
    for case in cases.exclude(user=None, team=None):
        by_owner.setdefault(case.owner_key, set()).add(case.pk)
    for key, ids in by_owner.items():
        if lost := ids.difference(*(workable_by(person, ids) for person in people_of(key))):
            Case.objects.filter(pk__in=lost).update(user=None, team=None)
            tidy(lost)


def follow_access(user: User) -> None:
    """Resolved cases count too while a follow-up could reopen them. Older ones keep their owner's name."""
    is_recent = Q(resolved_at=None) | Q(resolved_at__gt=timezone.now() - WEEK)
    return_to_queues(Case.objects.filter(is_recent, Q(user=user) | Q(team__isnull=False)))
    user.claims.filter(~is_visible_to(user, "message") if user.can(Can.DECIDE) else Q()).delete()
