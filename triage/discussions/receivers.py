from datetime import datetime
from typing import Any

from django.dispatch import receiver

from triage.discussions.chats import delete_chat
from triage.discussions.models import Chat
from triage.protection.signals import retention_due


@receiver(retention_due)
def delete_old(cutoff: datetime, **_: Any) -> None:
    for chat in Chat.objects.filter(created_at__lt=cutoff).defer("structure"):
        delete_chat(None, chat)
