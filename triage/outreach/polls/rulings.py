"""What staff decide about a reply. Alike replies follow, unless they are urgent or held."""

from collections.abc import Collection

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.matrix.ledger import changing
from triage.core.errors import ObjectionError
from triage.outreach.polls.attaching import join_cases
from triage.outreach.polls.models import Poll, Reply
from triage.outreach.polls.replies import visible_replies

_RULING = ("ruled_at", "ruled_off_topic", "ruled_choice")
NO_RULING = dict.fromkeys(_RULING)


def rule(
    user: User,
    pk: int,
    off_topic: bool,
    choice: str | None = None,
    *,
    alike: bool = True,
    version: str | None = None,
) -> None:
    """`choice` is one of the poll's choices, empty for none, or None to keep what it has."""
    with changing():
        reply = get_object_or_404(visible_replies(user), pk=pk)
        if choice and choice not in reply.poll.choices:
            raise InputError(_("This is not one of the poll's choices."))
        kept = reply.ruled_choice if reply.is_decided else reply.choice
        chosen = kept if choice is None else reply.poll.choices.index(choice) if choice else None
        if (reply.is_flagged, reply.vote) != (off_topic, None if off_topic else chosen):
            _check_fresh(user, reply, version)
        _free_followers(reply)
        leads = alike and bool(reply.likeness) and not reply.is_grave
        if leads:
            _alike(reply).update(leads=False)
        ruling = {"ruled_at": timezone.now(), "ruled_off_topic": off_topic, "ruled_choice": chosen}
        Reply.objects.filter(pk=pk).update(ruled_by=user, leads=leads, **ruling)
        if leads:
            _alike(reply).filter(ruled_by=None).update(**ruling)
        audit(user, "poll reply ruled", "off topic" if off_topic else "on topic", pk)
        join_cases(_alike(reply) if leads else Reply.objects.filter(pk=pk))


def withdraw(user: User, pk: int, version: str | None = None) -> None:
    """The reply, and those that followed it, stand again as they were read."""
    with changing():
        reply = get_object_or_404(visible_replies(user), pk=pk)
        if reply.ruled_at:
            _check_fresh(user, reply, version)
            _free_followers(reply)
            Reply.objects.filter(pk=pk).update(ruled_by=None, leads=False, **NO_RULING)
            audit(user, "poll reply ruled", "withdrawn", pk)
            join_cases(_alike(reply) if reply.leads else Reply.objects.filter(pk=pk))


def follow_earlier_rulings(poll: Poll, likenesses: Collection[str], message_ids: Collection[int]) -> None:
    """For replies that have just been read. Call it inside `changing()`."""
    for likeness, *ruling in poll.replies.filter(leads=True, likeness__in=likenesses).values_list(
        "likeness", *_RULING
    ):
        new = poll.replies.filter(pk__in=message_ids, likeness=likeness, ruled_by=None)
        new.update(**dict(zip(_RULING, ruling, strict=True)))


def _alike(reply: Reply) -> QuerySet[Reply]:
    return Reply.objects.filter(poll=reply.poll_id, likeness=reply.likeness)


def _free_followers(reply: Reply) -> None:
    if reply.leads:
        _alike(reply).filter(ruled_by=None).update(**NO_RULING)


def _check_fresh(user: User, reply: Reply, version: str | None) -> None:
    """`version` is that of the ruling which the page showed."""
    if version is None or version == reply.version or not reply.ruled_at or reply.ruled_by_id == user.pk:
        return
    if reply.ruled_by:
        reason = _("Meanwhile, %(name)s decided: %(ruling)s.") % {
            "name": reply.ruled_by,
            "ruling": reply.ruling,
        }
    else:
        reason = _("Meanwhile, an alike reply was decided: %s.") % reply.ruling
    raise ObjectionError(reason, _("Use mine"), [{"message": reply.pk, "reason": reason}])
