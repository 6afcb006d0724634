from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from triage.categories.ledger import touch
from triage.categories.models import Entry, State
from triage.categories.signals import messages_restricted


@receiver(messages_restricted)
def hear_blocked_senders(message_ids: Sequence[int], **_: Any) -> None:
    """Whoever blocked a sender may be the one they report, so a block buries no restricted message."""
    buried = Entry.objects.filter(pk__in=message_ids, state=State.SPAM, message__sender__blocked=True)
    touch(buried.values_list("pk", flat=True), state=State.OPEN)
