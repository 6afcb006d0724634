from typing import Any

from django.dispatch import receiver

from triage.core.workspaces import sweep_workspaces
from triage.governance.protection.signals import erasing_hashes, erasing_number


@receiver([erasing_number, erasing_hashes])
def delete_abandoned_copies(**_: Any) -> None:
    sweep_workspaces()
