"""How much waits in each of a user's queues and lanes."""

from dataclasses import dataclass

import numpy as np
from django.utils.functional import Promise

from triage.accounts.models import User
from triage.categories.access import worked_categories
from triage.categories.matrix_cache import lagging_matrix
from triage.categories.models import Category, State
from triage.categories.queues import wanted_rows
from triage.categories.scores import rankers_for
from triage.inbox.filters import Filters, Lane
from triage.inbox.models import Case
from triage.inbox.selection import Selection


@dataclass
class Shelf:
    """A category or a lane, as the side bar lists it. Counts are None until they are asked for."""

    name: str | Promise
    category: Category | None = None
    lane: str = ""
    to_read: int | None = None
    to_do: int | None = None


def shelves_for(user: User) -> list[Shelf]:
    first = [Shelf(lane.label, lane=lane.value) for lane in Lane if lane != Lane.UNSORTED]
    last = [] if user.is_limited else [Shelf(Lane.UNSORTED.label, lane=Lane.UNSORTED.value)]
    return [*first, *(Shelf(category.name, category) for category in worked_categories(user)), *last]


def counted_shelves(user: User) -> list[Shelf]:
    shelves, everything = shelves_for(user), Selection(user, Filters(), matrix=lagging_matrix())
    matrix, visible = everything.matrix, everything.visible
    by_category = {shelf.category: shelf for shelf in shelves if shelf.category}
    is_open = visible & (matrix.state == State.OPEN.value)
    answers = matrix.accepted | matrix.rejected | matrix.unsure
    decided = np.flatnonzero(is_open & (answers != 0))
    due = np.array(Case.objects.filter(due_at__isnull=False).values_list("message", "category"), int).reshape(
        -1, 2
    )
    due_rows = matrix.rows_of(due[:, 0])
    due_categories = due[due_rows >= 0, 1][visible[due_rows[due_rows >= 0]]]
    for ranker in rankers_for(by_category):
        wanted, shelf = wanted_rows(matrix, ranker), by_category[ranker.category]
        done = decided[(answers[decided] & ranker.category.bit) != 0]
        shelf.to_read = int(np.count_nonzero(wanted & is_open) - np.count_nonzero(wanted[done]))
        shelf.to_do = int(np.count_nonzero(due_categories == ranker.category.pk))
    for shelf in shelves:
        if shelf.lane:
            shelf.to_read = int(np.count_nonzero(visible & everything.lane_rows(shelf.lane)))
    return shelves


def asked_for(selection: Selection) -> np.ndarray:
    """The part of a selection that its heading counts: in a queue, what stands above the fold."""
    if selection.ranker and selection.status == "waiting":
        return wanted_rows(selection.matrix, selection.ranker)
    return np.ones(len(selection.matrix), bool)


def arrivals(selection: Selection, after_id: int) -> int:
    return int(
        np.count_nonzero(selection.mask & asked_for(selection) & (selection.matrix.message_id > after_id))
    )
