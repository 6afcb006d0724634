from datetime import datetime
from typing import Any

from django.dispatch import receiver

from triage.discussions.chats import delete_chat, forget_number
from triage.discussions.models import Chat
from triage.protection.signals import erasing_number, retention_due


@receiver(erasing_number)
def forget_speaker(number: str, **_: Any) -> None:
    forget_number(number)


@receiver(retention_due)
def delete_old(cutoff: datetime, **_: Any) -> None:
    for chat in Chat.objects.filter(created_at__lt=cutoff).defer("structure"):
        delete_chat(None, chat)
