"""Adds a gazetteer's places, or brings them up to date. It never removes anything."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from ingest.bulk import insert_rows
from ingest.tables.preview import Preview
from ingest.tables.reader import Upload
from ingest.tables.synonyms import fold
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.matrix.ledger import changing
from triage.detection.places.editing import MAX_LEVEL, gazetteer_changed
from triage.detection.places.reading import Record, read_gazetteer
from triage.gazetteer.models import Place, PlaceName


class Imported(NamedTuple):
    added: int
    updated: int
    boundaries: int
    other_countries: int
    preview: Preview


def import_places(
    user: User | None,
    upload: Upload,
    country: str = "",
    columns: Mapping[str, str] | None = None,
    *,
    dry_run: bool = False,
) -> Imported:
    records, table, elsewhere = read_gazetteer(upload, country, columns)
    with changing():
        known = {place.pcode: place for place in Place.objects.all()}
        _match_by_name(records, known)
        parents = {pcode: above or "" for pcode, above in Place.objects.values_list("pcode", "parent__pcode")}
        parents |= {record.pcode: record.parent or parents.get(record.pcode, "") for record in records}
        depths = {record.pcode: _depth(record.pcode, parents) for record in records}
        added = updated = 0
        # Parents go first, so that each exists before the places inside it.
        for depth in sorted(set(depths.values())):
            new: list[Place] = []
            for record in (record for record in records if depths[record.pcode] == depth):
                place = known.get(record.pcode) or Place(pcode=record.pcode)
                changed = _fill(place, record, known.get(record.parent))
                if place.pk is None:
                    new.append(place)
                elif changed:
                    place.save()
                    updated += 1
            known |= {place.pcode: place for place in Place.objects.bulk_create(new)}
            added += len(new)
        spellings = [(known[record.pcode].pk, name) for record in records for name in record.names]
        fresh = insert_rows(
            PlaceName, ["place_id", "name"], spellings, skip_conflicts=True, returning=["name"]
        )
        if added or updated or fresh:
            audit(user, "places imported", f"{added} added, {updated} updated")
            gazetteer_changed(name for (name,) in fresh)
        if dry_run:
            transaction.set_rollback(True)
    boundaries = sum(bool(record.boundary) for record in records)
    preview = Preview.of(table, dry_run=dry_run)
    preview.counts = [(_("New places"), added), (_("Changed"), updated), (_("Boundaries"), boundaries)]
    preview.counts += [(_("Rows of other countries, left out"), elsewhere)] if elsewhere else []
    return Imported(added, updated, boundaries, elsewhere, preview)


def _match_by_name(records: list[Record], known: Mapping[str, Place]) -> None:
    """A record without a p-code is the place of its name and level, if there is only one."""
    if all(record.has_pcode for record in records):
        return
    namesakes = defaultdict(list)
    for place in known.values():
        namesakes[fold(place.name), place.level].append(place.pcode)
    in_file = Counter((fold(record.names[0]), record.level) for record in records)
    renamed = {}
    for record in records:
        key = fold(record.names[0]), record.level or 0
        if not record.has_pcode and record.pcode not in known and len(namesakes[key]) == in_file[key] == 1:
            renamed[record.pcode] = record.pcode = namesakes[key][0]
            record.names.insert(0, known[record.pcode].name)
            record.parent = ""  # It stays where it is.
    for record in records:
        record.parent = renamed.get(record.parent, record.parent)


def _depth(pcode: str, parents: dict[str, str]) -> int:
    above = pcode
    for depth in range(MAX_LEVEL):
        if (above := parents[above]) not in parents:
            return depth
    raise InputError(_("The place %s lies inside itself, or too deep. Check its parent.") % pcode)


def _fill(place: Place, record: Record, parent: Place | None) -> bool:
    """What the file leaves empty stays as it was. Says whether anything changed."""
    level = record.level
    if level is None:
        level = parent.level + 1 if parent else place.level or 1
    given = {"name": record.names[0], "level": level, "parent_id": parent and parent.pk}
    given |= {"lon": record.lon, "lat": record.lat, "boundary": record.boundary}
    changes = {name: value for name, value in given.items() if value not in (None, getattr(place, name))}
    for name, value in changes.items():
        setattr(place, name, value)
    return bool(changes)
