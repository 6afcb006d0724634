from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from ingest.bulk import insert_rows
from ingest.intake import Extras, extras_arrived
from triage.governance.protection.signals import forgetting
from triage.pipeline.models import WaitingTranslation


@receiver(extras_arrived)
def keep_translations(extras: Sequence[Extras], **_: Any) -> None:
    """A repeat's translation is left out, since its message may have been screened without it."""
    new = [each for each in extras if each.is_new and (each.translation or each.language)]
    rows = [(each.message_id, each.translation, each.language) for each in new]
    insert_rows(WaitingTranslation, ["message_id", "text", "language"], rows)


@receiver(forgetting)
def forget_translations(message_ids: Sequence[int], **_: Any) -> None:
    """After a restore, a message can be redacted again before it has been read."""
    WaitingTranslation.objects.filter(message__in=message_ids).delete()
