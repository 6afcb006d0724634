"""Keeps cases whole. After any change to messages, their holds or their needs, `tidy` makes this true:

- An open message with a need is in a case.
- A case's messages have the same holds, and its id is that of the first.
- A case has a need or an owner, so that it is on someone's list.
- A case with needs is resolved when they all are.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import Any, NamedTuple, cast

from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from ingest.consent import opts_out
from ingest.models import Message
from triage.categories.access.visibility import holders_of
from triage.categories.matrix.ledger import changing, touch
from triage.categories.models import Entry, Restriction, State
from triage.core.queries import built_once
from triage.desk.inbox.conflicts import case_ids_of, case_mates
from triage.desk.inbox.models import NOBODY, Case, Need, Outcome
from triage.desk.inbox.signals import finding_answers

WEEK = timedelta(days=7)

Holders = frozenset[int] | None


class Member(NamedTuple):
    id: int
    case: int | None
    state: int
    sender: int | None
    received_at: datetime


class Thread(NamedTuple):
    case: Case
    last_id: int
    holders: Holders


def load(entries: QuerySet[Entry]) -> list[Member]:
    columns = ("pk", "case", "state", "message__sender", "message__received_at")
    return [Member(*row) for row in entries.order_by("pk").values_list(*columns)]


def whole_cases(message_ids: Collection[int]) -> list[int]:
    """These messages, and the others of their cases."""
    return sorted({pk for members in case_mates(message_ids).values() for pk in members})


def cases_of(message_ids: Collection[int]) -> QuerySet[Case]:
    return Case.objects.filter(pk__in=case_ids_of(message_ids))


def messages_of(cases: QuerySet[Case]) -> QuerySet[Entry]:
    return Entry.objects.filter(case__in=cases.values("pk"))


def threads_of(senders: Iterable[int | None], condition: Q) -> dict[int | None, list[Thread]]:
    """Each person's cases that meet the condition. The one written to last comes first."""
    threads: dict[int | None, list[Thread]] = defaultdict(list)
    if cases := Case.objects.filter(condition, sender__in=set(senders) - {None}).in_bulk():
        last = Entry.objects.filter(case__in=list(cases)).values_list("case").annotate(last=Max("pk"))
        holders = holders_of(cases)
        for pk, last_id in last.order_by("-last"):
            threads[cases[pk].sender_id].append(Thread(cases[pk], last_id, holders.get(pk)))
    return threads


def possible_follow_ups(entries: QuerySet[Entry]) -> list[Member]:
    """Those that may join a case by themselves. STOP and the answer to a poll may not."""
    loose = entries.filter(case=None, state=State.OPEN, message__sender__isnull=False)
    texts = dict(loose.exclude(message__source=Message.Source.IMPORT).values_list("pk", "message__text"))
    if not (ids := {pk for pk, text in texts.items() if opts_out(text) is None}):
        return []
    for _receiver, answers in finding_answers.send(Case, message_ids=ids):
        ids -= cast(set[int], answers)
    return load(Entry.objects.filter(pk__in=ids))


def open_cases(message_ids: Collection[int], *, may_join: bool = False) -> set[int]:
    """Each that has no case gets a new one or, with `may_join`, the person's open one. Gives the new ids."""
    if not (loose := load(Entry.objects.filter(pk__in=list(message_ids), case=None))):
        return set()
    senders, holders = {each.sender for each in loose}, holders_of(each.id for each in loose)
    threads = threads_of(senders, Q(resolved_at=None)) if may_join else {}
    chosen = {
        (sender, each.holders): each.case.pk for sender, some in threads.items() for each in reversed(some)
    }
    firsts = {}
    for each in loose:
        key = (each.sender, holders.get(each.id))
        if each.sender and key in chosen:
            touch([each.id], case=chosen[key])
        else:
            chosen[key], firsts[each.id] = each.id, each
    Case.objects.bulk_create(Case(pk=pk, sender_id=each.sender) for pk, each in firsts.items())
    touch(firsts, case=F("pk"))
    # What the person wrote before anyone had read the first message belongs to its case too.
    later = possible_follow_ups(
        Entry.objects.filter(message__sender__in=senders - {None}, pk__gt=loose[0].id)
    )
    holders = holders_of(each.id for each in later)
    for each in later:
        first = firsts.get(chosen.get((each.sender, holders.get(each.id)), 0))
        if first and first.id < each.id and each.received_at < first.received_at + WEEK:
            touch([each.id], case=first.id, unread=True)
    return set(firsts)


