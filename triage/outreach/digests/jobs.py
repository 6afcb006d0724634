from django.utils import timezone

from triage.core.jobs import Queue, job
from triage.outreach.digests.sending import send_due


@job(Queue.SLOW, every=30)
def send_digests() -> int:
    return send_due(timezone.now())
