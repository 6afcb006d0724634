from triage.core.jobs import Queue, job
from triage.outreach.announcements.mailings.sending import queue_next_batch
from triage.outreach.announcements.models import Announcement


@job(Queue.SLOW, every=1)
def queue_announcements() -> int:
    return queue_next_batch()


@job(Queue.SLOW, every=10)
def learn_from_tags() -> int:
    if not Announcement.objects.filter(learnt=False, tag__isnull=False).exists():
        return 0
    from triage.outreach.announcements import learning  # It loads the optimiser, which only this lane needs.

    learning.learn()
    return 1
