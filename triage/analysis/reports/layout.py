"""A report in the reader's language. The page and the Word file both draw this, so they say the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from triage.analysis.reports.editions import Report
from triage.analysis.reports.figures import Basis
from triage.analysis.reports.models import Section
from triage.fields.ready_made import label_of

MOST_COLUMNS = 6  # More would not fit on a page, so a wider table is cut in parts.
HIDDEN, MISSING = "*", "–"

Figures = dict[str, Any]


@dataclass(frozen=True)
class Row:
    name: str
    cells: Sequence[str]
    depth: int = 0
    is_total: bool = False


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Row]


@dataclass(frozen=True)
class Table:
    title: str
    grids: list[Grid]
    note: str


@dataclass(frozen=True)
class Part:
    name: str
    heading: str
    text: str
    quotes: list[str]
    tables: list[Table]

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.quotes or self.tables)


@dataclass(frozen=True)
class Layout:
    title: str
    period: str
    headlines: list[tuple[str, str]]
    parts: list[Part]
    footnote: str


def lay_out(report: Report) -> Layout:
    figures, quotes = report.figures, report.wordings
    contents = {
        Section.SAID: (
            quotes,
            [*_categories(figures), *(_breakdown(figures, each) for each in figures["breakdowns"])],
        ),
        Section.DID: ([], _responses(figures)),
        Section.RECOMMEND: ([], []),
    }
    headlines = {
        "people": _("People who wrote"),
        "messages": _("Messages"),
        "answered": _("Cases answered"),
        "referred": _("Cases referred"),
        "resolved": _("Cases resolved"),
    }
    made = date_format(timezone.localtime(report.made_at), "j M Y, H:i")
    notes = [
        _("Made %(moment)s (%(zone)s)") % {"moment": made, "zone": timezone.get_current_timezone_name()}
        + ".",
        _("Restricted messages are left out of this report."),
        _("The people who wrote are not a sample of the population."),
    ]
    return Layout(
        _("Weekly report") if report.period.days == 7 else _("Feedback report"),
        str(report.period),
        [(label, _number(figures[name])) for name, label in headlines.items()],
        [Part(each.value, str(each.label), report.texts[each.value], *contents[each]) for each in Section],
        " ".join(notes),
    )


def _number(count: int | None) -> str:
    return HIDDEN if count is None else intcomma(count)


def _estimate(line: Figures) -> str:
    if line["estimate"] is None:
        return MISSING
    return f"{_number(line['estimate'])} ({_number(line['low'])}–{_number(line['high'])})"


def _categories(figures: Figures) -> list[Table]:
    if not (lines := figures["categories"]):
        return []
    header = [_("Category"), _("Confirmed"), _("Keyword matches")]
    cells = [[_number(line["confirmed"]), _number(line["keyword_matches"])] for line in lines]
    notes = [
        _("A message can be in several categories. Staff have read each confirmed one."),
        _(
            "Keyword matches also include those that the keywords or the model suggest and nobody has checked, "
            "so they can be far too high or too low."
        ),
    ]
    if any(line["estimate"] is not None for line in lines):
        header.append(_("Estimate (90% interval)"))
        cells = [[*some, _estimate(line)] for some, line in zip(cells, lines, strict=True)]
        notes.append(
            _("An estimate is of all the category's messages, read or not, and comes from a sample.")
        )
    if figures["more_categories"]:
        notes.append(_("Only the largest categories are listed."))
    rows = [Row(capfirst(line["name"]), some, line["depth"]) for some, line in zip(cells, lines, strict=True)]
    return [Table(_("Messages by category"), [Grid(header, rows)], " ".join(notes))]


def _breakdown(figures: Figures, table: Figures) -> Table:
    titles = {"district": _("People by district"), "sex": _("People by sex"), "age": _("People by age")}
    if all(count is None for count in table["total"]):
        return Table(titles[table["by"]], [], _("Too few people wrote for these counts to be shown."))
    other = _("Elsewhere or unknown") if table["by"] == "district" else _("Unknown")
    labels = [label_of(value, table["by"]) if value else other for value in table["groups"]]
    lines = [
        (_("All who wrote"), table["total"]),
        *((capfirst(row["name"]), row["counts"]) for row in table["rows"]),
    ]
    grids = []
    for start in range(0, len(labels), MOST_COLUMNS):
        part = slice(start, start + MOST_COLUMNS)
        rows = [
            Row(name, [*map(_number, counts[part])], is_total=not at)
            for at, (name, counts) in enumerate(lines)
        ]
        grids.append(Grid([_("Category"), *labels[part]], rows))
    basis = {
        Basis.CONFIRMED: _("A category counts the people with a confirmed message."),
        Basis.KEYWORD_MATCHES: _("A category counts the people with keyword matches, confirmed or not."),
    }[figures["basis"]]
    hidden = _("* is a count of under five people, or one that would reveal such a count by subtraction.")
    return Table(titles[table["by"]], grids, f"{basis} {hidden}")


def _responses(figures: Figures) -> list[Table]:
    columns = {"answered": _("Answered"), "referred": _("Referred"), "resolved": _("Resolved")}
    rows = [Row(_("All"), [_number(figures[name]) for name in columns], is_total=True)]
    for line in figures["responses"]:
        rows.append(Row(capfirst(line["name"]), [_number(line[name]) for name in columns], line["depth"]))
    note = _(
        "This is what staff did in these days, also for people who wrote earlier. Failed replies, "
        "automatic ones, and referrals that were declined or withdrawn are not counted."
    )
    return [Table(_("Cases by category"), [Grid([_("Category"), *columns.values()], rows)], note)]
