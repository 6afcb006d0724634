"""What the headings of a gazetteer mean, as its usual publishers write them."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

import iso3166

from ingest.tables.synonyms import fold

# Headings are folded: no case, spaces or punctuation.
HEADINGS = {
    "pcode": "pcode|placecode|code|pcod",
    "name": "name|placename|place|nom|nombre|shapename|featurename?|الاسم",
    "parent": "parentpcode|parentcode|parent",
    "level": "level|adminlevel|admlevel|niveau|shapetype",
    "lon": "lon|lng|long|longitude|centerlon|xcoord|pointx",
    "lat": "lat|latitude|centerlat|ycoord|pointy",
    "country": "country|countrycode|adm(in)?0pcode?|iso[23]|shapegroup|gid0|pays",
    "spellings": "name[a-z]{2,3}|spellings|aliases|alt(ernate|ernative)?names?",
    "location": "location",  # A country in OCHA's global list, and anything in other files.
    "id": "shapeid",  # geoBoundaries has no p-codes.
}
# Some files put every level in one row. A shapefile cuts its headings to ten characters.
LEVEL_HEADINGS = {
    "pcode": r"adm(?:in)?([1-9])pcode?",
    "id": r"adm(?:in)?([1-9])(?:code|id)|gid([1-9])",
    "name": r"adm(?:in)?([1-9])(?:name)?(?:[a-z]{2})?",
    "spellings": r"adm(?:in)?([1-9])(?:na(?:me)?|ref(?:n|name)?|al(?:t|tn|tname)?)\d?(?:[a-z]{2})?",
}


class Meaning(NamedTuple):
    column: str  # It is empty for a heading that is not read.
    level: int = 0


def meaning_of(heading: str, chosen: Mapping[str, str]) -> Meaning:
    """`chosen` gives a heading for a column, or "" to leave it out."""
    if column := next((column for column, each in chosen.items() if each and each == heading), ""):
        return Meaning(column)
    guess = _guess(heading)
    return Meaning("") if guess.column in chosen and not guess.level else guess


def names_places(headings: Iterable[str], chosen: Mapping[str, str]) -> bool:
    """Whether they give a code and a name. A workbook's sheets of border lines and of the country do not."""
    found = {meaning_of(heading, chosen) for heading in headings}
    coded = {level for column, level in found if column in ("pcode", "id")}
    return any(column in ("name", "spellings") and level in coded for column, level in found)


@lru_cache(maxsize=1000)
def country_code(written: str) -> str:
    """`UG` for `ug`, `UGA` or `Uganda`. It is empty for anything else."""
    country = iso3166.countries.get(written, None) if written[:1].isalpha() else None
    return country.alpha2 if country else ""


@lru_cache(maxsize=1000)
def _guess(heading: str) -> Meaning:
    # GADM's NAME_1 is the name of a level, but OCHA's name1 is another language's.
    folded = fold(re.sub(r"^NAME_(\d)$", r"ADM\1", heading))
    for column, pattern in LEVEL_HEADINGS.items():
        if found := re.fullmatch(pattern, folded):
            return Meaning(column, int(found[found.lastindex or 1]))
    return Meaning(next((name for name, pattern in HEADINGS.items() if re.fullmatch(pattern, folded)), ""))
