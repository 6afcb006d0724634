"""The one reader of tables: CSV, TSV, XLSX, XLS, ODS and JSON Lines, as people really save them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, islice
from pathlib import Path
from typing import NamedTuple

from ingest.tables import limits
from ingest.tables.dates import CLOCK
from ingest.tables.formats import Rows, Sheet, open_sheets
from ingest.tables.headers import Header, find_header, fold, likeliest_header, match_columns
from ingest.tables.table import Row, Table
from ingest.tables.values import identifier, identifiers, quoted
from ingest.tables.writer import unguard
from lexicons.errors import InputError

__all__ = ["Row", "Table", "Upload", "load_file", "read_table"]

CHUNK_ROWS = 250  # Few enough that a chunk's lists are gone before the garbage collector looks at them.
IDENTIFIER_COLUMNS = {"id": identifier, "sender": identifier, "reply_to": identifiers}
YES_NO_COLUMNS = ("urgent", "off_topic")
FOOTER = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)
HXL_TAG = re.compile(r"#[a-z]\w*( ?\+\w+)*")
UNIT = re.compile(r"[-–]|\(.*\)|\[.*\]")
OUTGOING = re.compile(r"out(going|bound.*)?", re.IGNORECASE)


class Upload(NamedTuple):
    """A file that is already in memory."""

    name: str
    data: bytes


Source = str | Path | Upload


def read_table(
    source: Source,
    required: Sequence[str] = ("text",),
    optional: Sequence[str] = (),
    *,
    chosen: Mapping[str, str] | None = None,
    lenient: bool = False,
    top_only: bool = False,
    max_rows: int | None = None,
) -> Table:
    """Read a file whole.

    Required and optional columns are found under their usual synonyms, or the headings in `chosen`, and
    take our names. Among them, ids and phone numbers are restored, and yes/no labels become "1" or "0".
    Other columns keep the file's headings. Every sheet that has the required columns is read;
    with `top_only`, for a preview, just its first rows. A sheet of more than `max_rows` filled rows is
    refused before it is kept.
    """
    name, data = source if isinstance(source, Upload) else load_file(Path(source))
    table = Table(name, lenient)
    wanted, chosen = [*required, *optional], chosen or {}
    overfull: list[int] = []
    try:
        sheets = open_sheets(data) if data.strip() else []
        for sheet in sheets:
            if header := find_header(sheet, required, chosen):
                header = replace(header, layout=partial(_top, header.layout)) if top_only else header
                if max_rows and _has_more(filter(any, _body(header)), max_rows):
                    raise InputError(f"it has more than {max_rows:,} rows; split it")
                overfull += _append_sheet(table, sheet, header, wanted, chosen)
        if not table.sheet_starts:
            raise InputError(_what_is_missing(sheets, required, chosen))
    except InputError as error:
        raise InputError(f"{name}: {error}.") from None

    for index in overfull:
        table.reject(index, 'it has more cells than the header; put quotes (") around a text with commas')
    for column in wanted:
        if (
            column in IDENTIFIER_COLUMNS
            and column in table.cells
            and not "".join(table.cells[column]).isalnum()
        ):
            table.cells[column] = table.convert(column, IDENTIFIER_COLUMNS[column], "")
        elif column in table.cells and column in YES_NO_COLUMNS:
            table.cells[column] = table.answers(column)
            if not lenient:
                table.flags(column)  # Refuses a row without an answer.
    return table


def _top(layout: Callable[[], Rows]) -> Rows:
    return islice(layout(), CHUNK_ROWS)


def load_file(path: Path) -> Upload:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size  # 0 for a pipe
            too_large = size > limits.MAX_FILE_BYTES
            data = b"" if too_large else file.read(size or limits.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    if too_large or len(data) > limits.MAX_FILE_BYTES:
        raise InputError(f"{path.name}: it is over {limits.MAX_FILE_BYTES // limits.MEGABYTE} MB; split it.")
    return Upload(path.name, data)


def _what_is_missing(sheets: list[Sheet], required: Sequence[str], chosen: Mapping[str, str]) -> str:
    for sheet in sheets:
        next(sheet.layouts[0](), None)  # A first row that cannot be read says why.
    header = next(filter(None, map(likeliest_header, sheets)), None)
    if header is None:
        return "it is empty"
    found = match_columns(header.cells, required, chosen)
    missing = " or ".join(quoted(chosen.get(name) or name) for name in required if name not in found)
    return f"it has no {missing} column; its header has {', '.join(map(quoted, header.cells[:12]))}"


def _append_sheet(
    table: Table, sheet: Sheet, header: Header, wanted: Sequence[str], chosen: Mapping[str, str]
) -> list[int]:
    """Returns the indexes of the rows that have too many cells."""
    positions = _name_columns(header.cells, wanted, chosen)
    cells, numbers, overfull = _read_body(sheet, header, rows_so_far=len(table))

    keep = _data_rows(header.cells, cells, positions.get("text"))
    folded = [fold(heading) for heading in header.cells]
    if "text" in positions and "direction" in folded:  # A gateway's export holds our own replies too.
        outgoing = [i for i, cell in enumerate(cells[folded.index("direction")]) if OUTGOING.fullmatch(cell)]
        table.outgoing_count += len(outgoing)
        for index in outgoing:
            keep[index] = False
    for name in {"sent_at", "time"} & positions.keys() & set(wanted) if "date" in folded else ():
        if "time" in folded and folded[positions[name]] in ("date", "time"):
            days, times = cells[folded.index("date")], cells[folded.index("time")]
            cells[positions[name]] = list(map(_join_date_and_time, days, times, cells[positions[name]]))

    start = len(table)
    table.sheet_starts.append((start, sheet.name))
    table.numbers += compress(numbers, keep)
    for name, position in positions.items():
        table.headings.setdefault(name, header.cells[position])
        table.cells.setdefault(name, [""] * start).extend(compress(cells[position], keep))
    for column in table.cells.values():
        column += [""] * (len(table) - len(column))
    limits.check_size(len(table), len(table.cells))
    return (
        [index for index in range(start, len(table)) if table.numbers[index] in overfull] if overfull else []
    )


def _name_columns(headings: list[str], wanted: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    if len(headings) > limits.MAX_COLUMNS:
        raise InputError(f"it has more than {limits.MAX_COLUMNS} columns")
    for heading in filter(None, chosen.values()):
        if heading not in headings:
            raise InputError(f"it has no {quoted(heading)} column")
    positions = match_columns(headings, wanted, chosen)
    for position in positions.values():
        if headings.count(headings[position]) > 1:
            raise InputError(f"two columns are called {quoted(headings[position])}; rename one")
    for position, heading in enumerate(headings):
        if heading and position not in positions.values() and heading not in wanted:
            positions.setdefault(heading, position)
    return dict(sorted(positions.items(), key=lambda item: item[1]))


def _read_body(sheet: Sheet, header: Header, rows_so_far: int) -> tuple[list[list[str]], range, set[int]]:
    """The cells below the header by column, their row numbers, and those of the overfull rows."""
    width = len(header.cells)
    columns: list[list[str]] = [[] for _ in range(width)]
    first_number = sheet.first_row_number + header.rows_above + 1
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
            stripped = list(map(str.strip, cells))
            column += map(unguard, stripped) if "\n'" in "\n".join(["", *stripped]) else stripped
    return columns, range(first_number, first_number + len(columns[0])), overfull


def _chunks(rows: Iterator[list[str]]) -> Iterator[list[list[str]]]:
    return iter(lambda: list(islice(rows, CHUNK_ROWS)), [])


def _body(header: Header) -> Rows:
    return islice(header.layout(), header.rows_above + 1, None)


def _has_more(rows: Rows, count: int) -> bool:
    return next(islice(rows, count, None), None) is not None


def _data_rows(headings: list[str], columns: list[list[str]], text_position: int | None) -> list[bool]:
    """False for empty rows, repeated headers, a row of HXL tags or units, and a closing line of totals."""
    count = len(columns[0])

    def filled(index: int) -> list[str]:
        return [column[index] for column in columns if column[index]]

    keep = list(map(any, zip(*columns, strict=True))) if "" in columns[0] else [True] * count
    if len(headings) > 1 and headings[0] in columns[0]:  # Files that were joined end to end.
        keep = [
            kept and list(row) != headings for kept, row in zip(keep, zip(*columns, strict=True), strict=True)
        ]
    last = next((index for index in reversed(range(count)) if keep[index]), None)
    if last is None:
        return keep
    # In a file of one column, `#help` and `Total` are messages.
    if len(filled(0)) > 1 and all(map(HXL_TAG.fullmatch, filled(0))):
        keep[0] = False
    if (text_position is None or not columns[text_position][0]) and all(map(UNIT.fullmatch, filled(0))):
        keep[0] = False
    label, *figures = filled(last)
    is_total = len(headings) > 1 and label == columns[0][last] and FOOTER.fullmatch(label)
    if (is_total and not any(map(str.isalpha, "".join(figures)))) or (label == "```" and not figures):
        keep[last] = False
    return keep


def _join_date_and_time(day: str, time: str, as_found: str) -> str:
    return f"{day} {time}" if day and ":" not in day and CLOCK.fullmatch(time) else as_found
