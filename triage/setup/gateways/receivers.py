from typing import Any

from django.dispatch import receiver

from ingest.signals import text_queued
from triage.core.wakeups import wake


@receiver(text_queued)
def wake_sending(**_: Any) -> None:
    wake("gateways.send_texts")
