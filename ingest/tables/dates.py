"""Dates as people and spreadsheets spell them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal

from ingest.tables.values import quoted
from lexicons.errors import InputError

DateOrder = Literal["day-first", "month-first"]

YEAR_LAST = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)[,T]?(.*)")
YEAR_FIRST = re.compile(r"(\d{4})[/.-](\d{1,2})[/.-](\d{1,2})(?!\d)[,T]?(.*)")
NUMBER = re.compile(r"\d{1,14}([.,]\d+)?")
CLOCK = re.compile(r"(\d{1,3})[:h](\d\d)(?::(\d\d(?:\.\d+)?))?\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)
NAMED_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)| \(.*\)$")  # dateutil reads GMT+3 as three hours west.
SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 - a serial number has no zone
YEARS = range(1970, 2200)
# Abbreviations with one meaning only, in hours from UTC.
ZONE_HOURS = {
    **{"WAT": 1, "CET": 1, "CEST": 2, "CAT": 2, "SAST": 2, "EAT": 3},
    **{"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8},
}


def orders_shown(cells: Iterable[str]) -> dict[DateOrder | None, int]:
    """The first cell that proves each order, and under None the first that could be read both ways."""
    shown: dict[DateOrder | None, int] = {}
    for index, cell in enumerate(cells):
        if match := YEAR_LAST.match(cell):
            first, second = int(match[1]), int(match[3])
            if first > 12 >= second:
                shown.setdefault("day-first", index)
            elif second > 12 >= first:
                shown.setdefault("month-first", index)
            elif first != second and max(first, second) <= 12 and match[2] != ".":  # Dots mean day first.
                shown.setdefault(None, index)
    return shown


def parse_date(cell: str, zone: tzinfo, order: DateOrder) -> datetime:
    """A date without a zone of its own is taken to be in `zone`."""
    try:
        moment = _from_number(cell) if NUMBER.fullmatch(cell) else _from_words(cell[:100], zone, order)
        if moment.year in YEARS:
            return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, ArithmeticError, OSError):
        pass
    raise InputError(f"{quoted(cell)} is not a date that can be read; write it like 2026-03-14 09:30")


def clock_seconds(cell: str) -> float | None:
    """Seconds since midnight, if the cell is a time of day alone."""
    if match := CLOCK.fullmatch(cell):
        hours = int(match[1])
        if match[4]:
            hours = hours % 12 + (12 if match[4].lower() == "p" else 0)
        return hours * 3600 + int(match[2]) * 60 + float(match[3] or 0)
    if NUMBER.fullmatch(cell) and (days := float(cell.replace(",", "."))) < 1:
        return round(days * 86400)
    return None


def _from_number(cell: str) -> datetime:
    number = float(cell.replace(",", "."))
    if number < 100_000:
        return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    if cell.isdigit() and len(cell) in (8, 12, 14):
        return datetime.fromisoformat(f"{cell[:8]}T{cell[8:] or '00'}")
    if number < 10**8:
        raise ValueError("too small for Unix time")
    return datetime.fromtimestamp(number / 1000 if number > 10**11 else number, UTC)


def _from_words(cell: str, zone: tzinfo, order: DateOrder) -> datetime:
    if match := YEAR_LAST.fullmatch(cell):
        day, month = int(match[1]), int(match[3])
        if day <= 12 and (month > 12 or (order == "month-first" and match[2] != ".")):
            day, month = month, day
        year = match[4] if len(match[4]) == 4 else f"20{match[4]}"
        cell = f"{year}-{month:02}-{day:02} {match[5].strip()}".strip()
    elif match := YEAR_FIRST.fullmatch(cell):
        cell = f"{match[1]}-{int(match[2]):02}-{int(match[3]):02} {match[4].strip()}".strip()
    try:
        return datetime.fromisoformat(cell)
    except ValueError:
        return _from_free_spelling(cell, zone)


def _from_free_spelling(cell: str, zone: tzinfo) -> datetime:
    from dateutil import parser

    def zone_named(name: str | None, offset: int | None) -> tzinfo | int | None:
        if offset is not None or name is None:
            return offset
        if name in {zone.tzname(datetime(2026, month, 1)) for month in (1, 7)}:  # noqa: DTZ001
            return zone
        if name not in ZONE_HOURS:
            raise ValueError("unknown time zone")
        return ZONE_HOURS[name] * 3600

    if len(re.findall(r"\d+", cell)) < 2:
        raise ValueError("no day")
    # A missing year stays at the default's, which `parse_date` refuses.
    return parser.parse(
        NAMED_OFFSET.sub("", cell),
        default=datetime.min,  # noqa: DTZ901
        yearfirst=bool(YEAR_FIRST.match(cell)),
        tzinfos=zone_named,
    )
