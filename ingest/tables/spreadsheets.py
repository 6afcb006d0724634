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

from ingest.subprocesses import LimitError, run_in_subprocess
from ingest.tables import limits
from lexicons.errors import InputError

EXACT_DIGITS = 15  # A spreadsheet keeps no more of a number.
DAMAGED = "it is damaged, locked with a password, or not a spreadsheet"
TOO_LARGE = "the spreadsheet is too large to unpack; save it as CSV, or split it"


def read_workbook(data: bytes) -> list[tuple[str, Callable[[], Iterator[list[str]]]]]:
    """Each visible sheet's name, and a function that gives its rows."""
    if _unpacked_size(data) > limits.MAX_UNPACKED_BYTES:
        raise InputError(TOO_LARGE)
    try:
        sheets = run_in_subprocess(
            _read_sheets,
            data,
            seconds=limits.SPREADSHEET_SECONDS,
            memory_bytes=limits.SPREADSHEET_MEMORY_BYTES + limits.MAX_UNPACKED_BYTES,
            niceness=0,  # Someone may be waiting for the preview.
        )
    except LimitError:
        raise InputError(TOO_LARGE) from None
    except InputError:
        raise
    except Exception as error:  # calamine raises many types, and some files crash it.
        raise InputError(TOO_LARGE if re.search("(?i)memory|cell limit", str(error)) else DAMAGED) from None
    return [(name, partial(_rows, rows)) for name, rows in sheets]


def _rows(json_lines: bytes) -> Iterator[list[str]]:
    return map(json.loads, io.BytesIO(json_lines))


def _unpacked_size(data: bytes) -> int:
    if not data.startswith(b"PK"):
        return len(data)
    try:
        return sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(DAMAGED) from None


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        # A longer number has lost digits. The exponent lets the reader say so.
        return str(int(value)) if abs(value) < 10**EXACT_DIGITS else f"{value:.{EXACT_DIGITS - 1}E}"
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _read_sheets(data: bytes) -> list[tuple[str, bytes]]:
    """Each sheet's name and its rows, as lines of JSON. They take far less memory than lists."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = []
    room = limits.MAX_UNPACKED_BYTES  # Many cells can point at one long shared text.
    for details in workbook.sheets_metadata:
        if details.visible != SheetVisibleEnum.Visible or details.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(details.name, load_merged_cells=False)
        limits.check_size(sheet.height - 1, sheet.width)
        lines = io.BytesIO()
        for row in sheet.iter_rows() if sheet.height else ():
            line = json.dumps([cell_text(value) for value in row], ensure_ascii=False).encode()
            room -= len(line)
            if room < 0:
                raise InputError(TOO_LARGE)
            lines.write(line + b"\n")
        sheets.append((details.name, lines.getvalue()))
    return sheets
