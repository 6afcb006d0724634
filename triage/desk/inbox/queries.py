"""Reads filters from a query. Kept apart, so that workers need not load the libraries of the API."""

from datetime import date
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from triage.core.api import IdField, validated
from triage.desk.inbox.filters import ASSIGNEE, MOST_IDS, Filters, Lane, Status
from triage.fields.serializers import FieldFilterField


class FilterSerializer(serializers.Serializer):
    category = serializers.CharField(required=False, max_length=80, help_text="A category's slug.")
    lane = serializers.ChoiceField(Lane.choices, required=False)
    state = serializers.ChoiceField(Status.choices, required=False)
    q = serializers.CharField(
        required=False, max_length=300, help_text='Words, "a phrase", prefix*, OR, -word, #id or a number.'
    )
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)
    place = IdField(required=False)
    gateway = IdField(required=False)
    assignee = serializers.RegexField(ASSIGNEE, required=False)
    language = serializers.RegexField(r"^[a-z]{2,3}$", required=False, help_text="`und` is unknown.")
    partner = IdField(required=False, help_text="Only what this partner agency has.")
    field = FieldFilterField(required=False, max_length=1000, help_text="Such as sex:F,age:12-17.")
    sender_of = IdField(required=False, help_text="Only what the sender of this message wrote.")
    ids = serializers.RegexField(rf"^[0-9]{{1,15}}(,[0-9]{{1,15}}){{0,{MOST_IDS - 1}}}$", required=False)
    order = serializers.ChoiceField(["newest", "oldest"], required=False)

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if data.get("since", date.min) > data.get("until", date.max):
            raise serializers.ValidationError({"until": _("The last day is before the first.")})
        return data


def filters_of(data: dict[str, Any]) -> Filters:
    """From what a `FilterSerializer`, or one that extends it, validated."""
    return Filters(**{name: value for name, value in data.items() if name in Filters.__dataclass_fields__})


def parse_filters(query: Any) -> Filters:
    return filters_of(validated(FilterSerializer, query))
