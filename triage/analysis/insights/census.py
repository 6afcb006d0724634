"""Which messages count, and in which categories. Every figure starts from here."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from numpy.typing import NDArray

from triage.accounts.models import User
from triage.categories.access.visibility import unrestricted_rows, worked_categories
from triage.categories.learning.queues import wanted_rows
from triage.categories.learning.scores import rankers_for
from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.category_sets import CategorySets
from triage.categories.models import Category, State
from triage.categories.scheme import linked, with_descendants
from triage.desk.inbox.filters import Filters
from triage.desk.inbox.matching import start_of
from triage.desk.inbox.selection import Selection
from triage.detection.places.atlas import Site, current_atlas

# In a restricted category, a count below this could point to a person.
SMALLEST_SHOWN = 5
DAY = timedelta(days=1)


class Basis(models.TextChoices):
    """The values are the inbox's states, so that a figure's link lists what it counted."""

    LIKELY = "likely", _("Keyword matches")
    ACCEPTED = "accepted", _("Confirmed")


@dataclass(frozen=True)
class Scope:
    since: date
    until: date
    place: Site | None = None
    category: Category | None = None
    basis: str = Basis.LIKELY.value

    @property
    def days(self) -> int:
        return (self.until - self.since).days + 1

    def inbox_url(self, **more: object) -> str:
        query = {
            "category": self.category and self.category.slug,
            "state": self.category and self.basis,
            "place": self.place and self.place.id,
            "since": self.since,
            "until": self.until,
        } | more
        return (
            f"{reverse('inbox:inbox')}?{urlencode({name: value for name, value in query.items() if value})}"
        )


class Area(NamedTuple):
    site: Site
    is_district: bool = True
    is_rest: bool = False  # It stands for the place without the other areas that lie in it.

    @property
    def name(self) -> str:
        return str(_("%s (no more exact place)")) % self.site.name if self.is_rest else self.site.name


class Census:
    """The rows that a reader may count, and the categories that they may learn of.

    For someone with limits, `allowed` is their own work, and `readable` is all that they may see.
    """

    def __init__(
        self,
        matrix: Matrix,
        allowed: Mask,
        categories: list[Category],
        basis: str,
        readable: Mask | None = None,
    ) -> None:
        self.readable = allowed if readable is None else readable
        self.matrix, self.allowed, self.categories, self.basis = matrix, allowed, categories, basis
        self.atlas = current_atlas()
        self.is_unrestricted = unrestricted_rows(matrix)
        self._members: dict[tuple[Category, str], Rows] = {}
        self._readable_rows: dict[tuple, Rows] = {}

    @classmethod
    def for_user(cls, user: User, basis: str) -> "Census":
        everything = Selection(user, Filters())
        return cls(everything.matrix, everything.mask, worked_categories(user), basis, everything.visible)

    @classmethod
    def for_outsiders(cls, basis: str) -> "Census":
        matrix = current_matrix()
        categories = [each for each in linked(Category.objects.all()) if not each.restricted]
        return cls(matrix, unrestricted_rows(matrix), categories, basis)

    @cached_property
    def wanted(self) -> dict[Category, Mask]:
        return {ranker.category: wanted_rows(self.matrix, ranker) for ranker in rankers_for(self.categories)}

    @cached_property
    def judged(self) -> Rows:
        """Few rows have a verdict, so looking at those alone spares a pass for each category."""
        return np.flatnonzero(self.matrix.answered.any())

    @cached_property
    def _verdicts(self) -> tuple[CategorySets, CategorySets]:
        return self.matrix.accepted[self.judged], self.matrix.rejected[self.judged]

    @cached_property
    def _without_spam(self) -> Mask:
        return self.readable & (self.matrix.state != State.SPAM.value)

    def without_restricted(self) -> "Census":
        categories = [each for each in self.categories if not each.restricted]
        allowed, readable = self.allowed & self.is_unrestricted, self.readable & self.is_unrestricted
        return Census(self.matrix, allowed, categories, self.basis, readable)

    def members(self, category: Category | None, basis: str = "") -> Rows:
        """The rows in a category or in one below it, or all of them."""
        if category is None:
            return self._everything
        key = category, basis or self.basis
        if key not in self._members:
            self._members[key] = self._members_of(*key)
        return self._members[key]

    def _members_of(self, category: Category, basis: str) -> Rows:
        judged, (accepted_in, rejected_in) = self.judged, self._verdicts
        family = [each for each in with_descendants(category) if each == category or each in self._known]
        accepted = judged[accepted_in.has(*(each.pk for each in family))]
        if basis == Basis.ACCEPTED:
            return accepted[self.readable[accepted]]
        is_likely = np.zeros(len(self.matrix), bool)
        for each in family:
            wanted = self.wanted[each].copy()
            wanted[judged[rejected_in.has(each.pk)]] = False
            is_likely |= wanted
        is_likely[accepted] = True
        return np.flatnonzero(is_likely & self._without_spam)

    @cached_property
    def _known(self) -> set[Category]:
        return set(self.categories)

    @cached_property
    def _everything(self) -> Rows:
        return np.flatnonzero(self.allowed)

    def in_place(self, rows: Rows, place: Site | None) -> Rows:
        return rows if place is None else rows[self.parts_of(rows, [place]) == 0]

    def in_period(self, rows: Rows, since: date, until: date) -> Rows:
        received = self.matrix.received[rows]
        return rows[(received >= start_of(since)) & (received < start_of(until + DAY))]

    def rows(self, scope: Scope) -> Rows:
        return self.in_place(
            self.in_period(self.members(scope.category), scope.since, scope.until), scope.place
        )

    def readable_rows(self, since: date, until: date, place: Site | None = None) -> Rows:
        """All that the reader may see in the period and the place, in any category or in none."""
        key = since, until, place and place.id
        if key not in self._readable_rows:
            rows = self.in_period(np.flatnonzero(self.readable), since, until)
            self._readable_rows[key] = self.in_place(rows, place)
        return self._readable_rows[key]

    def areas(self, place: Site | None) -> list[Area]:
        """Every place in `place` lies in one: a district, or else what is left around and beside those."""
        districts = self.atlas.districts(place)
        ids = {site.id for site in districts}
        around = self.atlas.around(ids) - ids
        others = [
            Area(site, is_district=False, is_rest=site.id in around)
            for site in self.atlas.within(place)
            if site.id not in ids and (site.parent_id is None or site.parent_id in around)
        ]
        return [*map(Area, districts), *others]

    def parts_of(self, rows: Rows, parts: list[Site]) -> NDArray[np.int32]:
        """For each row, the innermost of `parts` that it lies in, or `len(parts)` for none."""
        part_by_place = np.full(max(self.atlas.sites, default=0) + 2, len(parts), np.int32)
        inside = [[site.id for site in self.atlas.within(part)] for part in parts]
        for index in sorted(range(len(parts)), key=lambda index: -len(inside[index])):
            part_by_place[inside[index]] = index
        return part_by_place.take(self.matrix.place[rows], mode="clip")

    def periods_of(self, rows: Rows, starts: list[date]) -> NDArray[np.intp]:
        """For each row, the last of `starts` that is not after its day."""
        return np.searchsorted([start_of(day) for day in starts], self.matrix.received[rows], "right") - 1

    def last_day(self) -> date | None:
        """The day of the newest message, up to today."""
        received = self.matrix.received
        is_past = self.allowed & (received > 0) & (received < start_of(timezone.localdate() + DAY))
        if newest := int(received.max(initial=0, where=is_past)):
            return datetime.fromtimestamp(newest, timezone.get_current_timezone()).date()
        return None


def shown(count: int | np.integer, category: Category | None) -> int | None:
    """None stands for a hidden count. Zero is hidden too, or the others would stand out."""
    return None if category and category.restricted and count < SMALLEST_SHOWN else int(count)
