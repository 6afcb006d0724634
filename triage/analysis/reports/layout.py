"""A report in the reader's language. The page and the Word file both draw this, so they say the same."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from triage.analysis.insights.counts import Count
from triage.analysis.insights.templatetags.figures import quoted
from triage.analysis.reports.editions import Report
from triage.analysis.reports.figures import Basis
from triage.analysis.reports.models import Section
from triage.fields.ready_made import label_of

# More would not fit on a page, so a wider table is cut in parts.
MOST_COLUMNS, MOST_COLUMNS_OF_ESTIMATES = 6, 4
PHONE_LETTERS = 24
HIDDEN = "*"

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
    is_part: bool = False  # of the table before it

    @property
    def is_wide(self) -> bool:
        """Some headings would not fit side by side on a phone, even with one word on each line."""
        return any(
            sum(max(map(len, heading.split()), default=0) for heading in grid.header[1:]) > PHONE_LETTERS
            for grid in self.grids
        )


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
            [
                *_categories(figures),
                *(_breakdown(figures, each) for each in figures["breakdowns"]),
                *(table for poll in figures.get("polls", ()) for table in _poll(poll)),
            ],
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


def percent(share: float | None) -> str:
    return HIDDEN if share is None else f"{share:.0%}"


def _quoted(count: Figures | None) -> str:
    """An estimate never stands without its interval."""
    if count is None:
        return HIDDEN
    if "estimate" not in count:
        return _number(*count.values())
    return quoted(Count(None, None, count["estimate"], count["low"], count["high"]))


def _categories(figures: Figures) -> list[Table]:
    if not (lines := figures["categories"]):
        return []
    header = [_("Category"), _("Confirmed"), _("Keyword matches")]
    cells = [[_number(line["confirmed"]), _number(line["keyword_matches"])] for line in lines]
    notes = [
        _("A message can be in several categories."),
        _(
            "Confirmed messages are those that staff accepted. "
            "Keyword matches add what keywords or a trusted model suggest and nobody has rejected."
        ),
        _("Both can be far from the true count."),
    ]
    if any(line["estimate"] is not None for line in lines):
        # xgettext:no-python-format
        header.append(_("Estimate (90% interval)"))
        cells = [[*some, _quoted(line)] for some, line in zip(cells, lines, strict=True)]
        notes.append(_("An estimate is of the true count, and comes from a random sample."))
    if figures["more_categories"]:
        notes.append(_("Only the largest categories are listed."))
    rows = [Row(capfirst(line["name"]), some, line["depth"]) for some, line in zip(cells, lines, strict=True)]
    return [Table(_("Messages by category"), [Grid(header, rows)], " ".join(notes))]


def _breakdown(figures: Figures, table: Figures) -> Table:
    rows = [
        Row(_("People who wrote"), [*map(_number, table["people"])], is_total=True),
        Row(_("All messages"), [*map(_number, table["messages"])], is_total=True),
        *(Row(capfirst(row["name"]), [*map(_quoted, row["counts"])], row["depth"]) for row in table["rows"]),
    ]
    basis = {
        Basis.CONFIRMED: _("Each category gives its confirmed messages."),
        Basis.KEYWORD_MATCHES: _("Each category gives its keyword matches."),
        Basis.ESTIMATE: _(
            # xgettext:no-python-format
            "Each category gives an estimate with its 90% interval, or * where the sample is too small."
        ),
    }[figures["basis"]]
    most = MOST_COLUMNS_OF_ESTIMATES if figures["basis"] == Basis.ESTIMATE else MOST_COLUMNS
    return _by_group(table, _("Category"), rows if any(table["messages"]) else [], basis, most)


def _by_group(
    table: Figures, corner: str, rows: list[Row], note: str = "", most: int = MOST_COLUMNS
) -> Table:
    title = {"district": _("By district"), "sex": _("By sex"), "age": _("By age")}[table["by"]]
    if not rows:
        return Table(title, [], _("These counts are not shown, because they could give a person away."))
    other = _("Elsewhere or unknown") if table["by"] == "district" else _("Unknown")
    labels = [label_of(value, table["by"]) if value else other for value in table["groups"]]
    hidden = _("* is a count of under five people, or one that would reveal such a count by subtraction.")
    width = math.ceil(len(labels) / math.ceil(len(labels) / most))
    parts = [slice(start, start + width) for start in range(0, len(labels), width)]
    grids = [
        Grid([corner, *labels[part]], [replace(row, cells=row.cells[part]) for row in rows]) for part in parts
    ]
    return Table(title, grids, f"{note} {hidden}".strip())


def _poll(poll: Figures) -> list[Table]:
    names = [choice["name"] or _("No choice") for choice in poll["choices"]]
    rows = [Row(_("People who answered"), [_number(poll["people"]), ""], is_total=True)]
    notes = [_("Answers are counted up to the end of this period.")]
    for name, choice in zip(names, poll["choices"], strict=True):
        if (people := choice["people"]) is not None:
            rows.append(Row(name, [_number(people), percent(people / poll["people"])]))
    if len(rows) <= len(names):
        notes.append(_("The choices are not shown, because fewer than five people answered."))
    if poll["asked"]:
        facts = {"rate": percent(poll["response_rate"]), "asked": intcomma(poll["asked"])}
        notes.insert(0, _("Response rate: %(rate)s of %(asked)s.") % facts)
    if number := poll["unsettled"]:
        unsettled = ngettext(
            "%(number)s reply is unsettled, and not counted yet.",
            "%(number)s replies are unsettled, and not counted yet.",
            number,
        )
        notes.append(unsettled % {"number": intcomma(number)})
    grid = Grid([_("Answer"), _("People"), _("Share")], rows)
    tables = [Table(_("Poll: %s") % poll["question"], [grid], " ".join(notes))]
    for table in poll["breakdowns"]:
        rows = [Row(_("People who answered"), [*map(_number, table["people"])], is_total=True)]
        rows += [Row(name, [*map(_number, row)]) for name, row in zip(names, table["rows"], strict=True)]
        if any(table["response_rates"]):
            rows.append(Row(_("Response rate"), [*map(percent, table["response_rates"])], is_total=True))
        found = _by_group(table, _("Answer"), rows if any(table["people"]) else [])
        tables.append(replace(found, is_part=True))
    return tables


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
