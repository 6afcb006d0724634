"""Putting messages into restricted categories, and letting them out."""

from collections.abc import Collection, Sequence
from datetime import datetime

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from ingest.bulk import insert_rows
from ingest.models import Message
from triage.categories.ledger import changing, touch
from triage.categories.matrix import Mask, Matrix
from triage.categories.matrix_cache import current_matrix
from triage.categories.models import Category, Cause, Entry, Restriction, State
from triage.categories.scores import keyword_matches
from triage.categories.signals import messages_restricted
from triage.core.prepared import prepared

STEP = 1000


def open_cases() -> QuerySet[Restriction]:
    """Those that restrict a sender's follow-ups and pause automatic texts to them."""
    causes = [Cause.KEYWORD, Cause.PERSON, Cause.MODEL]
    return Restriction.objects.filter(released=False, closed=False, cause__in=causes)


def has_open_case(sender_id: int) -> bool:
    return bool(_one_case_of(sender_id))


@prepared
def _one_case_of(sender_id: int) -> QuerySet[Restriction, int]:
    return open_cases().filter(message__sender=sender_id).values_list("pk", flat=True)[:1]


def restrict(category: Category, message_ids: Collection[int], cause: Cause, *, closed: bool = False) -> int:
    """Hold these messages and their senders' later ones. Only a person holds again what was released."""
    if not message_ids:
        return 0
    with changing():
        existing = Restriction.objects.filter(category=category, message__in=list(message_ids))
        new = sorted(set(message_ids) - set(existing.values_list("message_id", flat=True)))
        if cause == Cause.PERSON:
            existing.update(cause=cause, released=False, closed=closed)
        now = timezone.now()
        columns = ["message_id", "category_id", "cause", "at", "released", "closed"]
        insert_rows(Restriction, columns, [(pk, category.pk, cause.value, now, False, closed) for pk in new])
        changed = list(message_ids) if cause == Cause.PERSON else new
        touch(changed)
        # What was set aside before it was known to be sensitive is owed a reading by cleared staff.
        set_aside = Entry.objects.filter(
            pk__in=new, state__in=[State.DISMISSED, State.SPAM, State.NOT_REVIEWED]
        )
        set_aside.update(state=State.OPEN)
        if cause != Cause.SENDER:
            cases = open_cases().filter(category=category, message__in=changed)
            restrict(category, _follow_ups(cases, Message.objects.all()), Cause.SENDER)
        messages_restricted.send(Category, category=category, message_ids=changed)
    return len(new)


def _case_starts(cases: QuerySet[Restriction]) -> dict[int, tuple[datetime, int]]:
    """Each sender's first message in a case: its time and, since a batch shares one time, its id."""
    latest_first = cases.filter(message__sender__isnull=False).order_by("-message__received_at", "-message")
    rows = latest_first.values_list("message__sender", "message__received_at", "message")
    return {sender_id: (received_at, pk) for sender_id, received_at, pk in rows}


def _follow_ups(cases: QuerySet[Restriction], among: QuerySet[Message]) -> list[int]:
    starts = _case_starts(cases)
    messages = among.filter(sender__in=list(starts)).values_list("pk", "sender_id", "received_at")
    return [pk for pk, sender_id, received_at in messages if (received_at, pk) > starts[sender_id]]


def restrict_follow_ups(messages: Sequence[Message]) -> None:
    """Hold new messages whose senders had an open case when they wrote."""
    senders = list({message.sender_id or 0 for message in messages})
    for category in _with_cases_of(senders):
        cases = open_cases().filter(category=category, message__sender__in=senders)
        new = Message.objects.filter(pk__in=[message.pk for message in messages])
        restrict(category, _follow_ups(cases, new), Cause.SENDER)


@prepared
def _with_cases_of(sender_ids: list[int]) -> QuerySet[Category]:
    return Category.objects.filter(
        pk__in=open_cases().filter(message__sender__in=sender_ids).values("category")
    )


def restrict_rows(category: Category, matrix: Matrix, mask: Mask, cause: Cause) -> int:
    """In short transactions, since there may be many."""
    message_ids = matrix.message_id[np.flatnonzero(mask & ((matrix.held & category.bit) == 0))].tolist()
    return sum(
        restrict(category, message_ids[at : at + STEP], cause) for at in range(0, len(message_ids), STEP)
    )


def restrict_keyword_matches(category: Category) -> int:
    matrix = current_matrix()
    matches = keyword_matches(matrix, category.patterns())
    return restrict_rows(category, matrix, matches & ((matrix.rejected & category.bit) == 0), Cause.KEYWORD)


def release(category: Category, message_ids: Collection[int]) -> None:
    """Callers check the clearance. Follow-ups go too, once their sender has no other case here."""
    with changing():
        holds = Restriction.objects.filter(category=category, released=False)
        holds.filter(message__in=list(message_ids)).update(released=True)
        senders = Message.objects.filter(pk__in=list(message_ids), sender__isnull=False).values("sender")
        theirs = holds.filter(message__sender__in=senders)
        still_held = theirs.exclude(cause=Cause.SENDER).values("message__sender")
        follow_ups = list(theirs.exclude(message__sender__in=still_held).values_list("message_id", flat=True))
        # Deleted, not marked: no person has judged them, so a keyword may yet hold them.
        holds.filter(message__in=follow_ups).delete()
        touch([*message_ids, *follow_ups])
