"""Turns a gazetteer, as a table or as GeoJSON, into records."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from django.utils.translation import gettext as _

from ingest.regional import home_country
from ingest.tables.limits import check_size
from ingest.tables.preview import listed
from ingest.tables.reader import NoHeaderError, Table, Upload, read_table
from ingest.tables.values import identifier, quoted, split_list, tidy_name
from lexicons.errors import InputError
from triage.detection.places.columns import Meaning, country_code, meaning_of, names_places
from triage.detection.places.editing import MAX_LEVEL, MAX_SPELLINGS, clean_name
from triage.detection.places.geojson import Feature, read_features

MAX_FILE_BYTES = 50 * 1024 * 1024
GEOJSON = re.compile(rb'"type"\s*:\s*"(Feature|Topology)')
NO_VALUE = ("", "nan", "na", "n/a", "null", "<null>", "none")


@dataclass
class Record:
    pcode: str
    names: list[str]
    parent: str = ""
    level: int | None = None
    lon: float | None = None
    lat: float | None = None
    has_pcode: bool = True  # Otherwise its publisher's own id stands in.
    boundary: list | None = field(default=None, repr=False)


class Gazetteer(NamedTuple):
    records: list[Record]
    table: Table  # Its `uses` say how each heading was read.
    other_countries: int  # rows


def read_gazetteer(upload: Upload, country: str = "", chosen: Mapping[str, str] | None = None) -> Gazetteer:
    if len(upload.data) > MAX_FILE_BYTES:
        raise InputError(_("%s is over 50 MB. Simplify its boundaries, or split it.") % upload.name)
    table, features = _read(upload, chosen or {})
    meanings = {heading: meaning_of(heading, chosen or {}) for heading in table.columns}
    table.uses |= {
        heading: f"{column} {level}" if level else column for heading, (column, level) in meanings.items()
    }
    indexes = _rows_of_country(table, meanings, country)
    if len(indexes) > MAX_SPELLINGS:
        raise InputError(_("%(file)s has over %(rows)d rows.") % {"file": upload.name, "rows": MAX_SPELLINGS})
    columns = [(meaning, table.cells[heading]) for heading, meaning in meanings.items() if meaning.column]
    records: dict[str, Record] = {}
    for index in indexes:
        try:
            found = _records_of([(meaning, cells[index]) for meaning, cells in columns if cells[index]])
            if found and features:
                found[-1].boundary = features[index].boundary
            for each in found:
                _merge(records.setdefault(each.pcode, each), each)
        except InputError as error:
            where = _("feature %d") % (index + 1) if features else table.where(index)
            raise InputError(f"{upload.name}, {where}: {error}") from None
    if not records:
        raise InputError(_("%s holds no places.") % upload.name)
    return Gazetteer(list(records.values()), table, len(table) - len(indexes))


def _read(upload: Upload, chosen: Mapping[str, str]) -> tuple[Table, list[Feature]]:
    if upload.name.lower().endswith(".geojson") or GEOJSON.search(upload.data):
        try:
            features = read_features(upload.data)
            headings = dict.fromkeys(key for each in features for key in each.properties)
            check_size(len(features), len(headings))
            for heading in set(chosen.values()) - {"", *headings}:
                raise InputError(_("it has no %s column") % quoted(heading))
        except InputError as error:
            raise InputError(f"{upload.name}: {error}.") from None
        cells = {heading: [each.properties.get(heading, "") for each in features] for heading in headings}
        table = Table(upload.name, cells=cells, numbers=list(range(len(features))))
        if not features or names_places(headings, chosen):
            return table, features
    else:
        with suppress(NoHeaderError):
            return read_table(upload, (), chosen=chosen, is_header=partial(names_places, chosen=chosen)), []
        table = read_table(upload, (), top_only=True)
    advice = _("It has no p-code or no name. Choose their columns among %s.") % listed(table.columns)
    raise InputError(f"{upload.name}: {advice}")


def _rows_of_country(table: Table, meanings: Mapping[str, Meaning], asked: str) -> list[int]:
    """Another country's names would only be found by mistake."""
    countries = [""] * len(table)
    for heading, (column, _level) in meanings.items():
        if column in ("country", "location"):
            cells = table.cells[heading]
            codes = {
                cell: country_code(cell) or (cell.upper() if column == "country" else "")
                for cell in set(cells)
            }
            if column == "location" and not any(codes.values()):
                table.uses[heading] = ""
            pairs = zip(countries, map(codes.__getitem__, cells), strict=True)
            countries = [first if country_code(first) else code or first for first, code in pairs]
    named, country = set(countries) - {""}, country_code(asked) or asked.upper()
    if country and named and country not in named:
        raise InputError(_("The file's countries are %s.") % ", ".join(sorted(named)[:20]))
    country = country or (home_country() if home_country() in named else "")
    return [index for index, code in enumerate(countries) if not country or code in (country, "")]


def _records_of(cells: list[tuple[Meaning, str]]) -> list[Record]:
    """The places in one row, the smallest last. A note, or the country's own row, has none."""
    levels: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (column, level), cell in cells:
        levels[level][column].append(cell)
    own = levels.pop(0, defaultdict(list))
    first = defaultdict(str, {column: found[0] for column, found in own.items()})
    if len(cells) == 1 and " " in cells[0][1] and not first["name"]:
        return []

    records: list[Record] = []
    parent = ""
    for level, found in sorted(levels.items()):
        if codes := found["pcode"] or found["id"]:
            # A larger place may be given by its code alone, with its name on a sheet of its own.
            if _names(found) or (level == max(levels) and not first["pcode"]):
                records.append(_record(codes[0], _names(found), parent, level))
                records[-1].has_pcode = bool(found["pcode"])
            parent = _pcode(codes[0])
    if (code := first["pcode"] or first["id"]) and _pcode(code) != parent:
        depth = _number(first["level"].upper().removeprefix("ADM"), "level", MAX_LEVEL)
        records.append(
            _record(code, _names(own), first["parent"] or parent, None if depth is None else abs(int(depth)))
        )
        records[-1].has_pcode = bool(first["pcode"])
    if records:
        records[-1].lon, records[-1].lat = _number(first["lon"], "lon", 180), _number(first["lat"], "lat", 90)
    elif first["name"] and not first["country"]:
        raise InputError(_("%s has no p-code.") % quoted(first["name"]))
    return records


def _names(cells: Mapping[str, list[str]]) -> list[str]:
    """The main name first. Among the others, files keep placeholders and figures."""
    names = [*cells["name"], *(name for cell in cells["spellings"] for name in split_list(cell))]
    others = (name for name in names[1:] if name.lower() not in NO_VALUE and any(map(str.isalpha, name)))
    return [*names[:1], *others]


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
    if cell.lower() in NO_VALUE:
        return None
    with suppress(ValueError):
        if abs(number := float(tidy_name(cell).replace(",", ".").replace("−", "-"))) <= limit:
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
    if first.lon is None:
        first.lon, first.lat = again.lon, again.lat
    if again.boundary:
        first.boundary = (first.boundary or []) + again.boundary
