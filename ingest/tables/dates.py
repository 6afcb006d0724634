"""Dates as people and spreadsheets spell them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Any, Literal

from ingest.tables.values import quoted
from lexicons.errors import InputError
from lexicons.translation import gettext as _

DateOrder = Literal["day-first", "month-first"]

YEAR_LAST = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])[,T]?")
YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})[/.-](\d{1,2})[/.-](\d{1,2})(?!\d)[,T]?")
NUMBER = re.compile(r"\d{1,14}([.,]\d+)?")
CLOCK = re.compile(r"(\d{1,3})[:h](\d\d)(?::(\d\d(?:\.\d+)?))?\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)
CLOCK_IN_DATE = re.compile(r"(?<![\d:+-])([01]?\d|2[0-3]) ?[:h] ?([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?!\d)")
WHOLE_HOUR = re.compile(r"(?<![\d:])(\d\d?) ?h(?:eures?)?$", re.IGNORECASE)
DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 - a serial number has no zone
YEARS = range(1970, 2200)
ANY_DAY = "2001-01-21"  # It can be read in only one order.
USUAL_LANGUAGES = ("en", "fr", "ar", "es", "pt")
# Abbreviations with one meaning only. IST and CST have several.
CLEAR_ZONES = {"UTC", "GMT", "Z", "WAT", "CET", "CEST", "CAT", "SAST", "EAT", "EET", "EEST"}
CLEAR_ZONES |= {"EDT", "EST", "CDT", "MDT", "MST", "PDT", "PST"}
FRENCH_MONTHS = "janvier,février,mars,avril,mai,juin,juillet,août,septembre,octobre,novembre,décembre"
ARABIC_MONTHS = "يناير,فبراير,مارس,أبريل,مايو,يونيو,يوليو,أغسطس,سبتمبر,أكتوبر,نوفمبر,ديسمبر"
# Those of Haiti, the Levant and the Maghreb, with the names that dateparser knows.
OTHER_MONTHS = {
    name: known
    for names, usual in {
        "janvye,fevriye,mas,avril,me,jen,jiyè,out,septanm,oktòb,novanm,desanm": FRENCH_MONTHS,
        "كانون الثاني,شباط,آذار,نيسان,أيار,حزيران,تموز,آب,أيلول,"
        "تشرين الأول,تشرين الثاني,كانون الأول": ARABIC_MONTHS,
        "جانفي,فيفري,مارس,أفريل,ماي,جوان,جويلية,أوت": ARABIC_MONTHS,
    }.items()
    for name, known in zip(names.split(","), usual.split(","), strict=False)
}
OTHER_MONTH = re.compile(rf"(?<!\w)({'|'.join(OTHER_MONTHS)})(?!\w)")


def orders_shown(cells: Iterable[str]) -> dict[DateOrder | None, int]:
    """The first cell that proves each order, and under None the first that could be read both ways."""
    shown: dict[DateOrder | None, int] = {}
    for index, cell in enumerate(cells):
        if match := YEAR_LAST.search(_plain(cell)):
            first, second = int(match[1]), int(match[3])
            if first > 12 >= second:
                shown.setdefault("day-first", index)
            elif second > 12 >= first:
                shown.setdefault("month-first", index)
            elif first != second and max(first, second) <= 12 and match[2] != ".":  # Dots mean day first.
                shown.setdefault(None, index)
    return shown


def parse_date(cell: str, zone: tzinfo, order: DateOrder, languages: Sequence[str] = ()) -> datetime:
    """A date without a zone of its own is taken to be in `zone`. Its words may also be in `languages`."""
    try:
        text = _plain(cell)
        moment = _from_number(text) if NUMBER.fullmatch(text) else _from_text(text, zone, order, languages)
        if moment.year in YEARS:
            return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, ArithmeticError, OSError):
        pass
    raise InputError(_("%s is not a date that can be read; write it like 2026-03-14 09:30") % quoted(cell))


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


def looks_like_date(cell: str) -> bool:
    return len(cell) < 40 and bool(YEAR_FIRST.match(cell) or YEAR_LAST.match(cell))


def _plain(cell: str) -> str:
    """With ASCII digits and spaces, and without the marks that Arabic spreadsheets put between them."""
    if cell.isascii():
        return cell[:100]
    cell = DIRECTION_MARKS.sub("", unicodedata.normalize("NFKC", cell[:100]))
    return re.sub(r"\d", lambda digit: str(int(digit[0])), cell).replace("،", ",")


def _from_number(cell: str) -> datetime:
    number = float(cell.replace(",", "."))
    if number < 100_000:
        return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    if cell.isdigit() and len(cell) in (8, 12, 14):
        return datetime.fromisoformat(f"{cell[:8]}T{cell[8:] or '00'}")
    if number < 10**8:
        raise ValueError("too small for Unix time")
    return datetime.fromtimestamp(number / 1000 if number > 10**11 else number, UTC)


def _from_text(cell: str, zone: tzinfo, order: DateOrder, languages: Sequence[str]) -> datetime:
    """A day in figures is read here, since its order is that of the whole column."""
    if match := YEAR_FIRST.search(cell):
        year, month, day = map(int, match.groups())
    elif match := YEAR_LAST.search(cell):
        day, month, year = int(match[1]), int(match[3]), int(match[4])
        year += 2000 if year < 100 else 0
        if day <= 12 and (month > 12 or (order == "month-first" and match[2] != ".")):
            day, month = month, day
    elif len(re.findall(r"\d+", cell)) < 2:
        raise ValueError("no day")
    else:
        return _from_words(cell, zone, languages)
    written, rest = date(year, month, day), f"{cell[: match.start()]} {cell[match.end() :]}".strip()
    try:
        return datetime.fromisoformat(f"{written} {rest}".strip())
    except ValueError:
        return datetime.combine(written, _from_words(f"{ANY_DAY} {rest}", zone, languages).timetz())


def _from_words(cell: str, zone: tzinfo, languages: Sequence[str]) -> datetime:
    """The library is slow. With the clock set back to a round hour, the rows of one day share its answer."""
    cell, later = WHOLE_HOUR.sub(r"\1:00", cell), timedelta()
    if clock := CLOCK_IN_DATE.search(cell):
        hours = int(clock[1])
        round_hour = 13 if hours > 12 else hours if hours in (0, 12) else 1  # AM and PM still apply.
        later = timedelta(hours=hours - round_hour, minutes=int(clock[2]), seconds=float(clock[3] or 0))
        cell = f"{cell[: clock.start()]}{round_hour:02}:00{cell[clock.end() :]}"
    moment = _ask_library(cell, tuple(languages))
    if moment is None:
        raise ValueError("not a date")
    if (name := moment.tzname() or "").isalpha():
        if name in {zone.tzname(datetime(moment.year, month, 1)) for month in (1, 7)} - CLEAR_ZONES:  # noqa: DTZ001
            moment = moment.replace(tzinfo=None)
        elif name not in CLEAR_ZONES:
            raise ValueError("unknown time zone")
    return moment + later


@lru_cache(maxsize=20_000)
def _ask_library(cell: str, languages: tuple[str, ...]) -> datetime | None:
    def usual(name: re.Match[str]) -> str:
        """`out` is August in Haiti, and October in Portuguese."""
        return name[0] if name[0] == "out" and "ht" not in languages else OTHER_MONTHS[name[0]]

    return _parser(languages).get_date_data(OTHER_MONTH.sub(usual, cell.lower())).date_obj


@lru_cache(maxsize=8)
def _parser(languages: tuple[str, ...]) -> Any:
    from dateparser.data import language_order
    from dateparser.date import DateDataParser

    known = [code for code in dict.fromkeys((*USUAL_LANGUAGES, *languages)) if code in language_order]
    # `yesterday` and `14 March` would take the rest from today.
    settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    return DateDataParser(known, use_given_order=True, try_previous_locales=False, settings=settings)
