"""Staff split a case that is about two matters, and merge two that are about one."""

from collections.abc import Collection

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ingest.models import Message
from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.access.visibility import holders_of, is_visible_to
from triage.categories.matrix.ledger import changing
from triage.categories.models import Bar
from triage.desk.inbox.cases.grouping import (
    cases_of,
    start_case,
    tidy,
    whole_cases,
    without_needs,
)
from triage.desk.inbox.cases.owners import take_if_free
from triage.desk.inbox.models import Case, Event, Need
from triage.desk.inbox.signals import needs_changed
from triage.desk.inbox.timeline import record


def split(user: User, message_ids: Collection[int]) -> None:
    """The messages become a case of their own, with the same owner."""
    with changing():
        cases, rest = list(cases_of(message_ids)), set(whole_cases(message_ids)) - set(message_ids)
        if len(cases) != 1 or not rest or set(message_ids) - set(whole_cases(rest)):
            raise InputError(_("Choose some of one case's messages, and leave at least one."))
        parts = [start_case(rest, cases[0]).pk, start_case(message_ids, cases[0]).pk]
        # A part without a category would otherwise be on nobody's list.
        bare = without_needs(Case.objects.filter(pk__in=parts))
        take_if_free(user, bare)
        for pk, other in (parts, reversed(parts)):
            record(user, [pk], Event.Kind.SPLIT, text=f"#{other}")
        tidy(parts)
        needs_changed.send(Need, message_ids=[*rest, *message_ids])


def other_cases(user: User, message: Message) -> QuerySet[Case]:
    """The same person's, newest first."""
    theirs = Case.objects.filter(is_visible_to(user, "pk"), sender=message.sender_id or 0)
    return theirs.exclude(pk=message.entry.case or 0).order_by("-pk")


def merge(user: User, message_ids: Collection[int]) -> None:
    """The oldest case takes in the others. It keeps its owner, unless only another one is open or has one."""
    with changing():
        ids = whole_cases(message_ids)
        _require_alike(ids)
        if ids == whole_cases(ids[:1]):
            raise InputError(_("These messages are in one case already."))
        cases = list(cases_of(ids).order_by("pk")) or [
            Case(pk=ids[0], sender=Message.objects.get(pk=ids[0]).sender)
        ]
        chosen = max(cases, key=lambda case: (bool(case.owner), not case.resolved_at))
        if not all(case.resolved_at for case in cases):
            chosen.resolved_at = None
        merged = start_case(ids, chosen)
        take_if_free(user, without_needs(Case.objects.filter(pk=merged.pk)))
        record(user, [merged.pk], Event.Kind.MERGE, text=" ".join(f"#{case.pk}" for case in cases))
        tidy(ids, [case.pk for case in cases])


def _require_alike(message_ids: list[int]) -> None:
    senders = set(Message.objects.filter(pk__in=message_ids).values_list("sender", flat=True))
    if len(senders) > 1 or None in senders:
        raise InputError(_("Only one person's cases can be merged."))
    holders = holders_of(message_ids)
    # A bar that names the sender covers all these messages. Any other covers only its own.
    has_own_bar = Bar.objects.filter(~Q(sender__in=senders), message__in=message_ids).exists()
    if len({holders.get(pk) for pk in message_ids}) > 1 or has_own_bar:
        raise InputError(_("These cases are open to different staff, so they stay apart."))
