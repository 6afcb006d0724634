"""The part of a row that colleagues and gateways can change while the list is open."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from django.db.models import Max

from triage.categories.access.visibility import known_categories
from triage.categories.models import Category, State
from triage.desk.inbox.cases.status import CaseStatus, statuses
from triage.desk.inbox.claims import claimants
from triage.desk.inbox.models import Event, Outcome
from triage.desk.inbox.selection import Selection
from triage.desk.inbox.templatetags.messages import due
from triage.desk.inbox.timeline import known_events

MOST_IDS_IN_ROW = 100  # The rest of a longer row is taken to be like these.


@dataclass(frozen=True)
class Badges:
    """Plain values, so that rows with equal ones are drawn only once."""

    is_urgent: bool
    is_held: bool
    state: State
    dots: tuple[tuple[str, str], ...]  # the colour and name of each category that has accepted it
    claimed_by: str
    left_by: str  # what took it out of this list, if it no longer belongs here
    is_unread: bool = False
    status: Outcome | None = None
    due: str = ""
    is_overdue: bool = False
    owner: str = ""

    def with_case(self, case: CaseStatus) -> "Badges":
        return replace(
            self,
            dots=_dots(category for category, _outcome, _ids in case.categories),
            is_unread=case.unread,
            status=case.status,
            due=due(case.due_at) if case.due_at else "",
            is_overdue=case.is_overdue,
            owner=case.case.owner.name if case.case.owner else "",
        )


@dataclass(frozen=True)
class Facts:
    id: int
    version: int
    badges: Badges


class _Row(NamedTuple):
    at: int  # in the matrix
    case: CaseStatus | None
    members: list[int]  # the ids of its messages, and of the others in its case
    has_left: bool


def facts_of(selection: Selection, rows: Sequence[Sequence[int]]) -> dict[int, Facts]:
    """Each row is the ids that it stands for, and is known by the first. A hidden one is left out."""
    matrix, user, shown = selection.matrix, selection.user, _visible(selection, rows)
    events = known_events(user, {pk for row in shown.values() for pk in row.members})
    latest = dict(events.order_by().values_list("message").annotate(Max("pk")))
    versions = {pk: max(latest.get(member, 0) for member in row.members) for pk, row in shown.items()}
    last_ids = [versions[pk] for pk, row in shown.items() if row.has_left]
    last = Event.objects.select_related("user").in_bulk(last_ids) if any(last_ids) else {}
    leads, claimed, known = [row.at for row in shown.values()], claimants(shown, user), known_categories(user)
    found = {}
    for (pk, row), accepted, held in zip(
        shown.items(), matrix.accepted[leads].tolist(), matrix.held[leads].any().tolist(), strict=True
    ):
        left_by = last[versions[pk]].headline if versions[pk] in last else "✓"
        badges = Badges(
            is_urgent=bool(matrix.urgent[row.at]),
            is_held=held,
            state=State(matrix.state[row.at]),
            dots=_dots(each for each in known if each.pk in accepted) if accepted else (),
            claimed_by=claimed.get(pk, ""),
            left_by=left_by if row.has_left else "",
        )
        found[pk] = Facts(pk, versions[pk], badges.with_case(row.case) if row.case else badges)
    return found


def _visible(selection: Selection, rows: Sequence[Sequence[int]]) -> dict[int, _Row]:
    matrix = selection.matrix
    ids = list({pk for row in rows for pk in row[:MOST_IDS_IN_ROW]})
    places = zip(ids, matrix.rows_of(ids).tolist(), strict=True)
    at = {pk: place for pk, place in places if place >= 0 and selection.visible[place]}
    rows = [row for row in rows if row[0] in at]
    case_ids = matrix.case[np.array([at[row[0]] for row in rows], np.intp)].tolist()
    cases, found = statuses(selection.user, case_ids), {}
    for row, case in zip(rows, map(cases.get, case_ids), strict=True):
        own = [pk for pk in row[:MOST_IDS_IN_ROW] if pk in at]
        listed = matrix.known_rows(case.message_ids) if case and selection.lists_cases else map(at.get, own)
        has_left = not any(selection.mask[place] for place in listed)
        found[row[0]] = _Row(at[row[0]], case, [*own, *(case.message_ids if case else ())], has_left)
    return found


def _dots(categories: Iterable[Category]) -> tuple[tuple[str, str], ...]:
    return tuple((str(category.colour), category.name) for category in categories)
