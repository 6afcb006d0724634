from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from triage.accounts.models import User
from triage.categories.signals import access_changed, messages_restricted
from triage.desk.inbox.ownership import return_to_queues


@receiver(access_changed)
def take_back_work(user: User, **_: Any) -> None:
    return_to_queues(user)


@receiver(messages_restricted)
def take_back_hidden_work(message_ids: Sequence[int], **_: Any) -> None:
    for user in User.objects.filter(assignments__message__in=message_ids).distinct():
        return_to_queues(user)
