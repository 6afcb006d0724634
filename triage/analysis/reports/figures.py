"""The report's figures, as plain data that an edition can keep. They never count a restricted message."""

from datetime import date
from typing import Any, NamedTuple

import numpy as np
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from numpy.typing import NDArray

from triage.accounts.models import User
from triage.analysis.insights.census import Census
from triage.analysis.insights.counts import Counter
from triage.analysis.reports.periods import Period
from triage.analysis.reports.responses import Responses
from triage.categories.access.visibility import known_categories, unrestricted_rows, visible_rows
from triage.categories.matrix.arrays import Rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.models import Category
from triage.categories.scheme import in_tree_order, with_ancestors
from triage.detection.places.atlas import Site
from triage.fields.disclosure import SMALLEST_SHOWN, hide_small
from triage.fields.models import all_fields
from triage.fields.tables import Split
from triage.fields.values import people_of

MOST_CATEGORIES, MOST_BROKEN_DOWN, MOST_DISTRICTS = 25, 12, 11
FIELDS = ("sex", "age")

Figures = dict[str, Any]


class Basis(models.TextChoices):
    CONFIRMED = "confirmed", _("Confirmed")
    KEYWORD_MATCHES = "keyword_matches", _("Keyword matches")


class Choices(NamedTuple):
    """What the tables by district, sex and age count, and for which level of the scheme."""

    basis: str
    level: int


def _census(user: User) -> Census:
    """A limit to some categories divides the work, and does not narrow the report."""
    matrix = current_matrix()
    categories = [category for category in known_categories(user) if not category.restricted]
    return Census(matrix, visible_rows(user, matrix) & unrestricted_rows(matrix), categories, "accepted")


def latest_week(user: User) -> Period:
    last: date | None = _census(user).last_day()
    return Period.week_of(last or timezone.localdate())


def count_figures(user: User, period: Period, choices: Choices) -> Figures:
    census = _census(user)
    counter, matrix = Counter(census), census.matrix
    rows = census.in_period(np.flatnonzero(census.allowed), *period)
    counts = {category: counter.count(category, rows) for category in census.categories}
    sizes = {each: max(count.confirmed or 0, count.keyword_matches or 0) for each, count in counts.items()}
    listed = _largest(sizes)
    done = Responses(matrix, census.allowed, period)
    responses = {category: done.counts_in(category) for category in census.categories}
    names = ("confirmed", "keyword_matches", "estimate", "low", "high")
    return {
        "people": len(np.unique(people_of(matrix)[rows])),
        "messages": len(rows),
        "answered": done.answered,
        "referred": done.referred,
        "resolved": done.resolved,
        "categories": [
            _line(each) | {name: getattr(counts[each], name) for name in names} for each in listed
        ],
        "more_categories": len(listed) < sum(map(bool, sizes.values())),
        "basis": choices.basis,
        "breakdowns": _breakdowns(counter, census, rows, choices) if len(rows) else [],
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


def _breakdowns(counter: Counter, census: Census, rows: Rows, choices: Choices) -> list[Figures]:
    """No category is listed with its parent, or a hidden count could be had by subtraction."""
    members = counter.confirmed if choices.basis == Basis.CONFIRMED else counter.keyword_matches
    found = {each: rows[members(each)[rows]] for each in census.categories if _is_at(each, choices.level)}
    categories = sorted((each for each in found if len(found[each])), key=lambda each: -len(found[each]))
    parts = [found[each] for each in categories[:MOST_BROKEN_DOWN]]
    tables = [_by_district(census, rows, parts)]
    for field in all_fields():
        if field.slug in FIELDS and (split := Split(field, census.matrix, census.allowed)).is_used:
            table = split.table(rows, parts, of_people=True)
            tables.append((field.slug, table.values, table.total, table.rows))
    return [
        {
            "by": by,
            "groups": groups,
            "total": total,
            "rows": [
                _line(category) | {"counts": counts}
                for category, counts in zip(categories, cells, strict=False)
                if any(counts)
            ],
        }
        for by, groups, total, cells in tables
        if any(groups)
    ]


def _is_at(category: Category, level: int) -> bool:
    """A branch that ends above the level is listed by its last category."""
    own = len(with_ancestors(category))
    return own == level or (own < level and all(child.restricted for child in category.linked_children))


def _by_district(census: Census, rows: Rows, parts: list[Rows]) -> tuple[str, list[str], list, list]:
    """Only a district with enough people is named. The others are counted with the unknown ones."""
    districts, people = census.atlas.districts(), people_of(census.matrix)

    def people_in(some: Rows, sites: list[Site]) -> NDArray[np.intp]:
        width = len(sites) + 1
        return np.bincount(
            np.unique(people[some] * width + census.parts_of(some, sites)) % width, minlength=width
        )

    sizes = people_in(rows, districts)[:-1]
    largest = [
        districts[at]
        for at in np.argsort(-sizes, kind="stable")[:MOST_DISTRICTS]
        if sizes[at] >= SMALLEST_SHOWN
    ]
    named = sorted(largest, key=lambda site: site.name)
    everyone = people_in(rows, named)
    groups = [*(site.name for site in named), ""][: len(named) + bool(everyone[-1])]
    is_rest, width = [not name for name in groups], len(groups)
    (total,) = hide_small(everyone[:width], spare=is_rest)
    counts, is_hidden = [people_in(part, named)[:width] for part in parts], [cell is None for cell in total]
    return "district", groups, total, hide_small(counts, also=is_hidden, spare=is_rest) if parts else []
