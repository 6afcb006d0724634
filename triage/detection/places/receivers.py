from typing import Any

from django.dispatch import receiver

from ingest.signals import attachments_added
from triage.categories.signals import forms_changed
from triage.detection.places.atlas import current_atlas
from triage.detection.places.placing import place_again, sweep_later
from triage.governance.protection.signals import forgetting


@receiver(forgetting)
def follow_redaction(message_ids: list[int], person: object, **rest: Any) -> None:
    """The place may have come from the very words that are removed. A redaction is of one message."""
    if person is None and len(message_ids) == 1:
        place_again(*message_ids)


@receiver(attachments_added)
def follow_position(message_id: int, **rest: Any) -> None:
    place_again(message_id)


@receiver(forms_changed)
def place_inflected_names(**rest: Any) -> None:
    if current_atlas().sites:
        sweep_later()
