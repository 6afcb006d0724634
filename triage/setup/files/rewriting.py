"""Takes one person's rows out of an uploaded file, and leaves every other row as it was."""

import csv
import io
from collections.abc import Callable, Mapping
from contextlib import suppress

from ingest.tables.formats import open_sheets
from ingest.tables.headers import likeliest_header
from ingest.tables.reader import Upload, Wanted
from ingest.tables.tidying import with_scheme
from ingest.tables.values import identifier
from ingest.tables.writer import unguard
from lexicons.errors import InputError

Rows = list[list[str]]


def without_rows(file: Upload, chosen: Mapping[str, str], is_theirs: Callable[[str], bool]) -> Upload | None:
    """Returns None if no row is theirs. Their rows are left empty, so the others keep their numbers."""
    sheets, found = {}, False
    for sheet in open_sheets(file.data):
        header = Wanted(["text"], [], chosen).header_of(sheet) or likeliest_header(sheet)
        if header is None:
            continue
        # Until the sender's column is known, any cell may name the sender.
        column = header.match(["sender"], chosen).get("sender")
        searched = slice(None) if column is None else slice(column, column + 1)
        rows = sheets[sheet.name] = list(header.rows())
        schemes = header.find(header.layout.scheme)[:1]
        for row in rows:
            scheme = "".join(row[position].strip() for position in schemes if position < len(row))
            if any(is_theirs(with_scheme(scheme, _restored(cell))) for cell in row[searched]):
                row[:], found = [""] * len(header.cells), True
    if not found:
        return None
    return Upload(file.name, _workbook(sheets) if len(sheets) > 1 else _csv(*sheets.values()))


def _restored(cell: str) -> str:
    with suppress(InputError):
        return identifier(unguard(cell.strip()))
    return cell


def _csv(rows: Rows) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _workbook(sheets: Mapping[str, Rows]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        for name, rows in sheets.items():
            try:
                sheet = workbook.add_worksheet(name)
            except xlsxwriter.exceptions.XlsxInputError:  # Other formats allow names that XLSX does not.
                sheet = workbook.add_worksheet()
            for number, row in enumerate(rows):
                for position, cell in enumerate(row):
                    sheet.write_string(number, position, cell)
    return file.getvalue()
