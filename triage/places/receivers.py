from typing import Any

from django.dispatch import receiver

from triage.categories.models import Entry
from triage.categories.signals import entries_drafted
from triage.places.placing import place_new


@receiver(entries_drafted)
def find_places(entries: list[Entry], **rest: Any) -> None:
    place_new(entries)
