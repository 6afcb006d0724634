"""What a person writes next joins their case."""

import re
from collections.abc import Collection

from django.db.models import Q

from ingest.models import Message
from triage.categories.access.restrictions import restrict
from triage.categories.access.visibility import holders_of
from triage.categories.matrix.ledger import changing, touch
from triage.categories.models import Category, Cause, Entry, LanguageSource, State
from triage.categories.reading.batch import Batch
from triage.categories.reading.message_language import telling_entries
from triage.desk.inbox.cases.grouping import WEEK, Member, Thread, possible_follow_ups, threads_of, tidy
from triage.desk.inbox.cases.needs import reopen
from triage.desk.inbox.cases.rules import route
from triage.desk.inbox.models import Case, Event
from triage.desk.inbox.timeline import record


def join_cases(batch: Batch) -> None:
    live = [entry.message for entry in batch.entries if entry.message.source != Message.Source.IMPORT]
    # Few senders have a case, so this one query is all that most batches cost.
    known = set(
        Case.objects.filter(sender__in={each.sender_id for each in live}).values_list("sender", flat=True)
    )
    if theirs := [each for each in live if each.sender_id and each.sender_id in known]:
        _hold_after_resolving(theirs)
        join_follow_ups([each.pk for each in theirs])
    # A typed report can have a need before it has an entry.
    if typed := [each.pk for each in live if each.source == Message.Source.STAFF]:
        tidy(typed)
        route(typed)


def _hold_after_resolving(messages: list[Message]) -> None:
    """A message that could reopen a restricted case is as secret as that case."""
    since = min(each.received_at for each in messages) - WEEK
    threads = threads_of((each.sender_id for each in messages), Q(resolved_at__gt=since))
    for message in messages:
        holders = {pk for thread in threads[message.sender_id] for pk in thread.holders or ()}
        for category in Category.objects.filter(pk__in=holders):
            restrict(category, [message.pk], Cause.SENDER)


def join_follow_ups(message_ids: Collection[int]) -> None:
    """A message joins only a case with the same holds, so a held one changes nothing that others see."""
    with changing():
        loose = possible_follow_ups(Entry.objects.filter(pk__in=list(message_ids)))
        holders = holders_of(each.id for each in loose)
        for each in loose:
            is_recent = Q(resolved_at=None) | Q(resolved_at__gt=each.received_at - WEEK)
            is_spam = Q(
                pk__in=Entry.objects.filter(message__sender=each.sender, state=State.SPAM).values("pk")
            )
            threads = threads_of([each.sender], is_recent & ~is_spam & Q(pk__lt=each.id))[each.sender]
            if alike := [thread for thread in threads if thread.holders == holders.get(each.id)]:
                _join(each, _likeliest(each, alike))


def _likeliest(message: Member, threads: list[Thread]) -> Thread:
    """The case whose reference the person quotes, or else the latest that is open."""
    quoted = re.findall(r"[0-9]+", Message.objects.get(pk=message.id).text) if len(threads) > 1 else []
    return max(threads, key=lambda each: (str(each.case.pk) in quoted, not each.case.resolved_at))


def _join(message: Member, thread: Thread) -> None:
    earlier = telling_entries().filter(case=thread.case.pk).order_by("pk")
    known, own = list(earlier.values_list("language", flat=True)), Entry.objects.filter(pk=message.id)
    if known:  # The messages of a restricted case tell their language only to each other.
        own.filter(language_source=LanguageSource.ASSUMED).update(language=known[-1])
    touch([message.id], case=thread.case.pk, unread=True)
    record(None, [message.id], Event.Kind.FOLLOW_UP)
    if thread.case.resolved_at:
        reopen(thread.case)
    tidy([message.id])
    if telling_entries().filter(pk=message.id).exclude(language__in=known).exists():
        route([message.id])
