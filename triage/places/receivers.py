from typing import Any

from django.dispatch import receiver

from triage.categories.models import Entry
from triage.categories.signals import entries_drafted
from triage.places.placing import place_again, place_new
from triage.protection.signals import forgetting


@receiver(entries_drafted)
def find_places(entries: list[Entry], **rest: Any) -> None:
    place_new(entries)


@receiver(forgetting)
def follow_redaction(message_ids: list[int], person: object, **rest: Any) -> None:
    """The place may have come from the very words that are removed. A redaction is of one message."""
    if person is None and len(message_ids) == 1:
        place_again(*message_ids)
