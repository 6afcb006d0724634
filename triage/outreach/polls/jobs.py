from triage.core.jobs import Queue, job
from triage.outreach.polls.asking import ask_next_batch
from triage.outreach.polls.attaching import attach_new_messages, attach_stored_messages
from triage.outreach.polls.models import Reply


@job(Queue.SLOW, every=2)
def ask_members() -> int:
    return ask_next_batch()


@job(Queue.SLOW, every=3)
def attach_replies() -> int:
    return attach_stored_messages() + attach_new_messages()


@job(Queue.SLOW, every=5)
def score_replies() -> int:
    if waiting := Reply.objects.filter(score=None).select_related("poll").order_by("-poll").first():
        from triage.outreach.polls import scoring  # It loads scikit-learn, which only this lane needs.

        return scoring.score_next_batch(waiting.poll)
    return 0
