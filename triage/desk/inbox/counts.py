"""How much waits in each of a user's queues and lanes."""

import hashlib
import threading
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
from django.core.cache import caches
from django.utils.functional import Promise

from triage.accounts.models import User
from triage.categories.access.visibility import Visibility
from triage.categories.learning.queues import wanted_rows
from triage.categories.learning.scores import rankers_for
from triage.categories.matrix.arrays import Matrix
from triage.categories.models import Category, State
from triage.desk.inbox.cases.grouping import live_needs, messages_of
from triage.desk.inbox.cases.owners import owned_by
from triage.desk.inbox.filters import Filters, Lane
from triage.desk.inbox.selection import CASE_LANES, Selection, count_cases, unsorted_rows

SMALLEST_SHARING_ROWS = 100_000
SHARED_SECONDS = 15

ICONS = {
    Lane.URGENT: "bolt",
    Lane.SCREEN: "shield-check",
    Lane.MINE: "user",
    Lane.OVERDUE: "clock",
    Lane.UNSURE: "question-mark-circle",
    Lane.UNSORTED: "inbox-stack",
}

_counting = threading.Lock()


@dataclass
class SidebarItem:
    """A category or a lane, as the side bar lists it. Counts are None until they are asked for."""

    name: str | Promise
    category: Category | None = None
    lane: str = ""
    to_read: int | None = None
    to_do: int | None = None
    unread: int = 0

    @property
    def icon(self) -> str:
        return ICONS[Lane(self.lane)]


def sidebar_items(selection: Selection) -> list[SidebarItem]:
    is_cleared = any(category.restricted for category in selection.worked)
    lanes = [lane for lane in Lane if lane != Lane.UNSORTED and (is_cleared or lane != Lane.SCREEN)]
    first = [SidebarItem(lane.label, lane=lane.value) for lane in lanes]
    last = [] if selection.user.is_limited else [SidebarItem(Lane.UNSORTED.label, lane=Lane.UNSORTED.value)]
    return [*first, *(SidebarItem(category.name, category) for category in selection.worked), *last]


class _QueueCounts(NamedTuple):
    """By category id."""

    to_read: dict[int, int]
    to_do: Counter[int]
    unsorted: int


def counted_sidebar_items(user: User) -> list[SidebarItem]:
    everything = Selection(user, Filters())
    items, counts = sidebar_items(everything), _queue_counts(everything.matrix, Visibility.of(user))
    for item in items:
        if item.category:
            item.to_read = counts.to_read.get(item.category.pk, 0)
            item.to_do = counts.to_do[item.category.pk]
        elif item.lane == Lane.UNSORTED:
            item.to_read = counts.unsorted
        else:
            rows = everything.visible & everything.lane_rows(item.lane)
            item.to_read = (
                count_cases(everything.matrix, rows)
                if item.lane in CASE_LANES
                else int(np.count_nonzero(rows))
            )
            if item.lane == Lane.MINE and item.to_read:
                unread = messages_of(owned_by(user)).filter(unread=True).values_list("pk", flat=True)
                item.unread = count_cases(everything.matrix, rows & everything.matrix.mask_of(unread))
    return items


def _queue_counts(matrix: Matrix, visibility: Visibility) -> _QueueCounts:
    """These need every category's model. On a large matrix, users who see the same share a cache."""
    if len(matrix) < SMALLEST_SHARING_ROWS:
        return _count_queues(matrix, visibility)
    key = f"counts-{matrix.folder.name}-{hashlib.sha256(repr(visibility).encode()).hexdigest()}"
    with _counting:
        return cast(
            _QueueCounts,
            caches["local"].get_or_set(key, lambda: _count_queues(matrix, visibility), SHARED_SECONDS),
        )


def _count_queues(matrix: Matrix, visibility: Visibility) -> _QueueCounts:
    visible = visibility.rows(matrix)
    is_open = visible & (matrix.state == State.OPEN.value)
    decided = np.flatnonzero(is_open & matrix.answered.any())
    answered, to_read = matrix.answered[decided], {}
    for ranker in rankers_for(Category.objects.all()):
        wanted, done = wanted_rows(matrix, ranker), decided[answered.has(ranker.category.pk)]
        to_read[ranker.category.pk] = int(np.count_nonzero(wanted & is_open) - np.count_nonzero(wanted[done]))
    due = live_needs().filter(due_at__isnull=False).values_list("message__entry__case", "category").distinct()
    case_ids, category_ids = np.array([row for row in due if row[0]], int).reshape(-1, 2).T
    rows = matrix.rows_of(case_ids)
    to_do = Counter(category_ids[rows >= 0][visible[rows[rows >= 0]]].tolist())
    return _QueueCounts(to_read, to_do, int(np.count_nonzero(visible & unsorted_rows(matrix))))
