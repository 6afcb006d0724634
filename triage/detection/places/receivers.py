from typing import Any

from django.dispatch import receiver

from ingest.signals import attachments_added
from triage.detection.places.placing import place_again
from triage.governance.protection.signals import forgetting


@receiver(forgetting)
def follow_redaction(message_ids: list[int], person: object, **rest: Any) -> None:
    """The place may have come from the very words that are removed. A redaction is of one message."""
    if person is None and len(message_ids) == 1:
        place_again(*message_ids)


@receiver(attachments_added)
def follow_position(message_id: int, **rest: Any) -> None:
    place_again(message_id)
