from triage.analysis.discussions.chats import perform
from triage.analysis.discussions.models import Chat
from triage.core.jobs import Queue, job
from triage.core.tasks import run_next


@job(Queue.SLOW, every=2)
def analyse_chats() -> int:
    return run_next(Chat.objects.filter(size__gt=0), perform)
