from django.utils import timezone

from triage.core.jobs import Queue, job
from triage.desk.inbox.models import Claim, Decision
from triage.desk.inbox.undo import UNDO_LIFE


@job(Queue.SLOW, every=3600)
def forget_old_work() -> None:
    Decision.objects.filter(at__lt=timezone.now() - UNDO_LIFE).delete()
    Claim.objects.filter(until__lt=timezone.now()).delete()
