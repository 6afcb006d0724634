"""Makes a sheet's cells mean what ours do, by the rules of its layout. Cells are held column by column."""

import re
from collections.abc import Mapping
from itertools import pairwise

from ingest.tables.dates import CLOCK
from ingest.tables.headers import Header
from ingest.tables.layouts import ANY_OUTGOING
from ingest.tables.synonyms import CLOCK_SPELLINGS, SPELLINGS

Columns = list[list[str]]

FOOTER = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)
HXL_TAG = re.compile(r"#[a-z]\w*( ?\+\w+)*")
UNIT = re.compile(r"[-–]|\(.*\)|\[.*\]")
# The header of one part of a long SMS: a reference of one or two bytes, the count, and its position.
PART = re.compile(r"(?:050003(..)|060804(....))(..)(..)")


def data_rows(headings: list[str], columns: Columns, text_position: int | None) -> list[bool]:
    """False for empty rows, repeated headers, a row of HXL tags or units, and a closing line of totals."""
    count = len(columns[0])

    def filled(index: int) -> list[str]:
        return [column[index] for column in columns if column[index]]

    keep = list(map(any, zip(*columns, strict=True))) if "" in columns[0] else [True] * count
    if len(headings) > 1 and headings[0] in columns[0]:  # Files that were joined end to end.
        keep = [
            kept and list(row) != headings for kept, row in zip(keep, zip(*columns, strict=True), strict=True)
        ]
    last = next((index for index in reversed(range(count)) if keep[index]), None)
    if last is None:
        return keep
    # In a file of one column, `#help` and `Total` are messages.
    if len(filled(0)) > 1 and all(map(HXL_TAG.fullmatch, filled(0))):
        keep[0] = False
    if (text_position is None or not columns[text_position][0]) and all(map(UNIT.fullmatch, filled(0))):
        keep[0] = False
    label, *figures = filled(last)
    is_total = len(headings) > 1 and label == columns[0][last] and FOOTER.fullmatch(label)
    if (is_total and not any(map(str.isalpha, "".join(figures)))) or (label == "```" and not figures):
        keep[last] = False
    return keep


def outgoing_rows(header: Header, columns: Columns) -> tuple[set[int], set[int]]:
    """The rows that are our own replies, and the positions of the columns that say so."""
    rows: set[int] = set()
    used: set[int] = set()
    for rule in (*header.layout.outgoing, ANY_OUTGOING):
        if all(map(header.find, rule)):
            patterns = {header.find(name)[0]: re.compile(each, re.IGNORECASE) for name, each in rule.items()}
            fitting = (
                {index for index, cell in enumerate(columns[position]) if pattern.fullmatch(cell)}
                for position, pattern in patterns.items()
            )
            if found := set.intersection(*fitting):
                rows, used = rows | found, used | patterns.keys()
    return rows, used


def decode(header: Header, columns: Columns) -> None:
    for patterns, decoder in header.layout.decoders.items():
        for position in header.find(patterns):
            columns[position] = [cell and decoder(cell) for cell in columns[position]]


def complete(header: Header, columns: Columns, positions: Mapping[str, int]) -> dict[int, str]:
    """Adds to our columns what the file keeps in others. Gives the column that each of those went into."""
    taken = {}
    for name, position in positions.items():
        for other in header.find(header.layout.more.get(name, "")):
            if other not in positions.values():
                pairs = zip(columns[position], columns[other], strict=True)
                columns[position] = [f"{a};{b}" if a and name == "categories" else a or b for a, b in pairs]
                taken[other] = name
    clock = next((at for at, heading in enumerate(header.folded) if heading in CLOCK_SPELLINGS), None)
    days = [at for at, heading in enumerate(header.folded) if at != clock and heading in SPELLINGS["sent_at"]]
    for name in {"sent_at", "time"} & positions.keys() if clock is not None and days else ():
        day = days[0] if positions[name] == clock else positions[name]
        joined = list(map(_join_day_and_clock, columns[day], columns[clock or 0], columns[positions[name]]))
        if joined != columns[positions[name]]:
            columns[positions[name]] = joined
            taken |= dict.fromkeys([day, clock or 0], name)
    return taken


def with_scheme(scheme: str, address: str) -> str:
    """A Telegram id can look just like a phone number."""
    is_bare = address and not re.search(r"[:\s]", address)
    return f"{scheme.lower()}:{address}" if is_bare and scheme.lower() not in ("", "tel") else address


def join_parts(texts: list[str], senders: list[str], part_headers: list[str]) -> set[int]:
    """Puts a long message into the row of the part that came first. Gives the rows of its other parts."""
    messages: list[dict[str, int]] = []
    latest: dict[tuple[str, ...], dict[str, int]] = {}
    for index, written in enumerate(part_headers):
        if part := PART.fullmatch(written.upper().rjust(12, "0")):
            key, position = (senders[index], part[1] or part[2], part[3]), part[4]
            if key not in latest or position in latest[key]:  # References come round again.
                latest[key] = {}
                messages.append(latest[key])
            latest[key][position] = index
    others: set[int] = set()
    for parts in messages:
        first, *later = parts.values()
        texts[first] = _joined([texts[parts[position]] for position in sorted(parts)])
        others.update(later)
    return others


def _joined(parts: list[str]) -> str:
    """A part is full at 153 or 67 characters. A shorter one has lost a space at its edge to the reader."""
    text = parts[0]
    for before, part in pairwise(parts):
        is_short = len(before) not in (67, 153) or (part is not parts[-1] and len(part) not in (67, 153))
        text += f" {part}" if part and is_short else part
    return text


def _join_day_and_clock(day: str, clock: str, as_found: str) -> str:
    return f"{day} {clock}" if day and ":" not in day and CLOCK.fullmatch(clock) else as_found
