"""Links triaged messages to polls. It runs after the pipeline, which knows nothing of polls."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from ingest.bulk import insert_rows
from ingest.consent import opts_out
from ingest.models import Message, Outgoing
from triage.categories.models import IS_UNDATED, Entry, State
from triage.desk.inbox.cases.follow_ups import join_follow_ups
from triage.desk.inbox.cases.grouping import WEEK
from triage.outreach.polls.models import Poll, Progress, Recipient, Reply
from triage.outreach.polls.standing import IS_ANSWER, is_grave, standings

STEP = 500


class Candidate(NamedTuple):
    id: int
    revision: int
    state: int
    sender_id: int | None
    received_at: datetime
    text: str
    is_undated: bool


def attach_stored_messages() -> int:
    """Goes through the messages that were received in a new poll's window before the poll was added."""
    poll = Poll.objects.filter(stage=Poll.Stage.GATHERING).last()
    if poll is None:
        return 0
    window = Message.objects.filter(received_at__gte=poll.opens_at, received_at__lt=poll.closes_at)
    # Both tables are bounded, or PostgreSQL scans one from its first row at every step.
    step = window.filter(pk__gt=poll.last_id, entry__pk__gt=poll.last_id).order_by("pk").values("pk")[:STEP]
    candidates = _next_batch(Entry.objects.filter(pk__in=step).order_by("pk"))
    _attach(candidates)
    reached = {"last_id": candidates[-1].id} if len(candidates) == STEP else {"stage": Poll.Stage.LISTENING}
    Poll.objects.filter(pk=poll.pk, last_id=poll.last_id).update(**reached)
    return 1


def attach_new_messages() -> int:
    """Goes through new and changed entries. Revisions commit in order, so none is missed."""
    if not Poll.objects.exists():
        return 0
    seen = Progress.load()
    changed = Entry.objects.filter(
        Q(revision__gt=seen.revision) | Q(pk__gt=seen.message_id), revision__gte=seen.revision
    )
    if candidates := _next_batch(changed.order_by("revision", "pk")):
        _attach(candidates)
        # A vote that has become urgent or held is one no longer.
        join_cases(standings().filter(pk__in=[each.id for each in candidates], is_grave=True))
        Progress(pk=1, revision=candidates[-1].revision, message_id=candidates[-1].id).save()
    return len(candidates)


def _next_batch(entries: QuerySet[Entry], most: int | None = None) -> list[Candidate]:
    columns = ("pk", "revision", "state", "message__sender", "message__received_at", "message__text")
    rows = entries.annotate(is_undated=IS_UNDATED).values_list(*columns, "is_undated")
    return [Candidate(*row) for row in rows[: most or STEP]]


def answers_among(message_ids: Collection[int]) -> set[int]:
    """Those that count in a poll or wait to be read, unless staff have replied to the person since."""
    entries = Entry.objects.filter(pk__in=list(message_ids))
    candidates = _next_batch(entries, len(message_ids))
    if not (polls := _polls_of(candidates)):
        return set()
    known = standings().filter(pk__in=polls, is_flagged__isnull=False)
    votes = known.filter(IS_ANSWER, Q(vote__isnull=False) | Q(poll__choices=[]))
    unread = entries.exclude(is_grave("")).exclude(pk__in=known.values("pk"))
    answers = {*votes.values_list("pk", flat=True), *unread.values_list("pk", flat=True)}
    replied_at: dict[int | None, list[datetime]] = defaultdict(list)
    for sender_id, at in Outgoing.objects.filter(
        purpose=Outgoing.Purpose.REPLY,
        sender__in={each.sender_id for each in candidates},
        created_at__gte=min(poll.opens_at for poll in polls.values()),
    ).values_list("sender", "created_at"):
        replied_at[sender_id].append(at)
    return {
        each.id
        for each in candidates
        if each.id in polls
        and each.id in answers
        and not any(polls[each.id].opens_at <= at <= each.received_at for at in replied_at[each.sender_id])
    }


def join_cases(replies: QuerySet) -> None:
    """What turns out to be no vote may be a follow-up. An old reply reopens nothing."""
    loose = replies.filter(
        message__entry__case=None,
        message__sender__cases__isnull=False,
        message__received_at__gt=timezone.now() - WEEK,
    )
    if ids := set(loose.values_list("pk", flat=True)):
        join_follow_ups(ids)


def _polls_of(candidates: Sequence[Candidate]) -> dict[int, Poll]:
    """A message belongs to the latest poll that its sender was asked."""
    times = [candidate.received_at for candidate in candidates]
    polls = list(Poll.objects.filter(opens_at__lte=max(times), closes_at__gt=min(times))) if times else []
    senders = {candidate.sender_id for candidate in candidates}
    asked = set(Recipient.objects.filter(poll__in=polls, sender__in=senders).values_list("poll", "sender"))
    found = {}
    for candidate in candidates:
        if candidate.is_undated:
            continue
        # A message with no words, such as a voice note, is no answer.
        if candidate.state != State.ERASED and candidate.text.strip() and not opts_out(candidate.text):
            for poll in reversed(polls):
                was_asked = not poll.audience or (poll.pk, candidate.sender_id) in asked
                if was_asked and poll.opens_at <= candidate.received_at < poll.closes_at:
                    found[candidate.id] = poll
    return found


def _attach(candidates: Sequence[Candidate]) -> None:
    """A reply that a person has judged stays with its poll, and so does one without a date."""
    candidates = [each for each in candidates if not each.is_undated or each.state == State.ERASED]
    wanted = {pk: poll.pk for pk, poll in _polls_of(candidates).items()}
    existing = Reply.objects.filter(pk__in=[candidate.id for candidate in candidates])
    current = dict(existing.values_list("pk", "poll"))
    if moved := [pk for pk, poll_id in current.items() if wanted.get(pk) != poll_id]:
        Reply.objects.filter(Q(ruled_by=None) | Q(message__entry__state=State.ERASED), pk__in=moved).delete()
    if new := [(pk, poll_id) for pk, poll_id in wanted.items() if current.get(pk) != poll_id]:
        with transaction.atomic():
            insert_rows(Reply, ("message_id", "poll_id"), new, skip_conflicts=True)
