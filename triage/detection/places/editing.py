"""Changes to the gazetteer. Each reaches old messages too."""

import secrets
import unicodedata
from collections.abc import Iterable

from django.utils.translation import gettext as _

from lexicons.errors import InputError
from lexicons.words import split_words
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.matrix.ledger import changing, touch
from triage.categories.reading.spelling import spelling_changed
from triage.detection.places.atlas import Site
from triage.detection.places.models import Edition
from triage.detection.places.placing import sweep_later
from triage.gazetteer.models import MAX_NAME_LENGTH, Place, PlaceName

MAX_PLACES = 50_000
MAX_SPELLINGS = 150_000
MAX_LEVEL = 20


def gazetteer_changed(names: Iterable[str]) -> None:
    """Call it inside `changing()`."""
    if Place.objects.count() > MAX_PLACES or PlaceName.objects.count() > MAX_SPELLINGS:
        limits = {"places": MAX_PLACES, "spellings": MAX_SPELLINGS}
        raise InputError(_("A gazetteer holds up to %(places)d places and %(spellings)d spellings.") % limits)
    Edition(pk=1).save()
    spelling_changed(word for name in names for word in split_words(name))
    sweep_later()


def clean_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).replace("\0", "").split())
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(_("A place's name may have up to %d characters.") % MAX_NAME_LENGTH)
    if not any(map(str.isalpha, name)):
        raise InputError(_("A place's name needs a letter."))
    return name


def add_place(user: User, name: str, parent: Site | None) -> Place:
    """Adds a neighbourhood or a camp. If it exists already, that one is returned."""
    name, parent_id = clean_name(name), parent.id if parent else None
    if parent and parent.level >= MAX_LEVEL:
        raise InputError(_("Places may be nested up to %d deep.") % MAX_LEVEL)
    with changing():
        for place in Place.objects.filter(parent=parent_id).defer("boundary"):
            if split_words(place.name) == split_words(name):
                return place
        place = Place.objects.create(
            name=name,
            pcode=f"X{secrets.token_hex(4).upper()}",
            level=parent.level + 1 if parent else 1,
            parent_id=parent_id,
            added_by_staff=True,
        )
        place.names.create(name=name)
        audit(user, "place added", place.pcode)
        gazetteer_changed([name])
    return place


def remove_place(user: User, place: Place) -> None:
    with changing():
        if place.children.exists():
            raise InputError(_("Remove the places inside it first."))
        touch(place.entries.values_list("pk", flat=True), place_id=place.parent_id)
        audit(user, "place removed", place.pcode)
        place.delete()
        gazetteer_changed([])


def set_spelling(user: User, place: Site, name: str, use: str = PlaceName.Use.AUTOMATIC) -> PlaceName:
    name = clean_name(name)
    with changing():
        spelling = PlaceName.objects.update_or_create(place_id=place.id, name=name, defaults={"use": use})[0]
        audit(user, "place spelling set", place.pcode)
        gazetteer_changed([name])
    return spelling


def remove_spelling(user: User, spelling: PlaceName) -> None:
    if spelling.name == spelling.place.name:
        raise InputError(_("A place keeps its main name. Set its use to Never instead."))
    with changing():
        audit(user, "place spelling removed", spelling.place.pcode)
        spelling.delete()
        gazetteer_changed([spelling.name])
