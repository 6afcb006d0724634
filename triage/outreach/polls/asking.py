"""Sending, recording, closing and deleting polls."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from ingest import outbox
from ingest.bulk import insert_rows
from ingest.models import random_token
from lexicons.errors import InputError
from lexicons.words import split_words
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.models import Ledger
from triage.core.errors import ConflictError
from triage.core.wakeups import wake
from triage.outreach.announcements.groups import members_of
from triage.outreach.announcements.mailings import sending
from triage.outreach.announcements.mailings.accounts import account_of
from triage.outreach.announcements.mailings.audience import Audience
from triage.outreach.announcements.models import Dispatch, Group, Mailing, subject_of
from triage.outreach.polls.models import Poll, Progress, Recipient

MAX_CHOICES = 12
MAX_CHOICE_LENGTH = 60
MEMBERS_AT_ONCE = 500


def draft_poll(
    question: str,
    choices: Sequence[str],
    group: Group | None,
    *,
    send: bool,
    hours: int,
    opens_at: datetime | None = None,
) -> Poll:
    """Validates the fields, and returns a poll that is not saved yet."""
    if not split_words(question):
        raise InputError(_("The question has no words."))
    spellings = {"".join(split_words(choice)) for choice in choices} - {""}
    if len(spellings) < len(choices):
        raise InputError(_("Each choice needs a word or number of its own."))
    if len(choices) == 1 or len(choices) > MAX_CHOICES:
        raise InputError(_("Give from 2 to %d choices, or none.") % MAX_CHOICES)
    if any(len(choice) > MAX_CHOICE_LENGTH for choice in choices):
        raise InputError(_("A choice may have up to %d characters.") % MAX_CHOICE_LENGTH)
    if send and opens_at:
        raise InputError(_("A poll that is sent from here opens at once."))
    opens_at = opens_at or timezone.now()
    if not 2000 <= opens_at.year <= timezone.now().year + 1:
        raise InputError(_("Check the year in which the poll was sent."))
    poll = Poll(
        question=question,
        choices=list(choices),
        group=group,
        audience=group.name if group else "",
        sent_here=send,
        opens_at=opens_at,
        closes_at=opens_at + timedelta(hours=hours),
        stage=Poll.Stage.ASKING if group else Poll.Stage.GATHERING,
    )
    if send and group is None:
        raise InputError(_("Choose a group to send the poll to."))
    if group and not members_of(group).exists():
        raise InputError(_("This group has no members."))
    if send and group:
        outbox.sendable(poll.text)
        Audience(group).require_someone()
    return poll


def start_poll(user: User, poll: Poll, key: str = "") -> Poll:
    """The same `key` from the same person gives the first poll again, and sends nothing more."""
    poll.author = user
    if audience := Audience(poll.group) if poll.group and poll.sent_here else None:
        poll.left_out = len(audience.left_out)
    fields = {field.attname: getattr(poll, field.attname) for field in Poll._meta.concrete_fields}
    fields["key"] = f"{user.pk} {key or random_token()}"
    with transaction.atomic():
        # A new poll finds the stored messages in its window by itself, so the job can start from here.
        if not Poll.objects.exists():
            Progress.objects.update_or_create(pk=1, defaults={"revision": Ledger.load().revision})
        saved, is_new = Poll.objects.get_or_create(key=fields["key"], defaults=fields)
        if is_new:
            audit(
                user,
                gettext_noop("poll sent") if poll.sent_here else gettext_noop("poll recorded"),
                f"{saved.pk} {poll.audience}",
            )
            if audience:
                audience.require_someone(user)
                window = saved.closes_at - saved.opens_at
                sending.start(
                    subject_of(saved), audience, saved.text, user, closes_at=saved.closes_at, lifetime=window
                )
            wake("polls.ask_members")
        elif (saved.text, saved.group_id) != (poll.text, poll.group_id):
            raise ConflictError(_("This key was used for another poll."))
    return saved


def close_poll(user: User, poll: Poll) -> Poll:
    """Ends the window now, and withdraws the texts that have not gone."""
    with transaction.atomic():
        if Poll.objects.filter(pk=poll.pk, closes_at__gt=timezone.now()).update(closes_at=timezone.now()):
            audit(user, "poll closed", str(poll.pk))
        sending.close(subject_of(poll))
    poll.refresh_from_db()
    return poll


def delete_poll(user: User, poll: Poll) -> None:
    """Its messages stay, and go to any other poll whose window holds them."""
    with transaction.atomic():
        close_poll(user, poll)
        audit(user, "poll deleted", str(poll.pk))
        overlapping = Poll.objects.filter(opens_at__lt=poll.closes_at, closes_at__gt=poll.opens_at)
        overlapping.exclude(stage=Poll.Stage.ASKING).update(stage=Poll.Stage.GATHERING, last_id=0)
        Mailing.objects.filter(subject=subject_of(poll)).delete()
        poll.delete()


def people_reached(user: User | None, poll: Poll) -> int:
    """The base of a response rate. Queued and failed texts are taken off, if the user may know of them."""
    account = account_of(user, subject_of(poll))
    return account.reached if account else poll.asked


def ask_next_batch() -> int:
    """Notes who was asked, a few at a time."""
    asking = Poll.objects.filter(stage=Poll.Stage.ASKING)
    if not asking.exists():
        return 0
    with transaction.atomic():
        if (poll := asking.select_for_update().last()) is None:
            return 0
        if not (ids := _next_asked(poll)):
            return asking.filter(pk=poll.pk).update(stage=Poll.Stage.GATHERING, last_id=0)
        insert_rows(Recipient, ("poll_id", "sender_id"), [(poll.pk, pk) for pk in ids], skip_conflicts=True)
        return asking.filter(pk=poll.pk).update(last_id=ids[-1], asked=F("asked") + len(ids))


def _next_asked(poll: Poll) -> list[int]:
    """Someone whose text is held back for a restricted case counts as asked, or the count would reveal it."""
    if poll.sent_here:
        listed = Dispatch.objects.filter(mailing__subject=subject_of(poll), sender__gt=poll.last_id)
        asked = listed.exclude(state=Dispatch.State.SKIPPED).order_by("sender_id")
        return list(asked.values_list("sender", flat=True)[:MEMBERS_AT_ONCE])
    if poll.group:
        return list(members_of(poll.group, after=poll.last_id).values_list("pk", flat=True)[:MEMBERS_AT_ONCE])
    return []
