"""Counts by time, by category and by place. A count of None is hidden."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from triage.analysis.insights.census import DAY, SMALLEST_SHOWN, Census, Scope, shown
from triage.analysis.insights.counts import Count, Counter
from triage.categories.matrix.arrays import Rows
from triage.categories.models import Category
from triage.detection.places.atlas import Site

MOST_BARS = 130
BAR_DAYS = (1, 7, 28, 91)


@dataclass(frozen=True)
class Period:
    since: date
    until: date
    count: int | None
    url: str


@dataclass(frozen=True)
class Volume:
    """`before` is the count in the equally long period just before."""

    category: Category | None
    count: int | None
    before: int | None
    series: list[int | None]
    url: str
    counts: Count | None = None
    has_undated: bool = False  # They count on the day of their import, which is no rise.

    @property
    def change(self) -> int | None:
        """In percent, if there is enough to compare with."""
        if self.count is None or self.has_undated or (self.before or 0) < SMALLEST_SHOWN or not self.before:
            return None
        return round(100 * (self.count - self.before) / self.before)


@dataclass(frozen=True)
class PlaceCount:
    place: Site
    count: int | None
    url: str
    counts: Count | None = None  # if a category is chosen
    name: str = ""


@dataclass(frozen=True)
class Week:
    since: date
    until: date
    counts: Count


def bar_days(scope: Scope) -> int:
    return next(days for days in BAR_DAYS if scope.days <= days * MOST_BARS)


def _starts(scope: Scope) -> list[date]:
    return [scope.since + day * DAY for day in range(0, scope.days, bar_days(scope))]


def volume(census: Census, scope: Scope) -> Volume:
    starts = [scope.since - scope.days * DAY, *_starts(scope)]
    rows = census.rows(replace(scope, since=starts[0]))
    before, *series = np.bincount(census.periods_of(rows, starts), minlength=len(starts)).tolist()
    category = scope.category
    bars = [shown(count, category) for count in series]
    count, has_undated = shown(sum(series), category), bool(census.matrix.undated[rows].any())
    return Volume(category, count, shown(before, category), bars, scope.inbox_url(), has_undated=has_undated)


def periods(scope: Scope, total: Volume) -> list[Period]:
    ends = [start - DAY for start in _starts(scope)[1:]] + [scope.until]
    return [
        Period(since, until, count, scope.inbox_url(since=since, until=until))
        for since, until, count in zip(_starts(scope), ends, total.series, strict=True)
    ]


def by_category(counter: Counter, scope: Scope) -> list[Volume]:
    rows = counter.rows(scope)
    volumes = [
        replace(
            volume(counter.census, replace(scope, category=category)), counts=counter.count(category, rows)
        )
        for category in counter.census.categories
    ]
    return sorted(volumes, key=lambda each: -((each.counts and each.counts.estimate) or each.count or 0))


def by_place(counter: Counter, scope: Scope, rows: Rows) -> list[PlaceCount]:
    census = counter.census
    areas = census.areas(scope.place)
    parts = [area.site for area in areas]
    counts = np.bincount(census.parts_of(rows, parts), minlength=len(parts) + 1).tolist()
    places = [
        # The inbox cannot list a place without the places inside it.
        PlaceCount(
            area.site,
            shown(count, scope.category),
            "" if area.is_rest else scope.inbox_url(place=area.site.id),
            name=area.name,
        )
        for area, count in zip(areas, counts, strict=False)
    ]
    if scope.category:
        everything = counter.rows(scope)
        found = counter.by_group(scope.category, everything, census.parts_of(everything, parts), len(parts))
        places = [replace(place, counts=each) for place, each in zip(places, found, strict=True)]
    listed = [place for place, area in zip(places, areas, strict=True) if area.is_district or place.count]
    return sorted(listed, key=lambda each: -(each.count or 0))


def by_week(counter: Counter, scope: Scope) -> list[Week]:
    """Of the chosen category. Weeks start on Monday, and the first and last are cut to the period."""
    if scope.category is None:
        return []
    mondays = [scope.since + day * DAY for day in range(7 - scope.since.weekday(), scope.days, 7)]
    starts, ends = [scope.since, *mondays], [*(monday - DAY for monday in mondays), scope.until]
    rows = counter.rows(scope)
    found = counter.by_group(scope.category, rows, counter.census.periods_of(rows, starts), len(starts))
    return list(map(Week, starts, ends, found))
