"""What a person writes next joins their case."""

import re
from collections import defaultdict
from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q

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
    held = defaultdict(set)
    for message in messages:
        for thread in threads[message.sender_id]:
            for pk in thread.holders or ():
                held[pk].add(message.pk)
    for category in Category.objects.filter(pk__in=held):
        restrict(category, held[category.pk], Cause.SENDER)


def join_follow_ups(message_ids: Collection[int]) -> None:
    """It holds the lock, and many people may answer at once, so each step takes all the messages together."""
    with changing():
        joining = _choose_cases(possible_follow_ups(Entry.objects.filter(pk__in=list(message_ids))))
        if not (ids := sorted(pk for some in joining.values() for pk in some)):
            return
        in_new_language = _share_languages(joining)
        for case_id, some in joining.items():
            touch(some, case=case_id, unread=True)
        record(None, ids, Event.Kind.FOLLOW_UP)
        reopen(Case.objects.filter(pk__in=list(joining)).exclude(resolved_at=None))
        tidy(ids)
        if in_new_language:
            route(in_new_language)


def _choose_cases(loose: list[Member]) -> dict[int, list[int]]:
    """The messages' ids, by the case that they join.

    A message joins only a case with the same holds, so a held one changes nothing that others see.
    """
    joining: dict[int, list[int]] = defaultdict(list)
    if not loose:
        return joining
    is_recent = Q(resolved_at=None) | Q(resolved_at__gt=min(each.received_at for each in loose) - WEEK)
    is_spam = Q(Exists(Entry.objects.filter(pk=OuterRef("pk"), state=State.SPAM)))
    threads = threads_of((each.sender for each in loose), is_recent & ~is_spam)
    holders = holders_of(each.id for each in loose)
    for each in loose:
        theirs = threads[each.sender]
        if alike := [one for one in theirs if one.holders == holders.get(each.id) and _can_join(each, one)]:
            chosen = _likeliest(each, alike)
            joining[chosen.case.pk].append(each.id)
            # The person's next message finds this case open, and written to last.
            chosen.case.resolved_at = None
            theirs[theirs.index(chosen)] = chosen._replace(last_id=max(chosen.last_id, each.id))
            theirs.sort(key=lambda one: -one.last_id)
    return joining


def _can_join(message: Member, thread: Thread) -> bool:
    resolved_at = thread.case.resolved_at
    return thread.case.pk < message.id and (not resolved_at or resolved_at > message.received_at - WEEK)


def _likeliest(message: Member, threads: list[Thread]) -> Thread:
    """The case whose reference the person quotes, or else the latest that is open."""
    quoted = re.findall(r"[0-9]+", Message.objects.get(pk=message.id).text) if len(threads) > 1 else []
    return max(threads, key=lambda each: (str(each.case.pk) in quoted, not each.case.resolved_at))


def _share_languages(joining: dict[int, list[int]]) -> list[int]:
    """One whose language was assumed takes its case's latest. Gives those that bring their case a new one.

    The messages of a restricted case tell their language only to each other.
    """
    known, assumed, in_new_language = defaultdict(list), defaultdict(list), []
    earlier = telling_entries().filter(case__in=list(joining)).order_by("pk")
    for case_id, language in earlier.values_list("case", "language"):
        known[case_id].append(language)
    ids = [pk for some in joining.values() for pk in some]
    told = dict(telling_entries().filter(pk__in=ids).values_list("pk", "language"))
    for case_id, some in joining.items():
        for pk in some:
            if pk in told:
                in_new_language += [] if told[pk] in known[case_id] else [pk]
                known[case_id].append(told[pk])
            elif known[case_id]:
                assumed[known[case_id][-1]].append(pk)
    for language, some in assumed.items():
        Entry.objects.filter(pk__in=some, language_source=LanguageSource.ASSUMED).update(language=language)
    return in_new_language
