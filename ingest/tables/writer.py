"""Writes tables in which users' text stays text."""

import io
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from itertools import chain, groupby, islice
from typing import Any, TextIO

from lexicons.errors import InputError
from lexicons.translation import gettext as _

Cells = Sequence[object]
Block = Sequence[Cells]  # Some rows, as a list of their columns.

FORMULA_STARTS = frozenset("=+-@\t\r\n ＝＋－＠")
FORMULA = re.compile(r"[\t\r]\s*\S|\s*[=+\-@＝＋－＠]")
NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e-?\d+)?", re.ASCII)
SUSPECT_CELL = re.compile(
    f"\0[{re.escape(''.join(sorted(FORMULA_STARTS)))}]"
)  # among cells that a NUL starts
STREAM_ROWS = 1000
STREAM_BYTES = 64 * 1024
XLSX_SHEET_ROWS = 1_048_576


def guard(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gains a leading apostrophe."""
    if isinstance(cell, str) and cell[:1] in FORMULA_STARTS and FORMULA.match(cell):
        return cell if NEGATIVE_NUMBER.fullmatch(cell) else f"'{cell}"
    return cell


def unguard(cell: str) -> str:
    """Takes off the apostrophe that our exports, and RapidPro's, put before a formula."""
    return cell[1:].lstrip() if cell[:1] == "'" and FORMULA.match(cell, 1) else cell


def write_csv(stream: TextIO, header: Cells, rows: Iterable[Cells]) -> None:
    """For standard output: plain line feeds, and no byte-order mark."""
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8")
    for columns in _in_blocks(chain([header], rows)):
        stream.write(_csv_lines(columns, "\n"))


def stream_csv(header: Cells, rows: Iterable[Cells], tags: Cells = ()) -> Iterator[bytes]:
    """For a download. `tags` are HXL hashtags."""
    return stream_csv_blocks(header, _in_blocks(iter(rows)), tags)


def stream_csv_blocks(header: Cells, blocks: Iterable[Block], tags: Cells = ()) -> Iterator[bytes]:
    yield "\ufeff".encode()  # Without the byte-order mark, Excel would garble Arabic.
    for columns in chain(_in_blocks(iter([header, tags] if tags else [header])), blocks):
        yield _csv_lines(columns, "\r\n").encode(errors="replace")


def _in_blocks(rows: Iterator[Cells]) -> Iterator[Block]:
    while chunk := list(islice(rows, STREAM_ROWS)):
        for _width, alike in groupby(chunk, len):
            yield list(zip(*alike, strict=True))


def _csv_lines(columns: Block, line_end: str) -> str:
    """What the csv module would write. Most columns need no quotes, and one search of each shows that."""
    # A lone empty cell is quoted, or it would be a blank line.
    lines = [line or '""' for line in map(",".join, zip(*map(_csv_cells, columns), strict=True))]
    return line_end.join([*lines, ""])


def _csv_cells(column: Cells) -> Sequence[str]:
    texts: Sequence[Any] = column
    try:
        whole = "\0" + "\0".join(texts)
    except TypeError:  # Not all of them are text.
        whole = "\0" + "\0".join(texts := _as_texts(column))
    if SUSPECT_CELL.search(whole):
        pairs = zip(column, texts, strict=True)
        texts = [str(guard(cell)) if text[:1] in FORMULA_STARTS else text for cell, text in pairs]
    if not _needs_quotes(whole):
        return texts
    return ['"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text for text in texts]


def _as_texts(column: Cells) -> list[str]:
    return ["" if cell is None else str(cell) for cell in column]


def _needs_quotes(text: str) -> bool:
    return "," in text or '"' in text or "\n" in text or "\r" in text


def stream_xlsx(
    header: Cells, rows: Iterable[Cells], tags: Cells = (), title: str = "Messages"
) -> Iterator[bytes]:
    """Built row by row in a temporary folder. Text is typed as text, so it needs no apostrophe."""
    import xlsxwriter

    top = [header, tags] if tags else [header]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
        with xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder}) as workbook:
            text = workbook.add_format({"num_format": "@"})
            bold = workbook.add_format({"num_format": "@", "bold": True})
            day = workbook.add_format({"num_format": "yyyy-mm-dd"})
            moment = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
            sheet = workbook.add_worksheet(title)
            sheet.freeze_panes(len(top), 0)
            for position, heading in enumerate(header):
                sheet.set_column(position, position, 80 if heading == "text" else 22)
            for number, row in enumerate(chain(top, rows)):
                if number >= XLSX_SHEET_ROWS:
                    raise InputError(_("There are more rows than a sheet can hold. Choose CSV."))
                for position, cell in enumerate(row):
                    if isinstance(cell, int | float):
                        sheet.write_number(number, position, cell + 0)  # True becomes 1.
                    elif isinstance(cell, datetime):  # A cell has no zone, so it shows the local time.
                        sheet.write_datetime(number, position, cell.replace(tzinfo=None), moment)
                    elif isinstance(cell, date):
                        sheet.write_datetime(number, position, cell, day)
                    elif cell:
                        sheet.write_string(number, position, _xlsx_text(cell), text if number else bold)
        file.seek(0)
        yield from iter(lambda: file.read(STREAM_BYTES), b"")


def _xlsx_text(cell: object) -> str:
    text = str(cell).encode(errors="replace").decode()
    # XlsxWriter takes <r>…</r> for its own rich-text markup and would write it unescaped.
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text
