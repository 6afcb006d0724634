"""How large a table may be. docs/files.md states these."""

from lexicons.errors import InputError
from lexicons.translation import gettext as _

MEGABYTE = 1024 * 1024

MAX_FILE_BYTES = 500 * MEGABYTE
MAX_ROWS = 2_000_000
MAX_COLUMNS = 500
MAX_CELLS = 20_000_000
MAX_ROW_LENGTH = 1_000_000
MAX_JSON_LIST_BYTES = 20 * MEGABYTE  # It can only be parsed whole.
HEADER_SEARCH_ROWS = 30
MAX_UNREADABLE_DATES = 1000  # if they are most of a column. Each is slow to refuse.

# A spreadsheet is packed, so its size says little about the work that it asks for.
MAX_UNPACKED_BYTES = 250 * MEGABYTE
SPREADSHEET_MEMORY_BYTES = 1024 * MEGABYTE
SPREADSHEET_SECONDS = 120


def fits(rows: int, width: int) -> bool:
    return rows <= MAX_ROWS and rows * width <= MAX_CELLS


def check_size(rows: int, width: int) -> None:
    if rows > MAX_ROWS:
        raise too_many_rows(MAX_ROWS)
    if rows * width > MAX_CELLS:
        raise InputError(_("it has more than %s cells; split it, or remove columns") % f"{MAX_CELLS:,}")


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(_("it has more than %d columns") % MAX_COLUMNS)


def too_many_rows(most: int) -> InputError:
    return InputError(_("it has more than %s rows; split it") % f"{most:,}")


def too_many_bytes(most: int) -> InputError:
    return InputError(_("it is over %d MB; split it") % (most // MEGABYTE))
