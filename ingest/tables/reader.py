"""The one reader of tables: CSV, TSV, XLSX, XLS, ODS, JSON and XML, as people really save them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, islice
from pathlib import Path
from typing import NamedTuple

from ingest.tables import headers, limits, tidying
from ingest.tables.formats import Rows, Sheet, open_sheets
from ingest.tables.headers import Header
from ingest.tables.synonyms import KNOWN_SPELLINGS
from ingest.tables.table import Row, Table
from ingest.tables.values import identifier, identifiers, quoted
from ingest.tables.writer import unguard
from lexicons.errors import InputError
from lexicons.translation import gettext as _

__all__ = ["Row", "Table", "Upload", "load_file", "read_table"]

CHUNK_ROWS = 250  # Few enough that a chunk's lists are gone before the garbage collector looks at them.
IDENTIFIER_COLUMNS = {"id": identifier, "sender": identifier, "reply_to": identifiers}
YES_NO_COLUMNS = ("urgent", "off_topic")
SCHEME = "\0scheme"  # The name of a column while it is being read. No heading can hold a NUL.


class NoHeaderError(InputError):
    """No sheet has the columns that are needed."""


class Upload(NamedTuple):
    """A file that is already in memory."""

    name: str
    data: bytes


Source = str | Path | Upload


@dataclass(frozen=True)
class Wanted:
    required: Sequence[str]
    optional: Sequence[str]
    chosen: Mapping[str, str]
    has_header: bool | None = True
    is_header: Callable[[list[str]], bool] | None = None

    @property
    def names(self) -> list[str]:
        return [*self.required, *self.optional]

    def fits(self, header: Header) -> bool:
        return set(self.required) <= header.match(self.required, self.chosen).keys()

    def header_of(self, sheet: Sheet) -> Header | None:
        """None if the sheet lacks a required column."""
        if self.has_header is not False and (self.required or self.is_header):
            found = headers.find_header(sheet, self._can_be_header)
            if found or self.has_header:
                return found
        likeliest = headers.likeliest_header(sheet)
        if likeliest is None or self.has_header:
            return likeliest
        if self.has_header is False or headers.is_first_of_data(likeliest):
            likeliest = headers.made_up_header(likeliest)
        elif "sender" in self.required:  # A list of numbers is plain under any heading.
            likeliest = replace(likeliest, guessed=("sender",))
        return likeliest if self.fits(likeliest) else None

    def _can_be_header(self, header: Header) -> bool:
        if self.is_header:
            return self.is_header(header.cells)
        # In a file without a header, some message may be just the word `SMS`.
        is_message = self.has_header is None and headers.holds_data(header.cells)
        return self.fits(header) and not (is_message and len(KNOWN_SPELLINGS.intersection(header.folded)) < 2)


def read_table(
    source: Source,
    required: Sequence[str] = ("text",),
    optional: Sequence[str] = (),
    *,
    chosen: Mapping[str, str] | None = None,
    has_header: bool | None = True,
    is_header: Callable[[list[str]], bool] | None = None,
    lenient: bool = False,
    top_only: bool = False,
    max_rows: int | None = None,
) -> Table:
    """Read a file whole.

    Required and optional columns are found under their usual synonyms, or the headings in `chosen`, and
    take our names. Among them, ids and phone numbers are restored, and yes/no labels become "1" or "0".
    Other columns keep the file's headings. Every sheet that has the required columns is read, or every one
    with a row that `is_header` accepts; with `top_only`, for a preview, just its first rows. If `has_header`
    is None, the first row shows whether there is one. A sheet of more than `max_rows` filled rows is
    refused before it is kept.
    """
    name, data = source if isinstance(source, Upload) else load_file(Path(source))
    table, wanted = Table(name, lenient), Wanted(required, optional, chosen or {}, has_header, is_header)
    overfull: list[int] = []
    try:
        sheets = open_sheets(data) if data.strip() else []
        found = [wanted.header_of(sheet) for sheet in sheets]
        # Beside a sheet that has a header, one that has none is likelier to hold notes.
        needs_header = any(header and header.body_start for header in found)
        for sheet, header in zip(sheets, found, strict=True):
            if header is None or (needs_header and not header.body_start):
                table.sheets_left_out += (
                    [sheet.name] if sheet.is_hidden or headers.likeliest_header(sheet) else []
                )
                continue
            header = replace(header, rows=partial(_top, header.rows)) if top_only else header
            if max_rows and _has_more(filter(any, _body(header)), max_rows):
                raise limits.too_many_rows(max_rows)
            overfull += _append_sheet(table, sheet, header, wanted)
        if not table.sheet_starts:
            raise NoHeaderError(_what_is_missing(sheets, wanted))
        for heading in filter(None, wanted.chosen.values()):
            if heading not in table.uses:
                raise InputError(_("it has no %s column") % quoted(heading))
    except InputError as error:
        raise type(error)(f"{name}: {error}.") from None

    for index in overfull:
        table.reject(index, _('it has more cells than the header; put quotes (") around a text with commas'))
    _restore_values(table, wanted.names)
    return table


def _restore_values(table: Table, names: Sequence[str]) -> None:
    for name in filter(table.cells.__contains__, names):
        if name in IDENTIFIER_COLUMNS and not "".join(table.cells[name]).isalnum():
            table.cells[name] = table.convert(name, IDENTIFIER_COLUMNS[name], "")
        elif name in YES_NO_COLUMNS:
            table.cells[name] = table.answers(name)
            if not table.lenient:
                table.flags(name)  # Refuses a row without an answer.
    if schemes := table.cells.pop(SCHEME, None):
        table.cells["sender"] = list(map(tidying.with_scheme, schemes, table.cells["sender"]))


def _top(rows: Callable[[], Rows]) -> Rows:
    return islice(rows(), CHUNK_ROWS)


def load_file(path: Path, most_bytes: int | None = None) -> Upload:
    most = most_bytes or limits.MAX_FILE_BYTES
    try:
        with path.open("rb") as file:
            size = path.stat().st_size  # 0 for a pipe
            data = b"" if size > most else file.read(size or most + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    if max(size, len(data)) > most:
        raise InputError(f"{path.name}: {limits.too_many_bytes(most)}.")
    return Upload(path.name, data)


def _what_is_missing(sheets: list[Sheet], wanted: Wanted) -> str:
    for sheet in sheets:
        next(sheet.readings[0](), None)  # A first row that cannot be read says why.
    header = next(filter(None, map(headers.likeliest_header, sheets)), None)
    if header is None:
        return _("it is empty")
    found = header.match(wanted.required, wanted.chosen)
    missing = [wanted.chosen.get(name) or name for name in wanted.required if name not in found]
    facts = {
        "missing": _(" or ").join(map(quoted, missing)),
        "header": ", ".join(map(quoted, header.cells[:12])),
    }
    return _("it has no %(missing)s column; its header has %(header)s") % facts


def _append_sheet(table: Table, sheet: Sheet, header: Header, wanted: Wanted) -> list[int]:
    """Returns the indexes of the rows that have too many cells."""
    limits.check_width(len(header.cells))
    ours = header.match(
        wanted.names, {name: each for name, each in wanted.chosen.items() if name in wanted.names}
    )
    for position in ours.values():
        if header.cells.count(header.cells[position]) > 1:
            raise InputError(_("two columns are called %s; rename one") % quoted(header.cells[position]))
    cells, numbers, overfull = _read_body(sheet, header, rows_so_far=len(table))
    keep = tidying.data_rows(header.cells, cells, ours.get("text"))
    uses = _apply_layout(table, header, ours, cells, keep) | {
        position: name for name, position in ours.items()
    }

    positions = dict(ours)
    for position, heading in enumerate(header.cells):
        if heading and position not in ours.values() and heading not in wanted.names:
            positions.setdefault(heading, position)
        if heading or any(cells[position]):
            shown = heading or f"Column {position + 1}"
            table.uses[shown] = table.uses.get(shown) or uses.get(position, "")
    start = len(table)
    table.sheet_starts.append((start, sheet.name))
    table.numbers += compress(numbers, keep)
    for name, position in sorted(positions.items(), key=lambda item: item[1]):
        table.headings.setdefault(name, header.cells[position])
        table.cells.setdefault(name, [""] * start).extend(compress(cells[position], keep))
    for position in header.find(header.layout.scheme)[:1] if "sender" in ours else ():
        table.cells.setdefault(SCHEME, [""] * start).extend(compress(cells[position], keep))
        table.uses[header.cells[position]] = "sender"
    for column in table.cells.values():
        column += [""] * (len(table) - len(column))
    limits.check_size(len(table), len(table.cells))
    return (
        [index for index in range(start, len(table)) if table.numbers[index] in overfull] if overfull else []
    )


def _apply_layout(
    table: Table, header: Header, ours: Mapping[str, int], cells: tidying.Columns, keep: list[bool]
) -> dict[int, str]:
    """Changes `cells` and `keep`, and gives what the columns that are not ours were used for."""
    layout = header.layout
    table.layout = table.layout or layout.name
    table.rows_above += header.rows_above
    table.has_header &= header.body_start > 0
    table.in_utc |= {name for name, position in ours.items() if position in header.find(layout.in_utc)}
    tidying.decode(header, cells)
    uses = tidying.complete(header, cells, ours)
    if "text" not in ours:
        return uses
    dropped, telling = tidying.outgoing_rows(header, cells)  # An export may hold our own replies too.
    table.outgoing_count += sum(keep[index] for index in dropped)
    for position in header.find(layout.parts)[:1]:
        senders = cells[header.match(["sender"], {}).get("sender", position)]
        dropped |= tidying.join_parts(cells[ours["text"]], senders, cells[position])
    for index in dropped:
        keep[index] = False
    return uses | dict.fromkeys(telling, "direction")


def _read_body(sheet: Sheet, header: Header, rows_so_far: int) -> tuple[tidying.Columns, range, set[int]]:
    """The cells below the header by column, their row numbers, and those of the overfull rows."""
    width = len(header.cells)
    columns: tidying.Columns = [[] for _position in range(width)]
    first_number = sheet.first_row_number + header.body_start
    # Counting rows is far cheaper than keeping them. A quoted cell may hold several lines.
    most_rows = min(limits.MAX_ROWS, limits.MAX_CELLS // width)
    if sheet.line_count > most_rows and _has_more(_body(header), most_rows):
        limits.check_size(most_rows + 1, width)
    overfull = set()
    for chunk in _chunks(_body(header)):
        limits.check_size(rows_so_far + len(columns[0]) + len(chunk), width)
        if set(map(len, chunk)) != {width}:
            for number, row in enumerate(chunk, first_number + len(columns[0])):
                if "".join(row[width:]).strip():
                    overfull.add(number)
                row[:] = row[:width] + [""] * (width - len(row))
        for column, cells in zip(columns, zip(*chunk, strict=True), strict=True):
            column += _clean(cells)
    return columns, range(first_number, first_number + len(columns[0])), overfull


def _clean(cells: Sequence[str]) -> list[str]:
    stripped = list(map(str.strip, cells))
    together = "\n".join(["", *stripped])
    if "\0" in together:  # PostgreSQL cannot store it.
        return _clean([cell.replace("\0", "") for cell in stripped])
    return list(map(unguard, stripped)) if "\n'" in together else stripped


def _chunks(rows: Iterator[list[str]]) -> Iterator[list[list[str]]]:
    return iter(lambda: list(islice(rows, CHUNK_ROWS)), [])


def _body(header: Header) -> Rows:
    return islice(header.rows(), header.body_start, None)


def _has_more(rows: Rows, count: int) -> bool:
    return next(islice(rows, count, None), None) is not None
