from functools import partial

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers

from ingest.tables.reader import Upload
from lexicons.errors import InputError
from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import visible_message
from triage.categories.matrix.ledger import changing
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.core.previews import DryRunField, SummaryField
from triage.desk.inbox.conflicts import check_fresh
from triage.desk.inbox.models import Event
from triage.desk.inbox.serializers import WriteSerializer, terms_of
from triage.detection.places import editing, importing, placing
from triage.detection.places.atlas import Site, current_atlas
from triage.detection.places.reading import MAX_FILE_BYTES
from triage.gazetteer.models import MAX_NAME_LENGTH, Place, PlaceName

PlaceField = partial(serializers.CharField, max_length=300, allow_blank=True, help_text="A p-code or a name.")
HeadingField = partial(serializers.CharField, allow_blank=True, default="", help_text="If it is not guessed.")
NameField = partial(serializers.CharField, max_length=MAX_NAME_LENGTH)


class PlaceSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    pcode = serializers.CharField()
    level = serializers.IntegerField()
    parent_id = serializers.IntegerField(allow_null=True)


class PlaceSpellingSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = NameField()
    use = serializers.ChoiceField(PlaceName.Use.choices, default=PlaceName.Use.AUTOMATIC.value)


class PlaceDetailSerializer(PlaceSerializer):
    lon = serializers.FloatField(allow_null=True)
    lat = serializers.FloatField(allow_null=True)
    boundary = serializers.JSONField(allow_null=True)
    spellings = PlaceSpellingSerializer(source="names", many=True)


class PlaceSearchSerializer(serializers.Serializer):
    q = serializers.CharField(max_length=300, allow_blank=True, default="")


class NewPlaceSerializer(serializers.Serializer):
    name = NameField()
    inside = PlaceField(default="")


class GazetteerFileSerializer(serializers.Serializer):
    file = serializers.FileField()
    country = serializers.CharField(max_length=60, allow_blank=True, default="")
    pcode_column = HeadingField()
    name_column = HeadingField()
    parent_column = HeadingField()
    dry_run = DryRunField()


class GazetteerImportSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    updated = serializers.IntegerField()
    boundaries = serializers.IntegerField()
    other_countries = serializers.IntegerField()
    summary = SummaryField()


class MessagePlaceSerializer(WriteSerializer):
    place = PlaceField()
    name = NameField(allow_blank=True, default="", help_text="A name to add to the gazetteer.")
    name_is = serializers.ChoiceField(["spelling", "inside"], default="spelling")


def site_or_404(pk: int) -> Site:
    if site := current_atlas().sites.get(pk):
        return site
    raise Http404


@endpoint(Can.READ, takes=PlaceSearchSerializer, gives=PlaceSerializer, many=True)
def list_places(request: ApiRequest, data: Data) -> list[Site]:
    return current_atlas().search(data["q"])


@endpoint(Can.READ, gives=PlaceDetailSerializer)
def show_place(request: ApiRequest, pk: int) -> Place:
    return get_object_or_404(Place, pk=pk)


@endpoint(Can.DECIDE, takes=NewPlaceSerializer, gives=PlaceSerializer)
def add_place(request: ApiRequest, data: Data) -> Place:
    """Add a neighbourhood or a camp."""
    return editing.add_place(request.user, data["name"], current_atlas().resolve_optional(data["inside"]))


@endpoint(Can.SUPERVISE)
def remove_place(request: ApiRequest, pk: int) -> None:
    editing.remove_place(request.user, get_object_or_404(Place, pk=pk))


@endpoint(Can.DECIDE, takes=PlaceSpellingSerializer, gives=PlaceSpellingSerializer)
def set_place_spelling(request: ApiRequest, data: Data, pk: int) -> PlaceName:
    """Add a spelling, or change when it is used."""
    return editing.set_spelling(request.user, site_or_404(pk), data["name"], data["use"])


@endpoint(Can.DECIDE)
def remove_place_spelling(request: ApiRequest, pk: int) -> None:
    editing.remove_spelling(request.user, get_object_or_404(PlaceName, pk=pk))


@endpoint(Can.SUPERVISE, takes=GazetteerFileSerializer, gives=GazetteerImportSerializer)
def import_gazetteer(request: ApiRequest, data: Data) -> importing.Imported:
    """Import places from a table, or places and their boundaries from GeoJSON."""
    upload = Upload(data["file"].name, data["file"].read(MAX_FILE_BYTES + 1))
    columns = {name: heading for name in ("pcode", "name", "parent") if (heading := data[f"{name}_column"])}
    return importing.import_places(request.user, upload, data["country"], columns, dry_run=data["dry_run"])


@endpoint(Can.DECIDE, takes=MessagePlaceSerializer)
def set_message_place(request: ApiRequest, data: Data, pk: int) -> None:
    """Correct a message's place; an empty one clears it. With `name`, also teach the gazetteer."""
    message = visible_message(request.user, pk)
    site = current_atlas().resolve_optional(data["place"])
    place: Place | Site | None = site
    with changing():
        check_fresh(request.user, terms_of(data, [pk]), Event.Kind.PLACE, site.name if site else "")
        if data["name"] and site is None:
            raise InputError(_("Choose the place that the name belongs to."))
        if site and data["name"] and data["name_is"] == "inside":
            place = editing.add_place(request.user, data["name"], site)
        elif site and data["name"]:
            editing.set_spelling(request.user, site, data["name"])
        placing.correct_place(request.user, message, place.id if place else None, place.name if place else "")
