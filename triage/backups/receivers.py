from typing import Any

from django.dispatch import receiver

from triage.core.workspaces import sweep_workspaces
from triage.protection.signals import erasing_number


@receiver(erasing_number)
def delete_abandoned_copies(**_: Any) -> None:
    sweep_workspaces()
