from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from ingest.intake import Extras, extras_arrived
from triage.core.schema_changes import tables_created
from triage.fields.models import Field
from triage.fields.ready_made import READY_MADE
from triage.fields.storing import store_extras


@receiver(extras_arrived)
def store_fields(extras: Sequence[Extras], **_: Any) -> None:
    if with_fields := [each for each in extras if each.fields]:
        store_extras(with_fields)


@receiver(tables_created)
def add_ready_made(**details: Any) -> None:
    Field.objects.bulk_create(Field(slug=slug, **definition) for slug, definition in READY_MADE.items())
