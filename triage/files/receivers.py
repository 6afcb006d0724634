from typing import Any

from django.dispatch import receiver

from triage.files.models import Import
from triage.protection.signals import erasing_number


@receiver(erasing_number)
def forget_rejected_rows(**_: Any) -> None:
    """A rejected row is quoted in its report, and we cannot tell whose it was."""
    Import.objects.exclude(sealed_rejections="").update(sealed_rejections="")
