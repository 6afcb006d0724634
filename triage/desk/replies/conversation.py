"""What a sender wrote and what we answered, as far as one user may see it."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from ingest.models import Message, Outgoing
from triage.accounts.models import User
from triage.categories.access.texts import PAUSED_PURPOSES, sees_bulk_texts
from triage.categories.access.visibility import audit_held, visible_messages

MOST_TURNS = 20  # in each direction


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
    theirs = list(visible_messages(user).filter(sender=message.sender_id).order_by("-pk")[:MOST_TURNS])
    audit_held(user, [item.pk for item in theirs])
    turns = [Turn(item.received_at, item.text, message=item) for item in theirs]
    sent = Outgoing.objects.filter(
        Q(in_reply_to__in=[message, *theirs]) | Q(in_reply_to=None), sender=message.sender_id
    )
    ours = list(sent.exclude(purpose=Outgoing.Purpose.ALERT).order_by("-pk")[:MOST_TURNS])
    if not sees_bulk_texts(user):
        ours = [item for item in ours if item.purpose not in PAUSED_PURPOSES]
    turns += [Turn(item.created_at, item.text, outgoing=item) for item in ours]
    return sorted(turns, key=lambda turn: turn.at)
