"""What a sender wrote and what we answered, as far as one user may see it."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from ingest.models import Message, Outgoing
from triage.accounts.models import User
from triage.categories.access.texts import PAUSED_PURPOSES, sees_bulk_texts
from triage.categories.access.visibility import visible_messages
from triage.desk.inbox.models import Event

MOST_TURNS = 20  # in each direction
MOST_IN_CASE = 200


@dataclass(frozen=True)
class Turn:
    at: datetime
    text: str
    message: Message | None = None
    outgoing: Outgoing | None = None
    event: Event | None = None


def conversation(user: User, message: Message) -> list[Turn]:
    """Oldest first. It has the message's case, and the latest of whatever else its sender wrote."""
    if message.sender_id is None:
        return []
    written = (
        visible_messages(user).filter(sender=message.sender_id).select_related("entry").defer("entry__words")
    )
    in_case = written.filter(Q(entry__case=message.entry.case or 0)).order_by("-pk")[:MOST_IN_CASE]
    theirs = {message, *written.order_by("-pk")[:MOST_TURNS], *(in_case if message.entry.case else ())}
    turns = [
        Turn(item.received_at, item.text, message=item) for item in sorted(theirs, key=lambda item: item.pk)
    ]
    sent = Outgoing.objects.filter(Q(in_reply_to__in=theirs) | Q(in_reply_to=None), sender=message.sender_id)
    hidden = [Outgoing.Purpose.ALERT, *(() if sees_bulk_texts(user) else PAUSED_PURPOSES)]
    ours = sent.exclude(purpose__in=hidden).order_by("-pk")[: max(MOST_TURNS, len(theirs))]
    turns += [Turn(item.created_at, item.text, outgoing=item) for item in reversed(ours)]
    return sorted(turns, key=lambda turn: turn.at)
