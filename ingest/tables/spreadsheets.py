"""Reads XLSX, XLS and ODS.

calamine lays a sheet out in full, so a 2 kB file with one cell in the far corner asks for hundreds of
gigabytes, and the failure ends the process. It therefore runs in a subprocess, with limits.
"""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from ingest.subprocesses import LimitError, run_in_subprocess
from ingest.tables import limits
from lexicons.errors import InputError
from lexicons.translation import gettext as _

EXACT_DIGITS = 15  # A spreadsheet keeps no more of a number.


class _Sheet(NamedTuple):
    name: str
    is_hidden: bool
    height: int
    width: int
    json_lines: bytes  # They take far less memory than lists.


def read_workbook(data: bytes) -> list[tuple[str, bool, Callable[[], Iterator[list[str]]]]]:
    """Each sheet's name, whether it is hidden, and a function that gives its rows."""
    if _unpacked_size(data) > limits.MAX_UNPACKED_BYTES:
        raise _too_large()
    try:
        sheets = run_in_subprocess(
            _read_sheets,
            data,
            seconds=limits.SPREADSHEET_SECONDS,
            memory_bytes=limits.SPREADSHEET_MEMORY_BYTES + limits.MAX_UNPACKED_BYTES,
            niceness=0,  # Someone may be waiting for the preview.
        )
    except LimitError:
        raise _too_large() from None
    except Exception as error:  # calamine raises many types, and some files crash it.
        raise (_too_large() if re.search("(?i)memory|cell limit", str(error)) else _damaged()) from None
    for sheet in sheets:  # Here, since the subprocess does not know the user's language.
        limits.check_size(sheet.height - 1, sheet.width)
    return [(sheet.name, sheet.is_hidden, partial(_rows, sheet.json_lines)) for sheet in sheets]


def _damaged() -> InputError:
    return InputError(_("it is damaged, locked with a password, or not a spreadsheet"))


def _too_large() -> InputError:
    return InputError(_("the spreadsheet is too large to unpack; save it as CSV, or split it"))


def _rows(json_lines: bytes) -> Iterator[list[str]]:
    return map(json.loads, io.BytesIO(json_lines))


def _unpacked_size(data: bytes) -> int:
    if not data.startswith(b"PK"):
        return len(data)
    try:
        return sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise _damaged() from None


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        # A longer number has lost digits. The exponent lets the reader say so.
        return str(int(value)) if abs(value) < 10**EXACT_DIGITS else f"{value:.{EXACT_DIGITS - 1}E}"
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _read_sheets(data: bytes) -> list[_Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = []
    room = limits.MAX_UNPACKED_BYTES  # Many cells can point at one long shared text.
    for details in workbook.sheets_metadata:
        if details.typ != SheetTypeEnum.WorkSheet:
            continue
        if details.visible != SheetVisibleEnum.Visible:
            sheets.append(_Sheet(details.name, True, 0, 0, b""))
            continue
        sheet = workbook.get_sheet_by_name(details.name, load_merged_cells=False)
        lines = io.BytesIO()
        for row in sheet.iter_rows() if sheet.height and limits.fits(sheet.height - 1, sheet.width) else ():
            line = json.dumps([cell_text(value) for value in row], ensure_ascii=False).encode()
            room -= len(line)
            if room < 0:
                raise MemoryError
            lines.write(line + b"\n")
        sheets.append(_Sheet(details.name, False, sheet.height, sheet.width, lines.getvalue()))
    return sheets
