from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.dispatch import receiver

from triage.analysis.reports.polls import PollQuery, finding_polls
from triage.desk.inbox.signals import finding_answers
from triage.governance.protection.signals import forgetting, retention_due
from triage.outreach.polls.attaching import answers_among
from triage.outreach.polls.models import Recipient, Reply
from triage.outreach.polls.reporting import figures_of_polls
from triage.outreach.polls.rulings import NO_RULING


@receiver(forgetting)
def score_again(message_ids: Collection[int], **_: Any) -> None:
    """The score and the choice came from the text, so they are worked out again after a redaction."""
    replies = Reply.objects.filter(pk__in=message_ids)
    replies.update(score=None, likeness="", leads=False)
    replies.filter(ruled_by=None).update(**NO_RULING)


@receiver(retention_due)
def forget_who_was_asked(cutoff: datetime, **_: Any) -> None:
    Recipient.objects.filter(poll__closes_at__lt=cutoff).delete()


@receiver(finding_answers)
def name_answers(message_ids: Collection[int], **_: Any) -> set[int]:
    return answers_among(message_ids)


@receiver(finding_polls)
def give_figures(query: PollQuery, **_: Any) -> list[dict[str, Any]]:
    return list(figures_of_polls(query))
