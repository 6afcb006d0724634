"""The replies that a person may see, and their rulings on them."""

from collections.abc import Sequence

from django.db import models
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils.translation import gettext_lazy as _

from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.visibility import visible_messages
from triage.categories.models import State
from triage.core.wakeups import wake
from triage.desk.inbox.cases.follow_ups import join_follow_ups
from triage.outreach.polls.models import Poll, Reply


class Kind(models.TextChoices):
    OFF_TOPIC = "off_topic", _("Off topic")
    ON_TOPIC = "on_topic", _("On topic")
    UNSCORED = "unscored", _("Not scored yet")


_FLAGS = {Kind.OFF_TOPIC: True, Kind.ON_TOPIC: False, Kind.UNSCORED: None}


def visible_replies(user: User) -> QuerySet[Reply]:
    """Everything that polls count or show starts here. What staff marked as spam is no reply."""
    messages = visible_messages(user).exclude(entry__state=State.SPAM)
    return Reply.objects.filter(Exists(messages.filter(pk=OuterRef("pk"))))


def replies_to(user: User, poll: Poll, kind: str = "") -> QuerySet[Reply]:
    """Urgent ones first, then the latest."""
    replies = visible_replies(user).filter(poll=poll).select_related("poll", "message__entry__place")
    if kind:
        replies = replies.filter(off_topic=_FLAGS[Kind(kind)])
    return replies.order_by("-message__entry__urgent", "-pk")


def count_replies(user: User, polls: Sequence[Poll]) -> dict[int, dict[str, int]]:
    """For each poll's id, its number of replies of each kind."""
    rows = visible_replies(user).filter(poll__in=polls).values_list("poll", "off_topic").annotate(Count("pk"))
    counted = {(poll_id, flag): count for poll_id, flag, count in rows}
    return {
        poll.pk: {kind.value: counted.get((poll.pk, flag), 0) for kind, flag in _FLAGS.items()}
        for poll in polls
    }


def rule(user: User, reply: Reply, off_topic: bool, choice: str | None = None) -> None:
    """`choice` is one of the poll's choices, empty for none, or None to keep what was read."""
    if choice and choice not in reply.poll.choices:
        raise InputError(_("This is not one of the poll's choices."))
    if choice is not None:
        reply.choice = reply.poll.choices.index(choice) if choice else None
    reply.off_topic, reply.ruled_by = off_topic, user
    reply.save(update_fields=["off_topic", "choice", "ruled_by"])
    audit(user, "poll reply ruled", "off topic" if off_topic else "on topic", reply.pk)
    if off_topic:
        join_follow_ups([reply.pk])


def withdraw_ruling(user: User, reply: Reply) -> None:
    Reply.objects.filter(pk=reply.pk).update(ruled_by=None, score=None, off_topic=None, choice=None)
    audit(user, "poll reply ruled", "withdrawn", reply.pk)
    wake("polls.score_replies")
