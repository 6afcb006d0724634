"""Reads the names and values of fields as people write them. The word lists are model-written."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ingest.limits import MAX_FIELD_LENGTH
from lexicons.words import split_words

OLDEST = 120
LARGEST = 10**9 - 1
NUMBER = r"(\d{1,9})(?:[.,]\d{1,2})?"
# With # or /, it is a spreadsheet's error, such as #DIV/0!.
SPAN = re.compile(rf"([^\d.,#/-]*){NUMBER}(?:\s*(?:[-–—]|to|à|a|إلى)\s*{NUMBER})?(\D*)", re.IGNORECASE)
AND_MONTHS = re.compile(
    r"(\d\s*(?:years?|yrs?|ans?)),?\s*(?:and|et)?\s*\d\d?\s*(?:months?|mois)", re.IGNORECASE
)
COLUMN_PREFIX = re.compile(r"^\s*field\s*:", re.IGNORECASE)  # RapidPro's export has it.


def _words(listed: str) -> set[str]:
    return set(split_words(listed))


BELOW = _words("under below less younger moins menos أقل")
ABOVE = _words("over above more older plus más mais أكثر")
UPWARDS = ABOVE | _words("up فوق فأكثر")
DOUBT = _words("not no non pas")
PARTS_OF_A_YEAR = {
    12: _words("month months mo mos mois mes meses mwa miezi mwezi شهر أشهر شهور"),
    52: _words("week weeks wks semaine semaines semanas wiki أسبوع أسابيع"),
    365: _words("day days jour jours días siku يوم أيام"),
}


def fold(text: str) -> str:
    """Case, accents, spaces and punctuation do not count. `N/A` is `na`, and so is not `n`."""
    return "".join(split_words(text[:MAX_FIELD_LENGTH]))


def fold_name(heading: str) -> str:
    return fold(COLUMN_PREFIX.sub("", heading[:MAX_FIELD_LENGTH]))


class Span(NamedTuple):
    """Whole numbers from `low` to `high`. One number is a span too."""

    low: int
    high: int | None

    def __str__(self) -> str:
        if self.high is None:
            return f"{self.low}+"
        # With a hyphen, a spreadsheet would take 12-17 for a date.
        return str(self.low) if self.low == self.high else f"{self.low}–{self.high}"

    def band_among(self, starts: Sequence[int]) -> int | None:
        """A span that crosses from one band into another is in neither."""
        first, last = (
            bisect_right(starts, end) for end in (self.low, LARGEST if self.high is None else self.high)
        )
        return first - 1 if first == last else None


def band_names(starts: Sequence[int]) -> list[str]:
    """
    >>> band_names([0, 1, 18])
    ['0', '1–17', '18+']
    """
    return [*(str(Span(low, end - 1)) for low, end in pairwise(starts)), str(Span(starts[-1], None))]


def read_span(written: str, *, is_age: bool) -> Span | None:
    """
    >>> [str(read_span(text, is_age=True)) for text in ("17 ans", "18 months", "18 to 24", "under 5", "2009")]
    ['17', '1', '18–24', '0–4', 'None']
    """
    parts = SPAN.fullmatch(AND_MONTHS.sub(r"\1", written[:MAX_FIELD_LENGTH].strip()))
    if not parts:
        return None
    before, first, last, after = parts.groups()
    leading, trailing, low = _words(before), _words(after), int(first)
    high: int | None = int(last or first)
    if leading & DOUBT:
        return None
    if "≤" in before or "<=" in before or trailing & BELOW:
        low = 0
    elif "<" in before or leading & BELOW:
        low, high = 0, low - 1
    elif "≥" in before or ">=" in before or "+" in after or trailing & UPWARDS:
        high = None
    elif ">" in before or leading & ABOVE:
        low, high = low + 1, None
    for per_year, units in PARTS_OF_A_YEAR.items():
        if is_age and (leading | trailing) & units:
            low, high = low // per_year, high and high // per_year
    most = OLDEST if is_age else LARGEST
    return Span(low, high) if low <= (most if high is None else high) <= most else None
