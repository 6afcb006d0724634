import re
from typing import Any

from django.http import QueryDict
from rest_framework import serializers
from rest_framework.fields import empty

from ingest.payloads import as_written
from triage.fields.models import LONGEST_NAME, Field, Group
from triage.fields.reading import LARGEST
from triage.fields.values import plain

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


class WrittenValuesField(serializers.DictField):
    """What staff enter."""

    child = WrittenField(allow_blank=True)

    def __init__(self, **options: Any) -> None:
        super().__init__(help_text="By the field's name. An empty value means unknown.", **options)


class ValuesField(serializers.DictField):
    """Shows one message's result of `values_of`."""

    child = serializers.CharField()

    def __init__(self) -> None:
        super().__init__(help_text="The known values, with numbers in bands. A viewer gets none.")

    def to_representation(self, value: dict[Field, Group]) -> dict[str, str]:
        return plain(value)


class FieldFilterField(serializers.CharField):
    """A form sends the parameter once for each field."""

    def get_value(self, dictionary: Any) -> Any:
        if isinstance(dictionary, QueryDict):
            return ",".join(filter(None, dictionary.getlist(str(self.field_name)))) or empty
        return super().get_value(dictionary)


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


class FieldTableSerializer(serializers.Serializer):
    field = serializers.CharField(source="field.slug")
    values = serializers.ListField(child=serializers.CharField(), help_text="An empty one means unknown.")
    total = serializers.ListField(
        child=serializers.IntegerField(allow_null=True), help_text="Null is hidden."
    )
    rows = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField(allow_null=True)))
