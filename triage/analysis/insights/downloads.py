"""The numbers behind each chart of the Insights page, as a table. An empty cell is hidden, or not known."""

from collections.abc import Callable, Iterable, Sequence

from django.utils import timezone
from django.utils.translation import gettext as _

from triage.analysis.insights.counts import Count
from triage.analysis.insights.figures import Figures

Table = tuple[list[str], Iterable[Sequence[object]]]

COUNTS = ["confirmed", "keyword_matches", "estimate", "low", "high"]


def _cells(count: Count | None) -> list[object]:
    return [count and getattr(count, name) for name in COUNTS]


def _counted(figures: Figures) -> str:
    """The heading of what the page counts."""
    return _basis(figures) if figures.scope.category else "messages"


def _basis(figures: Figures) -> str:
    return "keyword_matches" if figures.scope.basis == "likely" else "confirmed"


def _periods(figures: Figures) -> Table:
    return ["since", "until", _counted(figures)], (
        [each.since, each.until, each.count] for each in figures.periods
    )


def _weeks(figures: Figures) -> Table:
    return ["since", "until", *COUNTS], (
        [each.since, each.until, *_cells(each.counts)] for each in figures.weeks
    )


def _places(figures: Figures) -> Table:
    category, counter = figures.scope.category, figures.counter
    places = [(each.place.pcode, each.name, each.count, each.counts) for each in figures.places]
    if figures.unplaced:
        rows = counter.rows(figures.scope)
        counts = counter.count(category, rows[counter.census.matrix.place[rows] == 0]) if category else None
        places.append(("", _("No place"), figures.unplaced, counts))
    if category is None:
        return ["pcode", "place", "messages"], (row[:3] for row in places)
    return ["pcode", "place", *COUNTS], ([*row[:2], *_cells(row[3])] for row in places)


def _categories(figures: Figures) -> Table:
    rows = (
        [each.category.name, *_cells(each.counts), each.before]
        for each in figures.categories
        if each.category
    )
    return ["category", *COUNTS, f"{_basis(figures)}_before"], rows


def _fields(figures: Figures) -> Table:
    rows = (
        [table.split.field.slug, group.value, category.name, *_cells(count)]
        for table in figures.fields
        for category, counts in table.rows.items()
        for group, count in zip(table.split.groups, counts, strict=True)
    )
    return ["field", "value", "category", *COUNTS], rows


def _spikes(figures: Figures) -> Table:
    rows = (
        [
            each.category.name,
            each.place and each.place.name,
            each.since,
            each.until,
            each.count,
            each.expected,
        ]
        for each in figures.spikes
    )
    return ["category", "place", "since", "until", _basis(figures), "expected"], rows


def _words(figures: Figures) -> Table:
    rows = ([each.word, each.count, each.rise and round(each.rise, 1)] for each in figures.rising_words)
    return ["word", "messages", "rise"], rows


def _backlog(figures: Figures) -> Table:
    rows = (
        [each.category.name, each.count, each.oldest and timezone.localdate(each.oldest)]
        for each in figures.backlog
    )
    return ["category", "waiting", "oldest"], rows


def _responses(figures: Figures) -> Table:
    rows = (
        [each.kind, each.count, each.median_seconds, each.nine_in_ten_seconds]
        for each in figures.response_times
    )
    return ["first", "timed", "median_seconds", "nine_in_ten_seconds"], rows


CHARTS: dict[str, Callable[[Figures], Table]] = {
    "categories": _categories,
    "periods": _periods,
    "weeks": _weeks,
    "places": _places,
    "fields": _fields,
    "spikes": _spikes,
    "words": _words,
    "backlog": _backlog,
    "responses": _responses,
}
