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

from ranking.shared import listed_codes, ticked_codes
from triage.categories.learning import queues
from triage.categories.learning.orders import ByScore
from triage.categories.learning.queues import Cursor
from triage.categories.learning.scores import OrderChangedError, keyword_matches, rankers_for
from triage.categories.learning.summaries import Panel
from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.matrix.masks import followed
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
    read_in_part: Mask
    matched: Mask
    held: Mask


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

    @cached_property
    def order(self) -> ByScore:
        standing = self._standing
        tiers = ~standing.read_in_part * np.uint8(UNREAD)
        np.maximum(tiers, standing.matched * np.uint8(MATCHED), out=tiers)
        np.maximum(tiers, standing.held * np.uint8(HELD), out=tiers)
        return ByScore(self.matrix, self._summaries["priority"], tiers)

    def scores(self, rows: Rows) -> NDArray[np.float32]:
        return self._summaries["priority"][rows]

    def matches(self, rows: Rows) -> Mask:
        """Whether each of these rows has a keyword of a category in which it waits."""
        matches, held = self._standing.matched[rows], self._standing.held[rows]
        matches[held] = [any(each.keyword_match for each in own) for own in self.suggestions(rows[held])]
        return matches

    def suggestions(self, rows: Rows) -> list[list[Suggestion]]:
        """For each row, the best few of the categories in which it is unread. Ticked ones come first."""
        codes = self.panel.best_codes(self.matrix, rows)
        ticked = ticked_codes(codes, self.panel.trusted)
        found: list[list[Suggestion]] = [[] for _ in rows]
        for category in self._restricted:
            if (held := self._held_rows(rows, category)).any():
                matches = keyword_matches(self.matrix, category.patterns())
                for at in np.flatnonzero(held).tolist():
                    found[at].append(Suggestion(category, None, True, bool(matches[rows[at]])))
        listed = self.panel.unread_codes(codes, self.matrix.read[rows], listed_codes(codes, ticked))
        for at, place in np.argwhere(listed).tolist():
            category = self.panel.rankers[codes["code"][at, place]].category
            probability, matched = float(codes["probability"][at, place]), bool(codes["matched"][at, place])
            found[at].append(Suggestion(category, probability, bool(ticked[at, place]), matched))
        return [sorted(_without_parents(own), key=lambda each: not each.ticked) for own in found]

    @cached_property
    def _summaries(self) -> NDArray:
        return self.panel.summaries(self.matrix)

    @cached_property
    def _standing(self) -> _Standing:
        matrix, _ = self.matrix, self._summaries  # They may take long, so they are not made under a lock.
        is_open = matrix.state == State.OPEN.value
        waiting, wanted, begun, matched = followed(matrix, ("standing", self.panel.key), self._open_standing)
        ids = tuple(category.pk for category in self._restricted)
        held = is_open & followed(
            matrix, ("unanswered holds", ids), lambda rows: self._held_rows(rows, *self._restricted)
        )
        waiting &= is_open
        return _Standing(
            waiting | held, (waiting & wanted) | held, begun & waiting & ~wanted, matched & waiting, held
        )

    def _open_standing(self, rows: Rows | slice) -> Mask:
        """In the unrestricted categories: whether each row is unread, wanted, partly read, and matched."""
        summaries, read, ids = self._summaries[rows], self.matrix.read[rows], self.panel.category_ids.tolist()
        waiting = ~read.has_all(*ids)
        matched, wanted = summaries["matched"].copy(), summaries["wanted"].copy()
        begun = waiting & read.has(*ids)
        at = np.flatnonzero(begun & wanted)
        theirs = summaries.take(at)
        wanted[at] = self.panel.has_unread(theirs["all_wanted"], read[at])
        matched[at] = self.panel.has_unread(theirs["all_matched"], read[at])
        return np.stack([waiting, wanted, begun, matched])

    def _held_rows(self, rows: Rows | slice, *categories: Category) -> Mask:
        """Which of the rows one of these categories holds and has not answered."""
        return (self.matrix.held[rows] - self.matrix.answered[rows]).has(*(each.pk for each in categories))


def _without_parents(suggestions: list[Suggestion]) -> list[Suggestion]:
    """A yes counts for the parents, so those of a ticked category need no tick."""
    above = {parent for each in suggestions if each.ticked for parent in with_ancestors(each.category)[1:]}
    return [each for each in suggestions if each.category not in above or each.category.restricted]
