from typing import Any

from django.dispatch import receiver

from ingest.models import Sender
from triage.files.models import Import
from triage.protection.signals import forgetting


@receiver(forgetting)
def forget_rejected_rows(person: Sender | None, **others: Any) -> None:
    """A rejected row is quoted in its report, and we cannot tell whose it was."""
    if person:
        Import.objects.exclude(sealed_rejections="").update(sealed_rejections="")
