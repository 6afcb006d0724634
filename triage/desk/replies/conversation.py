"""What a sender wrote and what we answered, as far as one user may see it."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from ingest.models import Message, Outgoing
from triage.accounts.audit import audit_views
from triage.accounts.models import User
from triage.categories.access.texts import TELLING_PURPOSES, sees_bulk_texts
from triage.categories.access.visibility import LATEST_FROM_A_SENDER, visible_from
from triage.categories.models import Restriction
from triage.core.prepared import prepared


@dataclass(frozen=True)
class Turn:
    at: datetime
    text: str
    message: Message | None = None
    outgoing: Outgoing | None = None


def conversation(user: User, message: Message) -> list[Turn]:
    """Oldest first."""
    if message.sender_id is None:
        return []
    theirs = visible_from(user, message.sender_id)
    audit_views(user, set(_held_among(theirs)))
    turns = [Turn(item.received_at, item.text, message=item) for item in theirs]
    ours = list(_texts_to(message.sender_id, [message, *theirs]))
    if any(item.purpose in TELLING_PURPOSES for item in ours) and not sees_bulk_texts(user):
        ours = [item for item in ours if item.purpose not in TELLING_PURPOSES]
    turns += [Turn(item.created_at, item.text, outgoing=item) for item in ours]
    return sorted(turns, key=lambda turn: turn.at)


@prepared
def _held_among(messages: list[Message]) -> QuerySet[Restriction, int]:
    holds = Restriction.objects.filter(message__in=messages, released=False)
    return holds.values_list("message_id", flat=True)


@prepared
def _texts_to(sender_id: int, answered: list[Message]) -> QuerySet[Outgoing]:
    ours = Outgoing.objects.filter(Q(in_reply_to__in=answered) | Q(in_reply_to=None), sender=sender_id)
    return ours.exclude(purpose=Outgoing.Purpose.ALERT).order_by("-pk")[:LATEST_FROM_A_SENDER]
