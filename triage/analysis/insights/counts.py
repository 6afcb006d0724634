"""How many messages of a selection are in a category: confirmed, keyword matches, and an estimate."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ranking.counting import LEFT_OUT, Survey
from triage.analysis.insights.census import Basis, Census, Scope, shown
from triage.categories.matrix.arrays import Mask, Rows
from triage.categories.models import Category
from triage.desk.quality.surveys import Surveys


@dataclass(frozen=True)
class Count:
    """The first two are None where they are hidden, and the next three where there is no estimate."""

    confirmed: int | None
    keyword_matches: int | None
    estimate: int | None = None
    low: int | None = None
    high: int | None = None


class Counter:
    """Go through the categories one by one, since only the last one's arrays are kept.

    Rows that were chosen by their verdicts or outcomes are no fair part of a sample: pass `estimates=False`.
    """

    def __init__(self, census: Census, *, estimates: bool = True) -> None:
        self.census = census
        self._surveys = Surveys(census.matrix, census.categories if estimates else [])
        self.survey = lru_cache(maxsize=1)(self._survey)
        self._members = lru_cache(maxsize=2)(self._mask)

    def rows(self, scope: Scope) -> Rows:
        return self.census.readable_rows(scope.since, scope.until, scope.place)

    def confirmed(self, category: Category) -> Mask:
        return self._members(category, Basis.ACCEPTED)

    def keyword_matches(self, category: Category) -> Mask:
        return self._members(category, Basis.LIKELY)

    def shares(self, category: Category) -> NDArray[np.float32] | None:
        """What each row adds to an estimate. A held message counts only once it is confirmed."""
        if survey := self.survey(category):
            return np.where(survey.states == LEFT_OUT, self.confirmed(category), survey.shares)
        return None

    def count(self, category: Category, rows: Rows) -> Count:
        confirmed = rows[self.confirmed(category)[rows]]
        matches = np.count_nonzero(self.keyword_matches(category)[rows])
        known = shown(len(confirmed), category), shown(matches, category)
        if not (survey := self.survey(category)) or not (interval := survey.estimate(rows)):
            return Count(*known)
        held = int(np.count_nonzero(survey.states[confirmed] == LEFT_OUT))
        return Count(*known, *(each + held for each in interval))

    def by_group(self, category: Category, rows: Rows, groups: NDArray, size: int) -> list[Count]:
        """`groups` has a number for each of the rows. Those from 0 to `size - 1` are counted."""
        return [self.count(category, part) for part in split_rows(rows, groups, size)]

    def _survey(self, category: Category) -> Survey | None:
        # What a restricted category holds is never sampled, so an estimate would leave out the most.
        return None if category.restricted else self._surveys.of(category)

    def _mask(self, category: Category, basis: str) -> Mask:
        mask = np.zeros(len(self.census.matrix), bool)
        mask[self.census.members(category, basis)] = True
        return mask


def split_rows(rows: Rows, groups: NDArray, size: int) -> list[Rows]:
    order = np.argsort(groups, kind="stable")
    return np.split(rows[order], np.searchsorted(groups[order], np.arange(size + 1)))[1:-1]
