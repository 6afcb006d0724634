"""Turns a gazetteer, as a table or as GeoJSON, into records."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from django.utils.translation import gettext as _

from ingest.tables.headers import fold
from ingest.tables.reader import Upload, read_table
from ingest.tables.values import identifier, quoted, split_list
from lexicons.errors import InputError
from triage.detection.places.editing import MAX_LEVEL, MAX_SPELLINGS, clean_name
from triage.detection.places.geojson import read_features

MAX_FILE_BYTES = 50 * 1024 * 1024
GEOJSON = re.compile(rb'"type"\s*:\s*"(Feature|Topology)')
# Headings are folded: no case, spaces or punctuation.
HEADINGS = {
    "pcode": "pcode|placecode|code",
    "name": "name|placename|place|nom|nombre",
    "parent": "parentpcode|parentcode|parent",
    "level": "level|adminlevel|admlevel",
    "lon": "lon|lng|long|longitude|centerlon",
    "lat": "lat|latitude|centerlat",
    "country": "country|countrycode|adm(in)?0pcode",
    "spellings": "name[a-z]{2,3}|spellings|aliases|alt(ernate|ernative)?names?",
}
# The humanitarian common datasets put every level in one row: ADM1_PCODE, ADM1_EN, ADM2_PCODE and so on.
LEVEL_HEADING = re.compile(r"adm(?:in)?([1-9])(pcode|(?:name|ref|refname|alt\d|altname\d)?\d?(?:[a-z]{2})?)")


@dataclass
class Record:
    pcode: str
    names: list[str]
    parent: str = ""
    level: int | None = None
    lon: float | None = None
    lat: float | None = None
    country: str = ""
    boundary: list | None = field(default=None, repr=False)


def read_gazetteer(upload: Upload) -> list[Record]:
    if len(upload.data) > MAX_FILE_BYTES:
        raise InputError(_("%s is over 50 MB. Simplify its boundaries, or split it.") % upload.name)
    records: dict[str, Record] = {}
    for where, cells, boundary in _rows(upload):
        try:
            *larger, record = _records_of(cells)
            record.boundary = boundary
            for each in (*larger, record):
                _merge(records.setdefault(each.pcode, each), each)
        except InputError as error:
            raise InputError(f"{upload.name}, {where}: {error}") from None
    if not records:
        raise InputError(_("%s holds no places.") % upload.name)
    return list(records.values())


def _rows(upload: Upload) -> Iterator[tuple[str, dict[str, str], list | None]]:
    if upload.name.lower().endswith(".geojson") or GEOJSON.search(upload.data):
        try:
            features = read_features(upload.data)
        except InputError as error:
            raise InputError(f"{upload.name}: {error}.") from None
        for number, feature in enumerate(features, 1):
            yield _("feature %d") % number, feature.properties, feature.boundary
        return
    table = read_table(upload, required=())
    if len(table) > MAX_SPELLINGS:
        raise InputError(_("%(file)s has over %(rows)d rows.") % {"file": upload.name, "rows": MAX_SPELLINGS})
    for index, row in enumerate(table):
        yield table.where(index), row, None


def _records_of(cells: dict[str, str]) -> list[Record]:
    """The places in one row, the smallest last."""
    values: dict[str, list[str]] = defaultdict(list)
    by_level: dict[int, dict[str, str]] = defaultdict(dict)
    for heading, cell in cells.items():
        meaning, depth = _meaning(heading)
        if cell and depth:
            by_level[depth][meaning] = cell
        elif cell:
            values[meaning].append(cell)
    first = defaultdict(str, {meaning: found[0] for meaning, found in values.items()})

    records: list[Record] = []
    for depth, found in sorted(by_level.items()):
        if pcode := found.pop("pcode", ""):
            records.append(_record(pcode, list(found.values()), records[-1].pcode if records else "", depth))
    if first["pcode"] and not (records and records[-1].pcode == _pcode(first["pcode"])):
        names = [*values["name"], *(name for cell in values["spellings"] for name in split_list(cell))]
        level = _number(first["level"], "level", MAX_LEVEL)
        parent = first["parent"] or (records[-1].pcode if records else "")
        records.append(_record(first["pcode"], names, parent, None if level is None else abs(int(level))))
    if not records:
        raise InputError(_("It has no p-code. Name its columns pcode and name, or ADM1_PCODE and ADM1_EN."))
    records[-1].lon, records[-1].lat = _number(first["lon"], "lon", 180), _number(first["lat"], "lat", 90)
    for record in records:
        record.country = first["country"].upper()
    return records


@lru_cache(maxsize=1000)
def _meaning(heading: str) -> tuple[str, int]:
    folded = fold(heading)
    if found := LEVEL_HEADING.fullmatch(folded):
        return found[2], int(found[1])
    return next((name for name, pattern in HEADINGS.items() if re.fullmatch(pattern, folded)), ""), 0


def _record(pcode: str, names: list[str], parent: str, level: int | None) -> Record:
    if not names:
        raise InputError(_("%s has no name.") % quoted(pcode))
    return Record(_pcode(pcode), list(dict.fromkeys(map(clean_name, names))), _pcode(parent), level)


def _pcode(cell: str) -> str:
    pcode = identifier(cell).upper()
    if len(pcode) > 40 or not pcode.isprintable():
        raise InputError(_("%s is not a p-code.") % quoted(cell))
    return pcode


def _number(cell: str, column: str, limit: int) -> float | None:
    if cell.lower() in ("", "nan", "na", "n/a", "null"):
        return None
    with suppress(ValueError):
        if abs(number := float(cell.replace(",", ".").replace("−", "-"))) <= limit:
            return number
    facts = {"column": column, "cell": quoted(cell), "limit": limit}
    raise InputError(_("%(column)s %(cell)s is not a number within ±%(limit)d.") % facts)


def _merge(first: Record, again: Record) -> None:
    """A p-code may come again: an island of the same place, or another spelling."""
    if first is again:
        return
    if first.parent and again.parent and first.parent != again.parent:
        raise InputError(_("The p-code %s is given to two different places.") % quoted(first.pcode))
    first.names += [name for name in again.names if name not in first.names]
    if again.boundary:
        first.boundary = (first.boundary or []) + again.boundary
