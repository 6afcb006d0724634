"""Which messages one user gets for some filters."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import cast

import numpy as np
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.functional import cached_property
from numpy.typing import NDArray

from ingest.bulk import columns_of
from ingest.id_lists import id_list
from lexicons.languages import language_codes, language_number
from triage.accounts.models import User
from triage.categories.access.restrictions import unreviewed_holds
from triage.categories.access.visibility import (
    known_categories,
    visible_message,
    visible_rows,
    with_slug,
    worked_categories,
)
from triage.categories.learning import queues
from triage.categories.learning.queues import Cursor
from triage.categories.learning.scores import Ranker, rankers_for
from triage.categories.learning.shared_queue import SharedQueue
from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.masks import followed, having, in_cases, received_from
from triage.categories.models import Answer, Category, Entry, State, Verdict
from triage.categories.scheme import with_descendants
from triage.core.request_cache import once_per_request
from triage.desk.inbox.cases.needs import overdue_message_ids
from triage.desk.inbox.cases.owners import owned_by, owner_fields
from triage.desk.inbox.filters import Filters, Lane, Status
from triage.desk.inbox.models import NOBODY, Case, Need, Outcome
from triage.desk.inbox.searching import query_rows
from triage.desk.inbox.signals import finding_referred
from triage.fields.values import matching_rows
from triage.gazetteer.hierarchy import places_within

LONG_AGO = datetime.min.replace(tzinfo=UTC)
SET_ASIDE = {
    Status.DISMISSED: State.DISMISSED,
    Status.SPAM: State.SPAM,
    Status.NOT_REVIEWED: State.NOT_REVIEWED,
}


CASE_LANES = (Lane.MINE, Lane.OVERDUE)
CASE_STATES = (
    Status.TO_DO,
    Status.OPEN_CASE,
    Status.NEEDS_REPLY,
    Status.NEEDS_ACTION,
    Status.REFERRED,
    Status.RESOLVED,
)

# The side bar has a selection of its own.
_matrix, _visible_rows = once_per_request(current_matrix), once_per_request(visible_rows)


class Matching:
    """`mask` has the rows of `matrix` that the user may see and that fit the filters."""

    def __init__(self, user: User, filters: Filters, cursor: str = "") -> None:
        self.user, self.filters = user, filters
        self.cursor = Cursor.parse(cursor) if cursor else None
        self.worked = worked_categories(user)
        self.category = with_slug(self.worked, filters.category) if filters.category else None
        self.status = filters.state or (Status.WAITING if self.category and not filters.lane else Status.ANY)
        self.matrix = _matrix()

    @cached_property
    def ranker(self) -> Ranker | None:
        return queues.ranker_at(self.category, self.cursor) if self.category and not self.is_shared else None

    @cached_property
    def shared_queue(self) -> SharedQueue:
        return SharedQueue(self.matrix, self.categories, self.cursor if self.is_ranked else None)

    @property
    def is_shared(self) -> bool:
        return self.filters.lane == Lane.ALL

    @property
    def is_queue(self) -> bool:
        return self.is_shared or (bool(self.category) and self.status == Status.WAITING)

    @property
    def is_ranked(self) -> bool:
        return self.is_queue and not self.filters.order

    @property
    def lists_cases(self) -> bool:
        """The page then gives each case one row, and counts cases."""
        return self.filters.lane in CASE_LANES or self.status in CASE_STATES

    @property
    def categories(self) -> list[Category]:
        """Those whose verdicts and outcomes count here."""
        return [self.category] if self.category else self.worked

    @cached_property
    def visible(self) -> Mask:
        return _visible_rows(self.user, self.matrix)

    @cached_property
    def undated_mask(self) -> Mask:
        filters, matrix = self.filters, self.matrix
        mask = self.visible.copy() if self.status == Status.ANY else self.visible & self._status_rows()
        if filters.lane:
            mask &= self.lane_rows(filters.lane)
        elif self.user.is_limited and not self.category and not filters.ids:
            mask &= self._own_rows()
        if filters.q:
            mask &= query_rows(self.user, matrix, filters.q, is_first_page=not self.cursor)
        if filters.place:
            places = tuple(places_within(filters.place))
            mask &= followed(matrix, ("place", places), lambda rows: np.isin(matrix.place[rows], places))
        if filters.gateway:
            mask &= matrix.gateway == filters.gateway
        if filters.assignee:
            mask &= self._assignee_rows(filters.assignee)
        if filters.language:
            mask &= matrix.language == language_number(*language_codes([filters.language]))
        if filters.partner:
            mask &= self._partner_rows(filters.partner)
        if filters.field:
            mask &= matching_rows(self.user, matrix, filters.field)
        if filters.sender_of:
            mask &= matrix.sender == (visible_message(self.user, filters.sender_of).sender_id or -1)
        if filters.ids:
            mask &= matrix.mask_of(map(int, filters.ids.split(",")))
        return mask

    @cached_property
    def mask(self) -> Mask:
        mask = self.undated_mask
        if self.filters.since:
            mask = mask & received_from(self.matrix, start_of(self.filters.since))
        if self.filters.until:
            mask = mask & ~received_from(self.matrix, start_of(self.filters.until, time.max) + 1)
        return mask

    @cached_property
    def asked_for(self) -> Mask:
        """What the heading counts, ignoring dates. In a queue, that is only the likely messages."""
        if self.is_shared:
            return self.undated_mask & self.shared_queue.likely
        if self.ranker and self.is_queue:
            return self.undated_mask & queues.wanted_rows(self.matrix, self.ranker)
        return self.undated_mask

    def lane_rows(self, lane: str) -> Mask:
        matrix, user = self.matrix, self.user
        is_open = matrix.state == State.OPEN.value
        if lane == Lane.URGENT:
            return queues.urgent_rows(matrix)
        if lane == Lane.ALL:
            return self.shared_queue.waiting
        if lane == Lane.SCREEN:
            restricted = [category for category in self.categories if category.restricted]
            return self._rows_of(unreviewed_holds().filter(category__in=restricted))
        if lane == Lane.OVERDUE:
            return is_open & matrix.mask_of(
                overdue_message_ids(user, self.categories, with_own=not self.category)
            )
        if lane == Lane.UNSURE:
            return self._unsure_rows(is_open & self._has("unsure"))
        if lane == Lane.MINE:
            has_news = Exists(Entry.objects.filter(case=OuterRef("pk"), unread=True))
            return is_open & self._rows_in(owned_by(user).filter(Q(resolved_at=None) | has_news))
        if user.is_limited:
            raise PermissionDenied
        return unsorted_rows(matrix)

    def _has(self, column: str) -> Mask:
        return having(self.matrix, column, *(category.pk for category in self.categories))

    def _rows_of(self, things: QuerySet) -> Mask:
        return self.matrix.mask_of(*columns_of(things, "message_id"))

    def _rows_in(self, cases: QuerySet[Case]) -> Mask:
        return self._case_rows(*columns_of(cases, "pk"))

    def _case_rows(self, case_ids: Sequence[int] | NDArray) -> Mask:
        mask = np.zeros(len(self.matrix), bool)
        if len(case_ids):
            rows = np.flatnonzero(in_cases(self.matrix))
            mask[rows[np.isin(self.matrix.case[rows], case_ids, kind="table")]] = True
        return mask

    def _unsure_rows(self, doubted: Mask) -> Mask:
        """A doubt is settled once the message is accepted anywhere, or its case is resolved."""
        if len(taken := self.matrix.message_id[doubted & in_cases(self.matrix)]):
            verdicts = Verdict.objects.filter(category__in=known_categories(self.user))
            later_yes = verdicts.filter(message=OuterRef("message"), answer=Answer.YES, pk__gt=OuterRef("pk"))
            is_resolved = Exists(
                Case.objects.filter(pk=OuterRef("message__entry__case")).exclude(resolved_at=None)
            )
            doubts = verdicts.filter(
                ~Exists(later_yes), ~is_resolved, answer=Answer.UNSURE, message__in=taken.tolist()
            )
            return doubted & (~in_cases(self.matrix) | self._rows_of(doubts))
        return doubted

    def _own_rows(self) -> Mask:
        """For someone with limits: their categories' messages, what they accepted or own, and those cases."""
        own_yes = Verdict.objects.filter(message=OuterRef("message"), user=self.user, answer=Answer.YES)
        accepted = self._rows_of(Need.objects.filter(Exists(own_yes)).exclude(category__in=self.worked))
        mask = self._likely_rows() | accepted | self._rows_in(owned_by(self.user))
        return self.with_cases(mask, self._has("accepted") | accepted)

    def with_cases(self, mask: Mask, members: Mask) -> Mask:
        """The mask, and every message that shares a case with one of `members`."""
        return mask | self._case_rows(self.matrix.case[members & in_cases(self.matrix)])

    def _partner_rows(self, partner_id: int) -> Mask:
        answers = finding_referred.send(Case, user=self.user, partner_id=partner_id)
        return self.matrix.mask_of(pk for _receiver, ids in answers for pk in cast(list[int], ids))

    @cached_property
    def _family(self) -> list[Category]:
        """A yes counts for the parents, so a category lists what those under it have accepted."""
        if self.category is None:
            return self.worked
        return [each for each in with_descendants(self.category) if each in self.worked]

    def _accepted_rows(self) -> Mask:
        return having(self.matrix, "accepted", *(category.pk for category in self._family))

    def _likely_rows(self) -> Mask:
        mask = self._accepted_rows()
        for ranker in rankers_for(self._family):
            is_rejected = having(self.matrix, "rejected", ranker.category.pk)
            mask |= queues.wanted_rows(self.matrix, ranker) & ~is_rejected
        return mask

    def _status_rows(self) -> Mask:
        matrix, status = self.matrix, Status(self.status)
        if status == Status.WAITING:
            if self.category:
                return queues.waiting_rows(matrix, self.category)
            return (matrix.state == State.OPEN.value) & ~self._has("accepted") & ~self._has("rejected")
        if status == Status.LIKELY:
            return self._likely_rows() & (matrix.state != State.SPAM.value)
        if status in SET_ASIDE:
            return matrix.state == SET_ASIDE[status].value
        if status == Status.ACCEPTED:
            return self._accepted_rows()
        if status in (Status.REJECTED, Status.UNSURE):
            return self._has(status.value)
        if status == Status.OPEN_CASE:
            return self._rows_in(Case.objects.filter(resolved_at=None))
        if status != Status.TO_DO:
            return self._rows_of(Need.objects.filter(category__in=self.categories, outcome=Outcome(status)))
        rows, category_ids = due_needs(matrix)
        rows = rows[np.isin(category_ids, [category.pk for category in self.categories])]
        # An unread follow-up is something to do too, and brings its case to the top.
        cases = np.unique(matrix.case[rows]).tolist()
        mask = self._rows_of(Entry.objects.filter(case__in=id_list(cases), unread=True))
        mask[rows] = True
        return mask

    def _assignee_rows(self, assignee: str) -> Mask:
        if assignee == NOBODY:
            return ~self._rows_in(Case.objects.exclude(user=None, team=None))
        return self._rows_in(Case.objects.filter(**owner_fields(assignee)))

    def count(self, mask: Mask) -> int:
        return count_cases(self.matrix, mask) if self.lists_cases else int(np.count_nonzero(mask))


def due_needs(matrix: Matrix) -> tuple[Rows, NDArray[np.int64]]:
    """The row and the category's id of each need that has a due time, on a message that is open."""
    # With a range and no join, SQLite uses the index, and so skips all that was resolved.
    due = Need.objects.filter(due_at__gt=LONG_AGO)
    message_ids, category_ids = np.array(columns_of(due, "message", "category"), np.int64)
    rows = matrix.rows_of(message_ids)
    is_live = rows >= 0
    is_live[is_live] = matrix.state[rows[is_live]] == State.OPEN.value
    return rows[is_live], category_ids[is_live]


def count_cases(matrix: Matrix, mask: Mask) -> int:
    """A message without a case counts as one."""
    cases = matrix.case[mask]
    return int(np.count_nonzero(np.diff(np.sort(cases), prepend=0)) + np.count_nonzero(cases == 0))


def unsorted_rows(matrix: Matrix) -> Mask:
    return queues.unsorted_rows(matrix) & ~in_cases(matrix)


def start_of(day: date, clock: time = time.min) -> int:
    day = min(max(day, date(1900, 1, 1)), date(9000, 1, 1))
    return int(datetime.combine(day, clock, timezone.get_current_timezone()).timestamp())
