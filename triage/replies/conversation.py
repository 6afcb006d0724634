"""What a sender wrote and what we answered, as far as one user may see it."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from ingest.models import Message, Outgoing
from triage.accounts.audit import audit_views
from triage.accounts.models import User
from triage.categories.access import visible_messages
from triage.categories.models import Restriction

LATEST = 20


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
    theirs = list(visible_messages(user).filter(sender=message.sender_id).order_by("-pk")[:LATEST])
    held = Restriction.objects.filter(message__in=theirs, released=False)
    audit_views(user, set(held.values_list("message_id", flat=True)))
    ours = Outgoing.objects.filter(
        Q(in_reply_to__in=[message, *theirs]) | Q(in_reply_to=None), sender=message.sender_id
    )
    turns = [Turn(item.received_at, item.text, message=item) for item in theirs]
    for item in ours.exclude(purpose=Outgoing.Purpose.ALERT).order_by("-pk")[:LATEST]:
        turns.append(Turn(item.created_at, item.text, outgoing=item))
    return sorted(turns, key=lambda turn: turn.at)
