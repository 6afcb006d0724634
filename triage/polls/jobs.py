from triage.core.jobs import Lane, job
from triage.polls.asking import ask_some
from triage.polls.attaching import follow_some, gather_some
from triage.polls.models import Reply


@job(Lane.SLOW, every=2)
def ask_members() -> int:
    return ask_some()


@job(Lane.SLOW, every=3)
def attach_replies() -> int:
    return gather_some() + follow_some()


@job(Lane.SLOW, every=5)
def score_replies() -> int:
    if waiting := Reply.objects.filter(score=None).select_related("poll").order_by("-poll").first():
        from triage.polls.scoring import score_some  # Loads scikit-learn, and the encoder if there is one.

        return score_some(waiting.poll)
    return 0
