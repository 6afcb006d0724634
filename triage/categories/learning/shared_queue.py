"""One queue over all of a reader's categories, in which each message is read once.

A restricted category concerns only the messages that it holds. Its model plays no part, so the other
messages have the same order and suggestions for cleared and uncleared staff.
"""

import zlib
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ranking.shared import KEPT_CODES, listed_codes, ticked_codes
from triage.categories.learning import queues
from triage.categories.learning.queues import Cursor, Keys
from triage.categories.learning.scores import OrderChangedError, keyword_matches, rankers_for
from triage.categories.learning.summaries import Panel
from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.models import Category, State
from triage.categories.scheme import with_ancestors

CHECKSUMS = 100_000
READ_IN_PART, UNREAD, MATCHED, HELD = range(4)  # The tiers, from the last to the first.


class Suggestion(NamedTuple):
    category: Category
    probability: float | None  # None in a restricted category, which is suggested because it holds the row
    ticked: bool
    keyword_match: bool


class _Standing(NamedTuple):
    waiting: Mask
    likely: Mask
    tiers: NDArray[np.uint8]


class SharedQueue:
    """Its masks do not apply the access rule. With a `cursor`, it uses the models of that first page."""

    def __init__(self, matrix: Matrix, categories: Iterable[Category], cursor: Cursor | None = None) -> None:
        self.matrix = matrix
        self.categories = [category for category in categories if not category.archived]
        self._restricted = [category for category in self.categories if category.restricted]
        unrestricted = [category for category in self.categories if not category.restricted]
        self.panel = Panel.of(rankers_for(unrestricted, cursor.version_id // CHECKSUMS if cursor else None))
        if cursor and cursor.version_id != self.version_id:
            raise OrderChangedError

    @property
    def version_id(self) -> int:
        """For a Cursor. It holds the newest version's id, and a checksum that shows if another has gone."""
        newest = max((ranker.version_id for ranker in self.panel.rankers), default=0)
        return newest * CHECKSUMS + zlib.crc32(self.panel.key.encode()) % CHECKSUMS

    def keep_for_paging(self) -> None:
        queues.keep_for_paging(*self.panel.rankers)

    @property
    def waiting(self) -> Mask:
        """Open rows that are still unread in some category. A verdict or an implied no is a reading."""
        return self._standing.waiting

    @property
    def likely(self) -> Mask:
        """The waiting rows that a category wants in which they are unread."""
        return self._standing.likely

    @property
    def leading(self) -> Mask:
        """Keyword matches and held rows, which come before all others."""
        return self._standing.tiers >= MATCHED

    def keys(self, rows: Rows) -> Keys:
        message_ids = self.matrix.message_id.take(rows)
        return queues.ranked_keys(message_ids, self.scores(rows), self._standing.tiers.take(rows))

    def scores(self, rows: Rows) -> NDArray[np.float32]:
        return self._summaries["priority"][rows]

    def matches(self, rows: Rows) -> Mask:
        """Whether each of these rows has a keyword of a category in which it waits."""
        tiers = self._standing.tiers.take(rows)
        matches, held = tiers == MATCHED, tiers == HELD
        matches[held] = [any(each.keyword_match for each in own) for own in self.suggestions(rows[held])]
        return matches

    def suggestions(self, rows: Rows) -> list[list[Suggestion]]:
        """For each row, the best few of the categories in which it is unread. Ticked ones come first."""
        summaries = self._summaries[rows]
        ticked = ticked_codes(summaries, self.panel.trusted)
        found: list[list[Suggestion]] = [[] for _ in rows]
        for category in self._restricted:
            if (held := self._held_rows(category)[rows]).any():
                matches = keyword_matches(self.matrix, category.patterns())
                for at in np.flatnonzero(held).tolist():
                    found[at].append(Suggestion(category, None, True, bool(matches[rows[at]])))
        for at, place in np.argwhere(self._unread_codes(rows, listed_codes(summaries, ticked))).tolist():
            summary = summaries[at]
            category = self.panel.rankers[summary["code"][place]].category
            probability, matched = float(summary["probability"][place]), bool(summary["matched"][place])
            found[at].append(Suggestion(category, probability, bool(ticked[at, place]), matched))
        return [sorted(_without_parents(own), key=lambda each: not each.ticked) for own in found]

    @cached_property
    def _summaries(self) -> NDArray:
        return self.panel.summaries(self.matrix)

    @cached_property
    def _standing(self) -> _Standing:
        matrix, summaries, ids = self.matrix, self._summaries, self.panel.category_ids.tolist()
        is_open = matrix.state == State.OPEN.value
        waiting = is_open & ~matrix.read.has_all(*ids)
        # The best code is a keyword match if any is, and is wanted if any is.
        matched, wanted = summaries["matched"][:, 0].copy(), summaries["wanted"][:, 0].copy()
        begun = waiting & matrix.read.has(*ids)
        rows = np.flatnonzero(begun & wanted)
        theirs = summaries[rows]
        unread = self._unread_codes(rows, theirs["wanted"])
        # Where even the last code that is kept is wanted, there may be more.
        wanted[rows] = unread.any(axis=1) | (theirs["wanted"][:, -1] & (len(ids) > KEPT_CODES))
        matched[rows] = (unread & theirs["matched"]).any(axis=1)
        tiers = np.full(len(matrix), UNREAD, np.uint8)
        tiers[begun & ~wanted], tiers[matched & waiting] = READ_IN_PART, MATCHED
        for category in self._restricted:
            tiers[is_open & self._held_rows(category)] = HELD
        return _Standing(waiting | (tiers == HELD), (waiting & wanted) | (tiers == HELD), tiers)

    def _held_rows(self, category: Category) -> Mask:
        return self.matrix.held.has(category.pk) & ~self.matrix.answered.has(category.pk)

    def _unread_codes(self, rows: Rows, asked: Mask) -> Mask:
        """Of some codes [rows, codes] in the rows' summaries, those in which the row is unread."""
        unread, at = asked.copy(), np.nonzero(asked)
        codes = self._summaries["code"][rows[at[0]], at[1]]
        unread[at] = ~self.matrix.read.has_each(self.panel.category_ids.tolist(), rows[at[0]], codes)
        return unread


def _without_parents(suggestions: list[Suggestion]) -> list[Suggestion]:
    """A yes counts for the parents, so those of a ticked category need no tick."""
    above = {parent for each in suggestions if each.ticked for parent in with_ancestors(each.category)[1:]}
    return [each for each in suggestions if each.category not in above or each.category.restricted]
