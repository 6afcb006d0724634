"""The messages that match some filters, in order and a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from ingest.models import Message
from triage.accounts.audit import audit_views
from triage.categories.access.visibility import (
    visible_among,
)
from triage.categories.learning import queues
from triage.categories.learning.orders import ByDate, ByScore, Order
from triage.categories.learning.queues import Cursor
from triage.categories.learning.shared_queue import Suggestion
from triage.categories.matrix.arrays import Rows
from triage.desk.inbox.filters import Lane
from triage.desk.inbox.matching import Matching


@dataclass(frozen=True)
class Found:
    message: Message
    row: int
    score: float | None
    keyword_match: bool | None
    suggestions: Sequence[Suggestion] = ()  # in the shared queue


class Selection(Matching):
    """`page` and `ordered_ids` put the `mask` in order."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        """Frees the masks. A template's context is a cycle, and would keep them until the collector came."""
        vars(self).clear()

    def page(self, limit: int) -> tuple[list[Found], str | None]:
        """Some messages, fetched through the access rule, and the cursor for those after them."""
        rows = self._ordered(limit + 1)
        keys = self._order.keys(rows)
        next_cursor = str(Cursor(self._keep_order(), int(keys[limit - 1]))) if len(rows) > limit else None
        return self.fetch(rows[:limit]), next_cursor

    def ordered_ids(self) -> np.ndarray:
        """Every message id, for exports. Fetch them with `visible_messages`."""
        return self.matrix.message_id[self._ordered(None)]

    def fetch(self, rows: Rows) -> list[Found]:
        message_ids = self.matrix.message_id[rows].tolist()
        messages = {message.pk: message for message in visible_among(self.user, message_ids)}
        scores = matches = [None] * len(rows)
        suggestions: list[list[Suggestion]] = [[] for _ in rows]
        if self.is_shared:
            queue = self.shared_queue
            suggestions = queue.suggestions(rows)
            if self.is_ranked:
                scores, matches = queue.scores(rows).tolist(), queue.matches(rows).tolist()
        elif self.ranker and self.is_ranked:
            scores = self.ranker.scores(self.matrix)[rows].tolist()
            matches = self.ranker.matches(self.matrix)[rows].tolist()
        found = [
            Found(messages[pk], row, score, match, own)
            for pk, row, score, match, own in zip(
                message_ids, rows.tolist(), scores, matches, suggestions, strict=True
            )
            if pk in messages
        ]
        held = compress(message_ids, self.matrix.held[rows].any())
        audit_views(self.user, [pk for pk in held if pk in messages])
        return found

    def _keep_order(self) -> int:
        """Keeps the models of this page for the next ones, and gives the id that names them in a cursor."""
        if not self.is_ranked:
            return 0
        if self.ranker:
            queues.keep_for_paging(self.ranker)
            return self.ranker.version_id
        self.shared_queue.keep_for_paging()
        return self.shared_queue.version_id

    def _ordered(self, limit: int | None) -> Rows:
        return self._order.first(self.mask, limit, self.cursor.key if self.cursor else None)

    @cached_property
    def _order(self) -> Order:
        matrix, lane, order = self.matrix, self.filters.lane, self.filters.order
        if self.is_ranked:
            return queues.queue_order(matrix, self.ranker) if self.ranker else self.shared_queue.order
        if lane == Lane.URGENT and not order:
            return ByScore(matrix, matrix.urgency)
        return ByDate(matrix, oldest_first=order == "oldest" or (lane == Lane.OVERDUE and not order))