def start_case(message_ids: Collection[int], like: Case) -> Case:
    """Moves the messages into a case with the owner of `like`."""
    fields = {name: getattr(like, name) for name in ("sender_id", "user_id", "team_id", "resolved_at")}
    case, _is_new = Case.objects.update_or_create(pk=min(message_ids), defaults=fields)
    touch(message_ids, case=case.pk)
    return case


def dissolve(cases: QuerySet[Case]) -> None:
    if ids := list(cases.values_list("pk", flat=True)):
        _loosen(Entry.objects.filter(case__in=ids).values_list("pk", flat=True))
        Case.objects.filter(pk__in=ids).delete()


def _loosen(message_ids: Iterable[int]) -> None:
    touch(message_ids, case=None, unread=False)


@built_once
def live_needs() -> QuerySet[Need]:
    """A message that was set aside keeps its needs, but they ask for nothing."""
    return Need.objects.filter(message__entry__state=State.OPEN)


def without_needs(cases: QuerySet[Case]) -> QuerySet[Case]:
    return cases.filter(~Exists(live_needs().filter(message__entry__case=OuterRef("pk"))))


def tidy(
    message_ids: Collection[int], former_cases: Collection[int] = (), *, is_new_work: bool = False
) -> None:
    """The messages have just left `former_cases`. A case that opens for new work is whole already."""
    with changing():
        loose = live_needs().filter(message__in=list(message_ids), message__entry__case=None)
        opened = open_cases(set(loose.values_list("message", flat=True)), may_join=True)
        if opened == set(message_ids) and is_new_work:
            return
        cases = cases_of(message_ids).in_bulk() | Case.objects.in_bulk(former_cases)
        if not cases:
            return
        members = load(Entry.objects.filter(case__in=list(cases)))
        holders, outcomes = holders_of(each.id for each in members), defaultdict(set)
        for pk, outcome in (
            live_needs().filter(message__entry__case__in=list(cases)).values_list("message", "outcome")
        ):
            outcomes[pk].add(outcome)
        parts: dict[Any, list[Member]] = defaultdict(list)
        for each in members:
            parts[each.case, holders.get(each.id)].append(each)
        kept, seen = set(), set()
        for (case_id, _holders), part in parts.items():
            case, ids = cases[case_id], [each.id for each in part]
            needs = set().union(*(outcomes[pk] for pk in ids))
            # The owner stays with the first part. Another part is a case only if it has needs.
            if needs or (case.owner_key != NOBODY and case_id not in seen):
                case = case if case_id == ids[0] else start_case(ids, case)
                _follow(case, needs, part)
                kept.add(case.pk)
            else:
                _loosen(ids)
            seen.add(case_id)
        if gone := cases.keys() - kept:
            Case.objects.filter(pk__in=gone).delete()
        if holders:
            _close_holds(list(holders))


def _follow(case: Case, outcomes: set[str], members: list[Member]) -> None:
    """A case without needs is resolved when someone says so, or sets all its messages aside."""
    if outcomes:
        is_resolved = outcomes == {Outcome.RESOLVED}
    else:
        is_resolved = bool(case.resolved_at) or all(each.state != State.OPEN for each in members)
    if is_resolved != bool(case.resolved_at):
        Case.objects.filter(pk=case.pk).update(resolved_at=timezone.now() if is_resolved else None)


def _close_holds(message_ids: list[int]) -> None:
    """A restricted need holds the sender's later messages until it is resolved."""
    need = Need.objects.filter(message=OuterRef("message"), category=OuterRef("category"))
    holds = Restriction.objects.filter(Exists(need), message__in=message_ids)
    holds.update(closed=Exists(need.filter(outcome=Outcome.RESOLVED)))
