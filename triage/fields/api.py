import re
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from ingest.payloads import as_written
from triage.accounts.requests import ApiRequest
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.fields import catalogue
from triage.fields.models import LONGEST_NAME, Field, all_fields
from triage.fields.reading import LARGEST
from triage.fields.storing import set_values
from triage.fields.values import plain, values_of

MOST_SPELLINGS = 100
COMMA = re.compile("[,،;\n]")


class NameField(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(max_length=LONGEST_NAME)

    def to_internal_value(self, data: Any) -> str:
        name = " ".join(super().to_internal_value(data).split())
        if not name.isprintable():
            self.fail("invalid")
        return name


class CommaListField(serializers.ListField):
    """A list, or a text with commas between its items, as a form sends it."""

    def to_internal_value(self, data: Any) -> list[Any]:
        entries = data if isinstance(data, list) else [data]
        parts = [
            part for entry in entries for part in (COMMA.split(entry) if isinstance(entry, str) else [entry])
        ]
        return super().to_internal_value([part for part in parts if str(part).strip()])


class ChoicesField(serializers.ListField):
    child = CommaListField(child=NameField(), min_length=1, max_length=MOST_SPELLINGS)

    def to_internal_value(self, data: Any) -> list[Any]:
        entries = data if isinstance(data, list) else [data]
        lines = [
            line for entry in entries for line in (entry.splitlines() if isinstance(entry, str) else [entry])
        ]
        return super().to_internal_value([line for line in lines if str(line).strip()])


class WrittenField(serializers.CharField):
    """A value as JSON may hold it: a text, a number, true or false. Null is an empty text."""

    def run_validation(self, data: Any = None) -> str:
        if isinstance(data, list | dict):
            self.fail("invalid")
        return super().run_validation(as_written(data))


class FieldChangeSerializer(serializers.Serializer):
    name = NameField()
    other_names = CommaListField(
        child=NameField(),
        max_length=MOST_SPELLINGS,
        required=False,
        help_text="What files and gateways may also call it.",
    )
    choices = ChoicesField(
        required=False, help_text="For each choice, its value and then its other spellings."
    )
    bands = CommaListField(
        child=serializers.IntegerField(min_value=0, max_value=LARGEST),
        required=False,
        help_text="The first number of each band.",
    )


class FieldSerializer(FieldChangeSerializer):
    slug = serializers.CharField(read_only=True)
    about = serializers.ChoiceField(Field.About.choices, default=Field.About.PERSON)
    kind = serializers.ChoiceField(Field.Kind.choices, default=Field.Kind.CHOICE)
    values = serializers.SerializerMethodField(help_text="What messages, filters and tables give.")

    def get_values(self, field: Field) -> list[str]:
        return [group.value for group in field.groups]


class FieldValuesSerializer(serializers.Serializer):
    fields = serializers.DictField(  # type: ignore[assignment]
        child=WrittenField(allow_blank=True, max_length=200), help_text="By name. An empty value clears one."
    )


class FieldTableSerializer(serializers.Serializer):
    field = serializers.CharField(source="field.slug")
    values = serializers.ListField(child=serializers.CharField(), help_text="An empty one means unknown.")
    total = serializers.ListField(
        child=serializers.IntegerField(allow_null=True), help_text="Null is hidden."
    )
    rows = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField(allow_null=True)))


@endpoint(Can.READ, gives=FieldSerializer, many=True)
def list_fields(request: ApiRequest) -> list[Field]:
    """The fields that messages and people can have."""
    return all_fields()


@endpoint(Can.ADMINISTER, takes=FieldSerializer, gives=FieldSerializer)
def add_field(request: ApiRequest, data: Data) -> Field:
    """Define a field. The name of a ready-made one, alone, brings that one back."""
    return catalogue.add_field(request.user, **data)


@endpoint(Can.ADMINISTER, takes=FieldChangeSerializer, gives=FieldSerializer)
def change_field(request: ApiRequest, data: Data, field: str) -> Field:
    """Stored values follow the new choices or bands. Those that fit none are unknown until one fits again."""
    return catalogue.change_field(request.user, field, **data)


@endpoint(Can.ADMINISTER)
def remove_field(request: ApiRequest, field: str) -> None:
    """Remove a field, and delete all its values for good."""
    catalogue.remove_field(request.user, get_object_or_404(Field, slug=field))


@endpoint(Can.DECIDE, takes=FieldValuesSerializer, gives=FieldValuesSerializer)
def set_fields(request: ApiRequest, data: Data, pk: int) -> Data:
    """Set fields of this message or of its sender. The others stay as they are."""
    set_values(request.user, pk, data["fields"])
    return {"fields": plain(values_of(request.user, [pk])[pk])}
