"""A table that has been read, held column by column."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from functools import partial
from typing import NamedTuple, TypeVar

from ingest.tables import limits
from ingest.tables.dates import DateOrder, clock_seconds, orders_shown, parse_date
from ingest.tables.values import quoted, yes_or_no
from lexicons.errors import InputError
from lexicons.translation import gettext as _

Value = TypeVar("Value")


class Row(dict[str, str]):
    """Cells by column. `number` is the row as a spreadsheet shows it. An absent column reads as empty."""

    number: int

    def __missing__(self, column: str) -> str:
        return ""


class Rejection(NamedTuple):
    where: str
    reason: str


@dataclass
class Table:
    name: str
    # A lenient table notes bad rows in `rejections`. Otherwise the first one raises InputError.
    lenient: bool = False
    cells: dict[str, list[str]] = field(default_factory=dict)
    headings: dict[str, str] = field(default_factory=dict)  # What the file calls each column.
    numbers: list[int] = field(default_factory=list)
    sheet_starts: list[tuple[int, str]] = field(default_factory=list)
    rejections: dict[int, Rejection] = field(default_factory=dict)  # By index.
    in_utc: set[str] = field(default_factory=set)  # Columns whose dates are in UTC, but do not say so.

    # How it was read, for its preview.
    uses: dict[str, str] = field(default_factory=dict)  # For each heading, our column or "".
    layout: str = ""  # The product that exported it.
    has_header: bool = True
    rows_above: int = 0
    sheets_left_out: list[str] = field(default_factory=list)
    outgoing_count: int = 0  # Rows of a gateway's export that were left out.

    @property
    def columns(self) -> list[str]:
        return list(self.cells)

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Row]:
        names = self.columns
        for number, cells in zip(self.numbers, zip(*self.cells.values(), strict=True), strict=True):
            row = Row(zip(names, cells, strict=True))
            row.number = number
            yield row

    def column(self, name: str) -> list[str]:
        """Empty cells, if the file has no such column."""
        return self.cells[name] if name in self.cells else [""] * len(self)

    def heading(self, name: str) -> str:
        """What the file calls the column, since a person must find it there."""
        return self.headings.get(name) or name

    def ids(self) -> list[str]:
        """The `id` column. A row without one gets its position among the data rows, from 1."""
        return [cell or str(position) for position, cell in enumerate(self.column("id"), 1)]

    def answers(self, name: str) -> list[str]:
        """A yes/no column as "1", "0" or "". Where people marked only the yeses, an empty cell is a no."""
        answers = self.convert(name, partial(yes_or_no, column=name), "")
        return [answer or "0" for answer in answers] if "1" in answers and "0" not in answers else answers

    def flags(self, name: str) -> list[bool]:
        """A yes/no column that every row must answer."""
        answers = self.answers(name)
        for index, answer in enumerate(answers):
            if not answer:
                self.reject(index, _("%s is empty; write 1 or 0") % self.heading(name))
        return [answer == "1" for answer in answers]

    def dates(
        self, name: str, zone: tzinfo = UTC, order: DateOrder | None = None, languages: Sequence[str] = ()
    ) -> list[datetime | None]:
        """Moments in UTC, or None for an empty cell."""
        settled, zone = order or self._date_order(name), UTC if name in self.in_utc else zone
        dates: list[datetime | None] = []
        failures = 0
        for index, cell in enumerate(self.column(name)):
            try:
                dates.append(parse_date(cell, zone, settled, languages) if cell else None)
            except InputError as error:
                self.reject(index, f"{self.heading(name)} {error}")
                dates.append(None)
                if (failures := failures + 1) > max(limits.MAX_UNREADABLE_DATES, index / 2):
                    raise self.error(index, f"{self.heading(name)} {error}") from None
        return dates

    def seconds(self, name: str) -> list[float | None]:
        """Times of day as seconds since midnight, and dates as Unix time."""
        order = self._date_order(name)

        def to_seconds(cell: str) -> float | None:
            seconds = clock_seconds(cell)
            return parse_date(cell, UTC, order).timestamp() if seconds is None else seconds

        return self.convert(name, to_seconds, None)

    def convert(self, name: str, parse: Callable[[str], Value], empty: Value) -> list[Value]:
        """A column through `parse`, whose InputError rejects the row."""
        values = []
        for index, cell in enumerate(self.column(name)):
            try:
                values.append(parse(cell) if cell else empty)
            except InputError as error:
                self.reject(index, f"{self.heading(name)} {error}")
                values.append(empty)
        return values

    def where(self, index: int) -> str:
        if len(self.sheet_starts) < 2:
            return _("row %d") % self.numbers[index]
        position = bisect_right(self.sheet_starts, index, key=lambda start: start[0]) - 1
        facts = {"row": self.numbers[index], "sheet": quoted(self.sheet_starts[position][1])}
        return _("row %(row)d of sheet %(sheet)s") % facts

    def error(self, index: int, reason: str) -> InputError:
        return InputError(f"{self.name}, {self.where(index)}: {reason}.")

    def reject(self, index: int, reason: str) -> None:
        if not self.lenient:
            raise self.error(index, reason) from None
        self.rejections.setdefault(index, Rejection(self.where(index), reason))

    def _date_order(self, name: str) -> DateOrder:
        cells = self.column(name)
        shown = orders_shown(cells)
        unclear = shown.pop(None, None)
        if unclear is not None and len(shown) != 1:
            cause = _("other rows use both orders") if shown else _("no other row settles it")
            reason = _(
                "%(cell)s could be day first or month first, and %(cause)s; "
                "give the date order, or write dates like 2026-03-14"
            )
            raise self.error(
                unclear, reason % {"cell": f"{self.heading(name)} {quoted(cells[unclear])}", "cause": cause}
            )
        return next(iter(shown), None) or "day-first"
