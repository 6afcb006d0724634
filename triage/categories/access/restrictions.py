"""Putting messages into restricted categories, and letting them out. A hold is a `Restriction`."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from ingest.bulk import insert_rows
from ingest.id_lists import id_list
from ingest.models import Message
from triage.categories.matrix.arrays import Mask, Matrix
from triage.categories.matrix.ledger import changing, touch
from triage.categories.models import (
    Answer,
    Category,
    Cause,
    Entry,
    Restriction,
    State,
    Verdict,
    deciding_holds,
)
from triage.categories.signals import messages_released, messages_restricted

STEP = 1000

# A machine's guesses, which nobody has yet confirmed. Keeping a message makes a person its cause.
SUSPICIONS = (Cause.SCREEN, Cause.SPELLING)


def confirmed_holds() -> QuerySet[Restriction]:
    """These also hold the sender's later messages, and pause bulk and automatic texts to the sender."""
    causes = [Cause.KEYWORD, Cause.PERSON, Cause.MODEL]
    return Restriction.objects.filter(released=False, closed=False, cause__in=causes)


def active_holds() -> QuerySet[Restriction]:
    """Confirmed holds and suspicions. A suspicion holds later messages too, but pauses no texts."""
    return confirmed_holds() | Restriction.objects.filter(released=False, closed=False, cause__in=SUSPICIONS)


def unreviewed_holds() -> QuerySet[Restriction]:
    """Those that wait to be kept or released. A follow-up is decided with the message that it follows."""
    holds = Restriction.objects.filter(released=False, closed=False, message__entry__state=State.OPEN)
    # One that staff turned down before it was held is not in the category's queue, so it must wait here.
    turned_down = Verdict.objects.filter(
        message=OuterRef("message"), category=OuterRef("category"), answer=Answer.NO, user__isnull=False
    )
    return holds.filter(~Q(cause=Cause.SENDER) | Exists(turned_down)).exclude(cause=Cause.PERSON)


def has_confirmed_hold(sender_id: int) -> bool:
    return confirmed_holds().filter(message__sender=sender_id).exists()


def restrict(
    category: Category,
    message_ids: Collection[int],
    cause: Cause,
    *,
    closed: bool = False,
    scores: Mapping[int, float] = {},
    apart_from: Collection[Category] = (),
) -> int:
    """Hold these messages and their senders' later ones. Only a person can hold a released message again.

    A follow-up is left alone if one of `apart_from` holds it as a follow-up, since both holds would count.
    """
    if apart_from and cause == Cause.SENDER:
        theirs = deciding_holds().filter(cause=cause, category__in=apart_from, message__in=list(message_ids))
        message_ids = set(message_ids) - set(theirs.values_list("message", flat=True))
    if not message_ids:
        return 0
    with changing():
        existing = Restriction.objects.filter(category=category, message__in=list(message_ids))
        new = sorted(set(message_ids) - set(existing.values_list("message_id", flat=True)))
        held_again, strengthened = [], []
        if cause == Cause.PERSON:
            held_again = list(existing.filter(released=True).values_list("message_id", flat=True))
            existing.update(cause=cause, released=False, closed=closed)
        elif cause != Cause.SENDER:
            # Otherwise the message would be released when the weaker cause ends.
            weaker = [Cause.SENDER, *(SUSPICIONS if cause == Cause.KEYWORD else ())]
            weak = existing.filter(cause__in=weaker, released=False)
            strengthened = list(weak.filter(cause=Cause.SENDER).values_list("message_id", flat=True))
            weak.update(cause=cause)
        now = timezone.now()
        columns = ["message_id", "category_id", "cause", "at", "released", "closed", "score"]
        rows = [(pk, category.pk, cause.value, now, False, closed, scores.get(pk)) for pk in new]
        insert_rows(Restriction, columns, rows)
        changed = list(message_ids) if cause == Cause.PERSON else new + strengthened
        touch(changed)
        # Cleared staff must read a message that was set aside before it was known to be sensitive.
        set_aside = Entry.objects.filter(
            pk__in=new + held_again, state__in=[State.DISMISSED, State.SPAM, State.NOT_REVIEWED]
        )
        set_aside.update(state=State.OPEN)
        if cause != Cause.SENDER:
            holds = active_holds().filter(category=category, message__in=changed)
            restrict(category, _follow_ups(holds, Message.objects.all()), Cause.SENDER, apart_from=apart_from)
        messages_restricted.send(Category, category=category, message_ids=changed)
    return len(new)


def restrict_without_sharing(category: Category, message_ids: Collection[int], cause: Cause) -> int:
    """Like `restrict`, but gives the category's staff no message that another category hides from them.

    Such a message gets a follow-up's hold, which counts only once its other holds have ended.
    """
    with changing():
        staff = set(category.members.all())
        restricted = Category.objects.filter(restricted=True).prefetch_related("members")
        closed_to_some = [other for other in restricted if not staff <= set(other.members.all())]
        theirs = deciding_holds().filter(message__in=list(message_ids), category__in=closed_to_some)
        spared = set(theirs.values_list("message", flat=True))
        count = restrict(category, set(message_ids) - spared, cause, apart_from=closed_to_some)
        return count + restrict(category, spared, Cause.SENDER, apart_from=closed_to_some)


