import sys
import time

from triage.core.jobs import Lane, job
from triage.polls.asking import ask_some
from triage.polls.attaching import follow_some, gather_some
from triage.polls.models import Reply

KEEP_ENCODER_SECONDS = 120

_last_scored = 0.0


@job(Lane.SLOW, every=2)
def ask_members() -> int:
    return ask_some()


@job(Lane.SLOW, every=3)
def attach_replies() -> int:
    return gather_some() + follow_some()


@job(Lane.SLOW, every=5)
def score_replies() -> int:
    global _last_scored
    if waiting := Reply.objects.filter(score=None).select_related("poll").order_by("-poll").first():
        from triage.polls.scoring import score_some  # Loads scikit-learn, and the encoder if there is one.

        _last_scored = time.monotonic()
        return score_some(waiting.poll)
    scoring = sys.modules.get("triage.polls.scoring")
    if scoring and time.monotonic() - _last_scored > KEEP_ENCODER_SECONDS:
        scoring.load_encoder.cache_clear()
    return 0
