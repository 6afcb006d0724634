from datetime import datetime
from typing import Any

from django.dispatch import receiver

from triage.governance.protection.signals import retention_due
from triage.outreach.announcements.models import Announcement


@receiver(retention_due)
def forget_old_announcements(cutoff: datetime, **_: Any) -> None:
    Announcement.objects.filter(created_at__lt=cutoff, queuing=False).delete()
