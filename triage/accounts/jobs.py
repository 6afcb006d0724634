from django.contrib.sessions.models import Session
from django.utils import timezone

from triage.accounts.models import CacheEntry
from triage.core.jobs import Queue, job


@job(Queue.SLOW, every=600)
def clear_expired_logins() -> int:
    now = timezone.now()
    expired = [Session.objects.filter(expire_date__lt=now), CacheEntry.objects.filter(expires__lt=now)]
    return sum(rows.delete()[0] for rows in expired if rows.exists())
