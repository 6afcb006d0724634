"""Finds the header row, and which of its cells is which column."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ingest.tables import limits
from ingest.tables.dates import looks_like_date
from ingest.tables.formats import Rows, Sheet
from ingest.tables.layouts import Layout, find, layout_of
from ingest.tables.synonyms import KNOWN_SPELLINGS, SPELLINGS, fold
from lexicons.errors import InputError

PHONE = re.compile(r"['(]?\+?\d(?:[ ().-]{0,2}\d){6,14}")
WORD = re.compile(r"(?<![\w-])[^\W\d_]{2,}(?![\w-])")
# A note above a table, or a row whose cells are all empty under another separator.
NO_ROW = re.compile(r"# .*|[,;|\s]*", re.DOTALL)


@dataclass(frozen=True)
class Header:
    rows: Callable[[], Rows]  # All of the sheet's.
    cells: list[str]
    body_start: int  # How many rows come before the data.
    top: Sequence[list[str]] = ()  # The sheet's first rows.
    guessed: tuple[str, ...] = ()  # Columns to find by their cells, if no heading names them.

    @cached_property
    def folded(self) -> list[str]:
        return [fold(cell) for cell in self.cells]

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.folded)

    @property
    def rows_above(self) -> int:
        """How many filled rows are above it."""
        return sum(map(any, self.top[: max(self.body_start - 1, 0)]))

    def find(self, patterns: str) -> list[int]:
        return find(patterns, self.folded)

    def match(self, wanted: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
        """Where each wanted column is. `chosen` gives a heading for a column, or "" to leave it out."""
        positions = {
            name: self.cells.index(each) for name, each in chosen.items() if each and each in self.cells
        }
        names = [name for name in wanted if name not in chosen]
        spelled = {heading: position for position, heading in reversed(list(enumerate(self.folded)))}
        spellings = [(name, fold(name)) for name in names]
        spellings += [(name, spelling) for name in names for spelling in SPELLINGS.get(name, ())]
        found = [
            (name, position) for name in names for position in self.find(self.layout.columns.get(name, ""))
        ]
        found += [(name, spelled[spelling]) for name, spelling in spellings if spelling in spelled]
        guessed = self.guessed or self.layout.guessed
        found += [
            (name, position) for name in guessed if name in names for position in self.by_contents(name)
        ]
        ignored = self.find(self.layout.ignored)
        for name, position in found:
            if name not in positions and position not in (*positions.values(), *ignored):
                positions[name] = position
        return positions

    def by_contents(self, name: str) -> list[int]:
        """The columns whose first cells look like senders, dates or texts, the likeliest first."""
        scores: dict[int, int] = {}
        for position, heading in enumerate(self.cells):
            cells = {row[position] for row in self.top[self.body_start :] if position < len(row)} - {""}
            if name == "text":
                is_answer = heading[:1] not in ("", "_")
                scores[position] = sum(len(WORD.findall(cell)) for cell in cells if is_answer)
            else:
                fitting = sum(map(_looks_like_phone if name == "sender" else looks_like_date, cells))
                scores[position] = fitting if fitting * 2 > len(cells) else 0
        return sorted(filter(scores.get, scores), key=lambda position: -scores[position])


def find_header(sheet: Sheet, is_header: Callable[[Header], bool]) -> Header | None:
    """The row near the top that can be the header, and names the most columns that we know."""
    best, best_merit = None, None
    for rows in sheet.readings:
        top = _top_rows(rows)
        for index, cells in enumerate(top):
            if not is_header(header := Header(rows, cells, index + 1, top)):
                continue
            known = len(set(header.folded) & KNOWN_SPELLINGS)
            is_title = sum(map(bool, cells)) == 1 and not any(top[index + 1] if index + 1 < len(top) else ())
            merit = (bool(header.layout.name), known, not is_title, -index, len(cells))
            if best_merit is None or merit > best_merit:
                best, best_merit = header, merit
    return best


def likeliest_header(sheet: Sheet) -> Header | None:
    """If no name is known, this is the first full row, with the separator that gives the steadiest width."""
    best, best_merit = None, (0, 0)
    for rows in sheet.readings:
        top = _top_rows(rows)
        filled = {index: cells for index, cells in enumerate(top) if not _is_no_row(cells)}
        widths = Counter(map(len, filled.values()))
        if not widths:
            continue
        width, count = widths.most_common(1)[0]
        # Every file has a steady width of one, so that wins only if nothing else fits most rows.
        merit = (count * 10 if width > 1 else widths.total() * 7, width)
        fullest = max(sum(map(bool, cells)) for cells in filled.values() if len(cells) == width)
        index = next(index for index, cells in filled.items() if sum(map(bool, cells)) * 2 > fullest)
        if len(top[index]) >= width and merit > best_merit:
            best, best_merit = Header(rows, top[index], index + 1, top), merit
    return best


def made_up_header(likeliest: Header) -> Header:
    """For a sheet whose first row is data."""
    cells = [f"Column {number}" for number in range(1, len(likeliest.cells) + 1)]
    return Header(likeliest.rows, cells, 0, likeliest.top, guessed=("sender", "sent_at", "text"))


def holds_data(cells: list[str]) -> bool:
    """No heading is a phone number or a date."""
    return any(_looks_like_phone(cell) or looks_like_date(cell) for cell in cells)


def is_first_of_data(likeliest: Header) -> bool:
    """For a row that names no column. A lone heading is one word, or a question."""
    first, *others = likeliest.cells
    is_sentence = not others and " " in first and not first.endswith(("?", "؟", ":"))
    return holds_data(likeliest.cells) or first.isdecimal() or is_sentence


def _looks_like_phone(cell: str) -> bool:
    return bool(PHONE.fullmatch(cell)) and not looks_like_date(cell)


def _is_no_row(cells: list[str]) -> bool:
    return sum(map(bool, cells)) < 3 and bool(NO_ROW.fullmatch("".join(cells)))


def _top_rows(rows: Callable[[], Rows]) -> list[list[str]]:
    top: list[list[str]] = []
    # A wrong separator can break the quoting. With the right one, the full reading reports the fault.
    with contextlib.suppress(InputError):
        for cells in islice(rows(), limits.HEADER_SEARCH_ROWS):
            top.append([cell.replace("\0", "").strip() for cell in cells[: limits.MAX_COLUMNS + 1]])
    return top
