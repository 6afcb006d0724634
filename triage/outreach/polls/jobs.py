from triage.core.jobs import Lane, job
from triage.outreach.polls.asking import ask_some
from triage.outreach.polls.attaching import follow_some, gather_some
from triage.outreach.polls.models import Reply


@job(Lane.SLOW, every=2)
def ask_members() -> int:
    return ask_some()


@job(Lane.SLOW, every=3)
def attach_replies() -> int:
    return gather_some() + follow_some()


@job(Lane.SLOW, every=5)
def score_replies() -> int:
    if waiting := Reply.objects.filter(score=None).select_related("poll").order_by("-poll").first():
        from triage.outreach.polls.scoring import (
            score_some,  # Loads scikit-learn, and the encoder if there is one.
        )

        return score_some(waiting.poll)
    return 0
