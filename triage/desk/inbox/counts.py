"""How much waits in each of a user's queues and lanes."""

import hashlib
import threading
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar, cast

import numpy as np
from django.core.cache import caches
from django.utils.functional import Promise

from triage.accounts.models import User
from triage.categories.access.visibility import Visibility
from triage.categories.learning.queues import likely_counts
from triage.categories.matrix.arrays import Matrix
from triage.categories.matrix.masks import having_any
from triage.categories.models import Category, State
from triage.categories.scheme import in_tree_order
from triage.desk.inbox.cases.grouping import messages_of
from triage.desk.inbox.cases.owners import owned_by
from triage.desk.inbox.filters import Filters, Lane
from triage.desk.inbox.matching import CASE_LANES, count_cases, due_needs, unsorted_rows
from triage.desk.inbox.selection import Selection

SMALLEST_SHARING_ROWS = 100_000
SHARED_SECONDS = 15

Counted = TypeVar("Counted")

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
    def depth(self) -> int:
        return self.category.depth if self.category else 0


def sidebar_items(selection: Selection) -> list[SidebarItem]:
    is_cleared = any(category.restricted for category in selection.worked)
    lanes = [lane for lane in Lane if lane != Lane.UNSORTED and (is_cleared or lane != Lane.SCREEN)]
    first = [SidebarItem(lane.label, lane=lane.value) for lane in lanes]
    last = [] if selection.user.is_limited else [SidebarItem(Lane.UNSORTED.label, lane=Lane.UNSORTED.value)]
    tree = in_tree_order(category for category in selection.worked if not category.archived)
    return [*first, *(SidebarItem(each.name, each) for each in tree), *last]


class _QueueCounts(NamedTuple):
    """By category id."""

    to_read: dict[int, int]
    to_do: Counter[int]
    unsorted: int


def counted_sidebar_items(user: User) -> list[SidebarItem]:
    everything, visibility = Selection(user, Filters()), Visibility.of(user)
    counts = _shared(everything.matrix, visibility, lambda: _count_queues(everything.matrix, visibility))
    items = sidebar_items(everything)
    for item in items:
        if item.category:
            item.to_read = counts.to_read.get(item.category.pk, 0)
            item.to_do = counts.to_do[item.category.pk]
        elif item.lane == Lane.UNSORTED:
            item.to_read = counts.unsorted
        elif item.lane == Lane.ALL:
            item.to_read = _count_shared_queue(everything)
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


def _shared(matrix: Matrix, key: Hashable, count: Callable[[], Counted]) -> Counted:
    """For counts that need every category's model. On a large matrix, users who see the same share them."""
    if len(matrix) < SMALLEST_SHARING_ROWS:
        return count()
    name = f"counts-{matrix.folder.name}-{hashlib.sha256(repr(key).encode()).hexdigest()}"
    with _counting:
        return cast(Counted, caches["local"].get_or_set(name, count, SHARED_SECONDS))


def _count_shared_queue(everything: Selection) -> int:
    key = Visibility.of(everything.user), tuple(category.pk for category in everything.worked)
    return _shared(
        everything.matrix, key, lambda: everything.count(everything.visible & everything.shared_queue.likely)
    )


def _count_queues(matrix: Matrix, visibility: Visibility) -> _QueueCounts:
    visible = visibility.rows(matrix)
    to_read = likely_counts(matrix, visible)
    held = np.flatnonzero(visible & having_any(matrix, "held") & (matrix.state == State.OPEN.value))
    unread = matrix.held[held] - matrix.answered[held]
    to_read |= {pk: int(np.count_nonzero(unread.has(pk))) for pk in visibility.cleared}
    rows, category_ids = due_needs(matrix)
    pairs = zip(matrix.case[rows][visible[rows]].tolist(), category_ids[visible[rows]].tolist(), strict=True)
    to_do = Counter(category_id for case_id, category_id in set(pairs) if case_id)
    return _QueueCounts(to_read, to_do, int(np.count_nonzero(visible & unsorted_rows(matrix))))
