from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.dispatch import receiver

from ingest.crypto import keyed_hash
from ingest.senders import read_address
from triage.analysis.discussions.blocks import speakers
from triage.analysis.discussions.chats import delete_chat, forget_number
from triage.analysis.discussions.models import Chat
from triage.governance.protection.signals import erasing_hashes, erasing_number, retention_due


@receiver(erasing_number)
def forget_speaker(number: str, **_: Any) -> bool:
    return forget_number(number)


@receiver(erasing_hashes)
def forget_hashed_speaker(hashes: Collection[str], **_: Any) -> bool:
    numbers = {read_address(speaker).number for speaker in speakers()}
    return bool(sum(forget_number(number) for number in numbers if keyed_hash(number) in hashes))


@receiver(retention_due)
def delete_old(cutoff: datetime, **_: Any) -> None:
    for chat in Chat.objects.filter(created_at__lt=cutoff).defer("structure"):
        delete_chat(None, chat)
