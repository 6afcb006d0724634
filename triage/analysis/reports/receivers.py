from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from triage.analysis.reports.quotes import withdraw
from triage.governance.protection.signals import forgetting


@receiver(forgetting)
def withdraw_quotes(message_ids: Sequence[int], **_: Any) -> None:
    """The wording may hold the passage that is being redacted. An erasure goes on to delete the row."""
    withdraw(message_ids)
