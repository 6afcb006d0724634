"""The report's figures, as plain data that an edition can keep. They never count a restricted message."""

from dataclasses import asdict
from typing import Any

import numpy as np
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from triage.accounts.models import User
from triage.analysis.insights.by_field import counts_by_field
from triage.analysis.insights.census import Census
from triage.analysis.insights.counts import Count, Counter
from triage.analysis.reports.districts import MOST_DISTRICTS, DistrictSplit
from triage.analysis.reports.periods import Period
from triage.analysis.reports.polls import PollQuery
from triage.analysis.reports.responses import Responses
from triage.categories.access.visibility import known_categories, unrestricted_rows, visible_rows
from triage.categories.matrix.arrays import Rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.models import Category
from triage.categories.scheme import in_tree_order, with_ancestors
from triage.fields.disclosure import hide_small
from triage.fields.models import all_fields
from triage.fields.tables import Split
from triage.fields.values import people_of

MOST_CATEGORIES = 20
MOST_POLLS = 10
FIELDS = ("sex", "age")

Figures = dict[str, Any]


class Basis(models.TextChoices):
    """What the tables by district, sex and age show."""

    CONFIRMED = "confirmed", _("Confirmed")
    KEYWORD_MATCHES = "keyword_matches", _("Keyword matches")
    ESTIMATE = "estimate", _("Estimates")


def _census(user: User) -> Census:
    """A limit to some categories divides the work, and does not narrow the report."""
    matrix = current_matrix()
    categories = [category for category in known_categories(user) if not category.restricted]
    return Census(matrix, visible_rows(user, matrix) & unrestricted_rows(matrix), categories, "")


def latest_week(user: User) -> Period:
    return Period.week_of(_census(user).last_day() or timezone.localdate())


def count_figures(user: User, period: Period, basis: str) -> Figures:
    census = _census(user)
    counter, matrix = Counter(census), census.matrix
    rows = census.readable_rows(*period)
    counts = {category: counter.count(category, rows) for category in census.categories}
    sizes = {each: count.estimate or count.keyword_matches or 0 for each, count in counts.items()}
    listed = _largest(sizes)
    done = Responses(matrix, census.allowed, period)
    responses = {category: done.counts_in(category) for category in census.categories}
    fields = [Split(field, matrix, census.allowed) for field in all_fields() if field.slug in FIELDS]
    return {
        "people": len(np.unique(people_of(matrix)[rows])),
        "messages": len(rows),
        "answered": done.answered,
        "referred": done.referred,
        "resolved": done.resolved,
        "categories": [_line(each) | asdict(counts[each]) for each in listed],
        "more_categories": len(listed) < sum(map(bool, sizes.values())),
        "basis": basis,
        "breakdowns": _breakdowns(census, rows, fields, listed, basis) if len(rows) else [],
        "polls": PollQuery(census, period, fields, None, MOST_POLLS, MOST_DISTRICTS).figures(),
        "responses": [
            _line(each) | responses[each]
            for each in _largest({each: max(found.values()) for each, found in responses.items()})
        ],
    }


def without_restricted(figures: Figures) -> Figures:
    """For an edition that names a category which has been restricted since, or merged into such a one."""
    restricted = Category.objects.filter(restricted=True).values_list("slug", "former_slugs")
    slugs = {slug for first, former in restricted for slug in (first, *former)}

    def kept(lines: list[Figures]) -> list[Figures]:
        return [line for line in lines if line["category"] not in slugs]

    return figures | {
        "categories": kept(figures["categories"]),
        "responses": kept(figures["responses"]),
        "breakdowns": [table | {"rows": kept(table["rows"])} for table in figures["breakdowns"]],
    }


def _line(category: Category) -> Figures:
    return {"category": category.slug, "name": category.name, "depth": len(with_ancestors(category)) - 1}


def _largest(sizes: dict[Category, int]) -> list[Category]:
    """The largest first, each under its parent."""
    largest = sorted(filter(sizes.get, sizes), key=lambda each: -sizes[each])[:MOST_CATEGORIES]
    return in_tree_order(dict.fromkeys(above for each in largest for above in with_ancestors(each)))


def _breakdowns(
    census: Census, rows: Rows, fields: list[Split], listed: list[Category], basis: str
) -> list[Figures]:
    """They hide what Insights hides, so that one of the two cannot fill the gaps of the other."""
    splits = [split for split in (DistrictSplit(census, rows), *fields) if split.is_used]
    counter = Counter(census, estimates=basis == Basis.ESTIMATE)
    found = []
    for table in counts_by_field(counter, splits, rows) if splits else ():
        split, is_hidden = table.split, [count is None for count in table.total]
        is_unknown = [not group.value for group in split.groups]
        lines = {each: [_cell(count, basis) for count in table.rows[each]] for each in listed}
        found.append(
            {
                "by": split.field.slug,
                "groups": [group.value for group in split.groups],
                "people": hide_small(split.people_in(rows), also=is_hidden, spare=is_unknown)[0],
                "messages": table.total,
                "rows": [_line(each) | {"counts": cells} for each, cells in lines.items() if any(cells)],
            }
        )
    return found


def _cell(count: Count, basis: str) -> Figures | None:
    """Only the number that the report shows is kept. None is hidden, or has no estimate."""
    if getattr(count, basis) is None:
        return None
    return {
        name: getattr(count, name)
        for name in ([basis, "low", "high"] if basis == Basis.ESTIMATE else [basis])
    }
