"""Undoes what spreadsheets do to single cells."""

import re
import unicodedata
from decimal import Decimal

from lexicons.errors import InputError
from lexicons.translation import gettext as _

YES = {"1", "yes", "y", "true", "t", "x", "✓", "oui", "vrai", "si", "sí", "sim", "wi", "ndiyo", "نعم"}
NO = {"0", "no", "n", "false", "f", "non", "faux", "falso", "não", "hapana", "لا"}

DECIMAL_NUMBER = re.compile(r"(\+?)(\d{1,20})[.,]0+", re.ASCII)
EXPONENT_NUMBER = re.compile(r"\+?(\d(?:[.,]\d{1,20})?)[eE]\+(\d{1,2})", re.ASCII)
FORCED_TEXT = re.compile(r"""="(.*)"|'([+\d].*)""")
SURELY_WHOLE_BELOW = 10**6  # No spreadsheet shortens a number this small.


def quoted(cell: str) -> str:
    """A cell as an error shows it: short, and on one line."""
    shown = "".join(letter if letter.isprintable() else " " for letter in cell[:40])
    return f"“{shown}…”" if len(cell) > 40 else f"“{shown}”"


def identifier(cell: str) -> str:
    """An id or phone number as it was before a spreadsheet took it for a quantity."""
    if cell.isalnum():
        return cell
    if match := FORCED_TEXT.fullmatch(cell):
        return match[1] or match[2] or ""
    if match := DECIMAL_NUMBER.fullmatch(cell):
        return match[1] + match[2]
    if match := EXPONENT_NUMBER.fullmatch(cell):
        number = Decimal(f"{match[1].replace(',', '.')}E{match[2]}")
        digits_kept = sum(map(str.isdigit, match[1]))
        if number >= SURELY_WHOLE_BELOW and digits_kept <= int(match[2]):
            raise InputError(
                _(
                    "%s was rounded by a spreadsheet and has lost digits; "
                    "export it again with that column formatted as text"
                )
                % quoted(cell)
            )
        if number == int(number):
            return str(int(number))
    return cell


def identifiers(cell: str) -> str:
    """Several ids in a cell, with spaces between them."""
    return " ".join(identifier(part) for part in re.split(r"[\s;,]+", identifier(cell)) if part)


def yes_or_no(cell: str, column: str = "") -> str:
    """ "1", "0", or "" for an empty cell. The column's own name, such as `urgent`, is a yes."""
    word = identifier(unicodedata.normalize("NFKC", cell)).casefold()
    name = column.replace("_", " ")
    phrase = re.sub(r"[-_\s]+", " ", word)
    if not word:
        return ""
    if word in YES or phrase == name:
        return "1"
    if word in NO or phrase in (f"not {name}", f"non {name}", name.replace("off ", "on ")):
        return "0"
    raise InputError(_("%s is neither yes nor no; write 1 or 0") % quoted(cell))


def split_list(cell: str) -> list[str]:
    """Items with `;` between them, each once."""
    return list(dict.fromkeys(filter(None, map(str.strip, cell.split(";")))))


def tidy_name(typed: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", typed).split()).removesuffix(".")
