from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from ingest.models import Sender
from triage.accounts.models import User
from triage.categories.models import Entry, State
from triage.categories.signals import access_changed, entries_drafted, messages_restricted
from triage.inbox.ownership import return_to_queues


@receiver(entries_drafted)
def set_blocked_senders_aside(entries: Sequence[Entry], **_: Any) -> None:
    senders = Sender.objects.filter(pk__in={entry.message.sender_id or 0 for entry in entries})
    blocked = set(senders.filter(blocked=True).values_list("pk", flat=True))
    for entry in entries:
        if entry.message.sender_id in blocked:
            entry.state = State.SPAM


@receiver(access_changed)
def take_back_work(user: User, **_: Any) -> None:
    return_to_queues(user)


@receiver(messages_restricted)
def take_back_hidden_work(message_ids: Sequence[int], **_: Any) -> None:
    for user in User.objects.filter(assignments__message__in=message_ids).distinct():
        return_to_queues(user)
