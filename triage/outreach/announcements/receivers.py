from datetime import datetime
from typing import Any

from django.dispatch import receiver

from ingest.models import Outgoing
from ingest.signals import resending
from triage.governance.protection.signals import retention_due
from triage.outreach.announcements.mailings.sending import require_open
from triage.outreach.announcements.models import Announcement, Dispatch, Mailing, subject_of


@receiver(retention_due)
def forget_old_announcements(cutoff: datetime, **_: Any) -> None:
    """A poll outlives the period. Its account keeps its counts, and forgets whom they were for."""
    for announcement in Announcement.objects.filter(created_at__lt=cutoff):
        Mailing.objects.filter(subject=subject_of(announcement)).delete()
        announcement.delete()
    Dispatch.objects.filter(mailing__created_at__lt=cutoff, sender__isnull=False).update(sender=None)


@receiver(resending)
def keep_to_the_mailings_time(outgoing: Outgoing, **_: Any) -> None:
    if mailing := Mailing.objects.filter(dispatches__outgoing=outgoing).first():
        require_open(mailing)
        outgoing.expires_at = min(outgoing.expires_at, mailing.closes_at)
