"""Turns a file's bytes into sheets of raw rows, whatever its format."""

import csv
import io
import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, TextIO

from ingest.tables import limits
from ingest.tables.xml_records import xml_records
from lexicons.errors import InputError
from lexicons.translation import gettext as _

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # Best first.
GARBLED = 0.8  # Arabic, Cyrillic or Chinese bytes read as Windows-1252 score above this.
SPREADSHEET_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # XLSX and ODS; XLS
WHOLE_LINE = "\x1f"  # A separator that no file uses, so a one-column file keeps its commas.
SEPARATORS = (WHOLE_LINE, ",", ";", "\t", "|")
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
XML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|(all)?sms)")
# Numbers stay as written, so that a long id keeps all its digits.
JSON_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
BLOCK_LENGTH = 16_384

Rows = Iterator[list[str]]


@dataclass(frozen=True)
class Sheet:
    """`readings` are the ways in which it might be cut into cells; the header decides between them."""

    readings: list[Callable[[], Rows]]
    name: str = ""
    first_row_number: int = 1
    line_count: int = 0  # Of separated text. The other formats check their size as they are opened.
    is_hidden: bool = False


def open_sheets(data: bytes) -> list[Sheet]:
    if data.startswith(SPREADSHEET_SIGNATURES):
        from ingest.tables.spreadsheets import read_workbook

        return [Sheet([rows], name, is_hidden=is_hidden) for name, is_hidden, rows in read_workbook(data)]
    if XML_START.match(data):
        return [_sheet_of_records(partial(xml_records, data))]

    open_text = partial(_open_text, data, encoding_of(data))
    json_start = JSON_START.match(open_text().read(200))
    if json_start and json_start[1]:
        if len(data) > limits.MAX_JSON_LIST_BYTES:
            raise InputError(_("it is too large for a JSON list; save it as JSON Lines"))
        return [_sheet_of_records(_parse_json(open_text().read(), 1).__iter__)]
    line_count = data.count(b"\n") or data.count(b"\r")
    if json_start:
        limits.check_size(line_count, 1)
        return [_sheet_of_records(partial(_json_lines, open_text))]
    readings: list[Callable[[], Rows]] = [partial(_separated_rows, open_text, mark) for mark in SEPARATORS]
    return [Sheet(readings, line_count=line_count)]


def encoding_of(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # We use our own order, because by score UTF-8 with many emoji and typos can lose to Windows-1252.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None or (match.encoding == "cp1252" and match.chaos > GARBLED) or b"\0" in data[:2]:
        raise InputError(_("it is not a spreadsheet, nor text that can be read; save it as “CSV UTF-8”"))
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def _open_text(data: bytes, encoding: str) -> TextIO:
    return io.TextIOWrapper(io.BytesIO(data), encoding, newline="")


def _separated_rows(open_text: Callable[[], TextIO], separator: str) -> Rows:
    lines_done = 0

    def blocks() -> Iterator[list[str]]:
        """The csv module limits a cell but not a row, which can also run over many lines."""
        row_start, row_length = 0, 0
        for block in iter(partial(open_text().readlines, BLOCK_LENGTH), []):
            if lines_done != row_start:
                row_start, row_length = lines_done, 0
            row_length += sum(map(len, block))
            if row_length > limits.MAX_ROW_LENGTH:
                yield block[:-1]  # The rows before it, the header among them, are still read.
                raise _row_too_long(lines_done + 1)
            yield block

    # Strict, because otherwise one stray quote silently swallows the rows after it.
    reader = csv.reader(
        chain.from_iterable(blocks()), delimiter=separator, skipinitialspace=True, strict=True
    )
    lines_again = enumerate(open_text(), 1)  # Read only as far as the last faulty line.
    while True:
        try:
            for cells in reader:
                lines_done = reader.line_num
                yield cells
                if len(cells) > limits.MAX_COLUMNS:  # Afterwards, so that such a header is still found.
                    facts = {"line": lines_done, "most": limits.MAX_COLUMNS}
                    raise InputError(_("line %(line)d has more than %(most)d columns") % facts)
            return
        except csv.Error as error:
            lines_done += 1
            if reader.line_num > lines_done or "end of data" in str(error):
                raise InputError(_('line %d opens a quote (") that is never closed') % lines_done) from None
            line = next(line for number, line in lines_again if number == lines_done)
            if len(line) > csv.field_size_limit():
                raise InputError(
                    _("line %(line)d has a cell of more than %(most)s characters")
                    % {"line": lines_done, "most": f"{csv.field_size_limit():,}"}
                ) from None
            # Such as `7,"Help" she said`, typed by hand or written without quoting.
            if separator in (WHOLE_LINE, "\t"):
                yield line.split(separator)
            else:
                yield next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _json_lines(open_text: Callable[[], TextIO]) -> Iterator[Any]:
    for number, line in enumerate(open_text(), 1):
        if len(line) > limits.MAX_ROW_LENGTH:
            raise _row_too_long(number)
        if line.strip():
            yield _parse_json(line, number)


def _row_too_long(line_number: int) -> InputError:
    facts = {"line": line_number, "most": f"{limits.MAX_ROW_LENGTH:,}"}
    return InputError(_("line %(line)d starts a row of more than %(most)s characters") % facts)


def _parse_json(text: str, first_line: int) -> Any:
    try:
        return JSON_DECODER.decode(text.rstrip())
    except json.JSONDecodeError as error:
        raise InputError(
            _("line %d is not valid JSON") % (first_line + error.lineno - 1) + f" ({error.msg})"
        ) from None
    except RecursionError:
        raise InputError(_("the JSON from line %d is nested too deeply") % first_line) from None


def _sheet_of_records(records: Callable[[], Iterator[Any]]) -> Sheet:
    keys: dict[str, Any] = {}
    for number, record in enumerate(records(), 1):
        if not isinstance(record, dict):
            raise InputError(_("row %d is not a JSON object") % number)
        keys |= record
        limits.check_width(len(keys))
        limits.check_size(number, len(keys))

    def rows() -> Rows:
        yield [_json_cell(key) for key in keys]
        for record in records():
            yield [_json_cell(record.get(key)) for key in keys]

    return Sheet([rows], first_row_number=0)  # The keys stand in for a header, so the first record is row 1.


def _json_cell(value: Any) -> str:
    if isinstance(value, list):
        value = ";".join(item for item in value if isinstance(item, str))
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # JSON can spell half a surrogate pair.
    return str(value).lower() if isinstance(value, bool) else ""
