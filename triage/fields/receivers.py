from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from ingest.intake import Extras, extras_arrived
from triage.fields.storing import store_extras


@receiver(extras_arrived)
def store_fields(extras: Sequence[Extras], **_: Any) -> None:
    if with_fields := [each for each in extras if each.fields]:
        store_extras(with_fields)
