"""The counts of the API: for the inbox's filters, and by place, week or field."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import islice
from typing import NamedTuple

import numpy as np
from django.core.exceptions import PermissionDenied
from django.utils import timezone
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.models import User
from triage.analysis.insights.by_field import counts_by_field
from triage.analysis.insights.census import DAY, Basis, Census
from triage.analysis.insights.counts import Count, Counter, split_rows
from triage.categories.matrix.arrays import Rows
from triage.categories.models import Category
from triage.desk.inbox.filters import Filters, Status
from triage.desk.inbox.selection import Selection
from triage.detection.places.atlas import Site
from triage.fields.catalogue import field_named
from triage.fields.tables import Split
from triage.fields.values import sees_individuals

QUARTER_HOUR = 900  # Every time zone's day starts on one.


class Part(NamedTuple):
    group: str | None
    label: str | None
    rows: Rows


class Line(NamedTuple):
    category: Category
    group: str | None
    label: str | None
    counts: Count


@dataclass(frozen=True)
class Lines:
    """Each category in each part. Only the slice that is asked for is worked out."""

    counter: Counter
    categories: list[Category]
    parts: list[Part]

    def __getitem__(self, window: slice) -> list[Line]:
        pairs = ((category, part) for category in self.categories for part in self.parts)
        return [
            Line(category, part.group, part.label, self.counter.count(category, part.rows))
            for category, part in islice(pairs, window.start, window.stop)
        ]


def counts_for(user: User, filters: Filters, by: str = "") -> Lines | list[Line]:
    census = Census.for_user(user, Basis.LIKELY)
    if not census.categories and not filters.category:
        return []
    # These choose messages by what staff did, and the sample's own verdicts are among that.
    is_by_work = filters.state not in ("", Status.ANY) or any(
        [filters.lane, filters.assignee, filters.partner, filters.ids]
    )
    # Naming a category gives someone with limits all that they may see, and not only their own work.
    slug = filters.category or ("" if is_by_work else census.categories[0].slug)
    selection = Selection(user, replace(filters, category=slug, state=filters.state or Status.ANY))
    selection.matrix = census.matrix
    categories = selection.categories if filters.category else census.categories
    counter, rows = Counter(census, estimates=not is_by_work), np.flatnonzero(selection.mask)
    if not by:
        return Lines(counter, categories, [Part(None, None, rows)])
    if by == "week":
        return Lines(counter, categories, weeks_of(census, rows))
    if by == "place":
        areas = census.areas(census.atlas.sites.get(filters.place or 0))
        sites = [area.site._replace(name=area.name) for area in areas]
        return Lines(counter, categories, places_of(census, rows, sites))
    if by.isdecimal():
        return Lines(counter, categories, places_of(census, rows, _sites_of_level(census, by)))
    split = Split(field_named(by), census.matrix, census.readable)
    # Two searches that differ by one message would tell its sender's value.
    if not sees_individuals(user) and (is_by_work or filters.q or filters.sender_of):
        raise PermissionDenied
    return list(_field_lines(counter, categories, split, rows))


def weeks_of(census: Census, rows: Rows) -> list[Part]:
    """The weeks that have messages, each named by its Monday."""
    zone = timezone.get_current_timezone()
    moments = np.unique(census.matrix.received[rows].clip(0) // QUARTER_HOUR) * QUARTER_HOUR
    days = {datetime.fromtimestamp(moment, zone).date() for moment in moments.tolist()}
    mondays: list[date] = sorted({day - day.weekday() * DAY for day in days})
    parts = split_rows(rows, census.periods_of(rows, mondays).clip(0), len(mondays))
    return [Part(str(day), f"{day:%G-W%V}", part) for day, part in zip(mondays, parts, strict=True)]


def _sites_of_level(census: Census, by: str) -> list[Site]:
    if sites := [site for site in census.atlas.sites.values() if site.level == int(by)]:
        return sites
    raise InputError(_("No place has the level %s.") % by)


def places_of(census: Census, rows: Rows, sites: list[Site]) -> list[Part]:
    """Those that have messages. The last part has the messages that are in none."""
    names = [*((site.pcode, site.name) for site in sites), ("", _("Unknown"))]
    parts = split_rows(rows, census.parts_of(rows, sites), len(names))
    return [Part(*name, part) for name, part in zip(names, parts, strict=True) if len(part)]


def _field_lines(counter: Counter, categories: list[Category], split: Split, rows: Rows) -> Iterator[Line]:
    (table,) = counts_by_field(counter, [split], rows)
    for category in categories:
        for group, count in zip(split.groups, table.rows[category], strict=True):
            yield Line(category, group.value, group.label, count)
