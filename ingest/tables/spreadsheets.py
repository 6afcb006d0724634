"""Reads XLSX, XLS and ODS.

calamine lays a sheet out in full, so a 2 kB file with one cell in the far corner asks for hundreds of
gigabytes, and the failure ends the process. It therefore runs in a child, with capped memory and time.
"""

import contextlib
import io
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path

from ingest.tables import limits
from lexicons.errors import InputError

PROJECT_ROOT = Path(__file__).parents[2]
REFUSED = 3  # The child's exit code, with the reason on standard error.
EXACT_DIGITS = 15  # A spreadsheet keeps no more of a number.
DAMAGED = "it is damaged, locked with a password, or not a spreadsheet"
TOO_LARGE = "the spreadsheet is too large to unpack; save it as CSV, or split it"


def read_workbook(data: bytes) -> list[tuple[str, Callable[[], Iterator[list[str]]]]]:
    """Each visible sheet's name, and a function that gives its rows."""
    if _unpacked_size(data) > limits.MAX_UNPACKED_BYTES:
        raise InputError(TOO_LARGE)
    try:
        child = subprocess.run(
            [sys.executable, "-m", __name__],
            input=data,
            capture_output=True,
            cwd=PROJECT_ROOT,
            timeout=limits.SPREADSHEET_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise InputError(TOO_LARGE) from None
    if child.returncode == REFUSED:
        raise InputError(child.stderr.decode().splitlines()[-1])
    if child.returncode:
        raise InputError(TOO_LARGE if re.search(rb"(?i)memory|cell limit", child.stderr) else DAMAGED)
    sheets = [sheet.partition(b"\n") for sheet in child.stdout.split(b"\f")[1:]]
    return [(json.loads(name), partial(_rows, rows)) for name, _, rows in sheets]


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


def _print_workbook() -> None:
    """The child: a form feed and the name for each sheet, then a line of JSON for each row."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with contextlib.suppress(ImportError, ValueError):  # Windows and macOS have no such cap.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (limits.SPREADSHEET_MEMORY_BYTES,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    room = limits.MAX_UNPACKED_BYTES  # Many cells can point at one long shared text.
    for details in workbook.sheets_metadata:
        if details.visible != SheetVisibleEnum.Visible or details.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(details.name, load_merged_cells=False)
        limits.check_size(sheet.height - 1, sheet.width)
        sys.stdout.buffer.write(f"\f{json.dumps(details.name)}\n".encode())
        for row in sheet.iter_rows() if sheet.height else ():
            line = json.dumps([cell_text(value) for value in row], ensure_ascii=False).encode()
            room -= len(line)
            if room < 0:
                raise MemoryError
            sys.stdout.buffer.write(line + b"\n")


if __name__ == "__main__":
    try:
        _print_workbook()
    except InputError as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(REFUSED)