def restrict_by_rule(category: Category, message_ids: Collection[int], cause: Cause) -> int:
    """Keywords and models that came by a move or a merge open no older message to the category's staff."""
    with changing():
        marks = Category.objects.filter(pk=category.pk).values_list("spares_through", flat=True)
        last_spared = marks.first() or 0
        older = {pk for pk in message_ids if pk <= last_spared}
        count = restrict_without_sharing(category, older, cause) if older else 0
        return count + restrict(category, set(message_ids) - older, cause)


def spare_stored_messages(category: Category) -> None:
    category.spares_through = Message.objects.aggregate(last=Max("pk", default=0))["last"]
    category.save(update_fields=["spares_through"])


class _Arrival(NamedTuple):
    id: int
    received_at: datetime
    source: str
    sent_at: datetime | None

    def is_after(self, other: "_Arrival") -> bool:
        """Ids order live messages, since a clock can be wrong. An imported one has only its date."""
        is_live, follows_live = (each.source != Message.Source.IMPORT for each in (self, other))
        if is_live and (follows_live or self.id > other.id):
            # A message that was fetched after an outage can be older than some that came before it.
            was_sent_later = other.sent_at is not None and (self.sent_at or self.received_at) > other.sent_at
            return self.id > other.id or was_sent_later
        return (self.received_at, self.id) > (other.received_at, other.id)


def _follow_ups(holds: QuerySet[Restriction], among: QuerySet[Message]) -> list[int]:
    starts = defaultdict(list)
    held = Message.objects.filter(pk__in=list(holds.values_list("message", flat=True)), sender__isnull=False)
    for sender_id, *arrival in held.order_by("pk").values_list("sender", *_Arrival._fields):
        starts[sender_id].append(_Arrival(*arrival))
    messages = among.filter(sender__in=list(starts)).values_list("sender", *_Arrival._fields)
    return [
        arrival[0]
        for sender_id, *arrival in messages
        if any(map(_Arrival(*arrival).is_after, starts[sender_id]))
    ]


def restrict_follow_ups(messages: Sequence[Message]) -> None:
    """Hold new messages whose senders had an active hold when they wrote."""
    theirs = active_holds().filter(message__sender__in=id_list(message.sender_id for message in messages))
    senders = defaultdict(set)
    for category_id, sender_id in theirs.values_list("category", "message__sender"):
        senders[category_id].add(sender_id)
    for category in Category.objects.filter(pk__in=list(senders)):
        holds = active_holds().filter(category=category, message__sender__in=id_list(senders[category.pk]))
        new = id_list(message.pk for message in messages if message.sender_id in senders[category.pk])
        restrict(category, _follow_ups(holds, Message.objects.filter(pk__in=new)), Cause.SENDER)


def restrict_rows(category: Category, matrix: Matrix, mask: Mask, cause: Cause) -> int:
    """Holds the mask's rows. There may be many, so it uses several short transactions."""
    message_ids = matrix.message_id[np.flatnonzero(mask & ~matrix.held.has(category.pk))].tolist()
    return sum(restrict_by_rule(category, some, cause) for some in in_steps(message_ids))


def in_steps(message_ids: list[int]) -> list[list[int]]:
    return [message_ids[at : at + STEP] for at in range(0, len(message_ids), STEP)]


def release(category: Category, message_ids: Collection[int]) -> None:
    """Callers check the clearance. Follow-ups go too, once their sender has no other hold here."""
    with changing():
        holds = category.restrictions.filter(message__in=list(message_ids), released=False)
        freed = list(holds.values_list("message", flat=True))
        holds.update(released=True)
        _free_follow_ups(category, message_ids, freed)


def lift(category: Category, message_ids: Collection[int]) -> None:
    """Ends holds whose cause has gone. No person has judged the messages, so a rule may hold them again."""
    with changing():
        # Each becomes a follow-up, and stays held as one if its sender has another hold here.
        holds = category.restrictions.filter(message__in=list(message_ids), released=False)
        holds.update(cause=Cause.SENDER)
        holds.filter(message__sender=None).delete()
        _free_follow_ups(category, message_ids, [])


def _free_follow_ups(category: Category, message_ids: Collection[int], freed: list[int]) -> None:
    holds = Restriction.objects.filter(category=category, released=False)
    senders = Message.objects.filter(pk__in=list(message_ids), sender__isnull=False).values("sender")
    theirs = holds.filter(message__sender__in=senders)
    still_held = theirs.exclude(cause=Cause.SENDER).values("message__sender")
    follow_ups = list(theirs.exclude(message__sender__in=still_held).values_list("message_id", flat=True))
    # No person has judged these, so their holds are deleted, and a keyword can still hold them later.
    holds.filter(message__in=follow_ups).delete()
    touch([*message_ids, *follow_ups])
    everything = sorted({*message_ids, *follow_ups})
    messages_released.send(Category, category=category, message_ids=everything, freed=freed + follow_ups)
