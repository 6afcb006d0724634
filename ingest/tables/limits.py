"""How large a table may be. docs/files.md states these."""

from lexicons.errors import InputError

MEGABYTE = 1024 * 1024

MAX_FILE_BYTES = 500 * MEGABYTE
MAX_ROWS = 2_000_000
MAX_COLUMNS = 500
MAX_CELLS = 20_000_000
MAX_ROW_LENGTH = 1_000_000
MAX_JSON_LIST_BYTES = 20 * MEGABYTE  # It can only be parsed whole.
HEADER_SEARCH_ROWS = 30

# A spreadsheet is packed, so its size says little about the work that it asks for.
MAX_UNPACKED_BYTES = 250 * MEGABYTE
SPREADSHEET_MEMORY_BYTES = 1024 * MEGABYTE
SPREADSHEET_SECONDS = 120


def check_size(rows: int, width: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"it has more than {MAX_ROWS:,} rows; split it")
    if rows * width > MAX_CELLS:
        raise InputError(f"it has more than {MAX_CELLS:,} cells; split it, or remove columns")
