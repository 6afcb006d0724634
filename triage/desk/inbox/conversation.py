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
SHOWN = ("text", "received_at", "attached", "entry__case", "entry__translation", "entry__unread")


@dataclass(frozen=True)
class Turn:
    at: datetime
    text: str
    message: Message | None = None
    outgoing: Outgoing | None = None
    event: Event | None = None


def conversation(user: User, message_id: int, sender_id: int | None, case_id: int | None) -> list[Turn]:
    """Oldest first. It has the message's case, and the latest of whatever else its sender wrote."""
    if not sender_id:
        return []
    written = visible_messages(user).filter(sender=sender_id).select_related("entry").only(*SHOWN)
    theirs = set(written.order_by("-pk")[:MOST_TURNS])
    if len(theirs) == MOST_TURNS:
        theirs.update(written.filter(pk=message_id))
        theirs.update(written.filter(entry__case=case_id).order_by("-pk")[:MOST_IN_CASE] if case_id else ())
    turns = [
        Turn(item.received_at, item.text, message=item) for item in sorted(theirs, key=lambda item: item.pk)
    ]
    sent = Outgoing.objects.filter(Q(in_reply_to__in=theirs) | Q(in_reply_to=None), sender=sender_id)
    hidden = [Outgoing.Purpose.ALERT, *(() if sees_bulk_texts(user) else PAUSED_PURPOSES)]
    ours = sent.exclude(purpose__in=hidden).order_by("-pk")[: max(MOST_TURNS, len(theirs))]
    turns += [Turn(item.created_at, item.text, outgoing=item) for item in reversed(ours)]
    return sorted(turns, key=lambda turn: turn.at)
