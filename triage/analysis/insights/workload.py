"""How much waits, and how long people wait for a first response."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
from django.db.models import Min, Q, QuerySet
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from ingest.models import Message, Outgoing
from triage.analysis.insights.census import Census, Scope, shown
from triage.categories.matrix.arrays import Rows
from triage.categories.models import Category, State
from triage.desk.inbox.filters import Status
from triage.desk.inbox.models import Event

MOST_TIMED = 3000
SLOWEST_LISTED = 50
UNSENT = [Outgoing.State.FAILED, Outgoing.State.EXPIRED]
DECISIONS = [Event.Kind.YES, Event.Kind.NO, Event.Kind.UNSURE, Event.Kind.DISMISS, Event.Kind.SPAM]


@dataclass(frozen=True)
class Backlog:
    category: Category
    count: int | None
    oldest: datetime | None
    url: str


@dataclass(frozen=True)
class ResponseTime:
    """`url` lists the slowest messages."""

    kind: str
    label: Promise | str
    count: int
    median_seconds: int
    nine_in_ten_seconds: int
    url: str


def backlog(census: Census, scope: Scope) -> list[Backlog]:
    """What each queue asks to have read now, whatever the period."""
    matrix, judged = census.matrix, census.judged
    is_open = census.allowed & (matrix.state == State.OPEN.value)
    answers = matrix.answered[judged]
    found = []
    for category in [scope.category] if scope.category else census.categories:
        waits = census.wanted[category] & is_open
        waits[judged[answers.has(category.pk)]] = False
        rows = census.in_place(np.flatnonzero(waits), scope.place)
        count = shown(len(rows), category)
        oldest = datetime.fromtimestamp(max(0, int(matrix.received[rows].min())), UTC) if count else None
        url = replace(scope, category=category).inbox_url(state=Status.WAITING, since=None, until=None)
        if count != 0:
            found.append(Backlog(category, count, oldest, url))
    return sorted(found, key=lambda each: -(each.count or 0))


def response_times(census: Census, scope: Scope, rows: Rows) -> list[ResponseTime]:
    """Imported messages are left out: their dates are from before anyone here could act."""
    matrix = census.matrix
    if not len(rows):
        return []
    is_in_scope = np.zeros(len(matrix), bool)
    is_in_scope[rows] = True
    ids = matrix.message_id[rows]
    span = int(ids.min()), int(ids.max())
    known = Q(category=None) | Q(category__in=census.categories)
    decisions = Event.objects.filter(known, kind__in=DECISIONS, message__id__range=span)
    replies = Outgoing.objects.filter(purpose=Outgoing.Purpose.REPLY, in_reply_to__id__range=span).exclude(
        state__in=UNSENT
    )
    found = []
    for kind, label, firsts in [
        ("decision", _("First decision"), _firsts(decisions, "message", "at")),
        ("reply", _("First reply"), _firsts(replies, "in_reply_to", "created_at")),
    ]:
        timed = matrix.rows_of(firsts)
        timed = timed[timed >= 0]
        timed = timed[is_in_scope[timed]]
        if shown(len(timed), scope.category):
            message_ids = matrix.message_id[timed]
            waits = (
                np.array([firsts[pk].timestamp() for pk in message_ids.tolist()]) - matrix.received[timed]
            ).clip(0)
            median, slow = map(round, np.percentile(waits, [50, 90]))
            slowest = ",".join(map(str, message_ids[np.argsort(-waits)[:SLOWEST_LISTED]]))
            found.append(ResponseTime(kind, label, len(timed), median, slow, scope.inbox_url(ids=slowest)))
    return found


def _firsts(things: QuerySet, message: str, moment: str) -> dict[int, datetime]:
    live = things.exclude(**{f"{message}__source": Message.Source.IMPORT})
    return dict(live.values_list(message).annotate(Min(moment)).order_by(f"-{message}_id")[:MOST_TIMED])
