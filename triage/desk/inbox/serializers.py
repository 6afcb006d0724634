import json
from functools import partial

from rest_framework import serializers

from ingest.models import Message
from lexicons.readings import corrected_text
from triage.categories.access.masking import mask_numbers, text_for
from triage.categories.models import State
from triage.core.api import IdField

MOST_AT_ONCE = 1000

SlugField = partial(serializers.CharField, max_length=80)


class MessageIdsField(serializers.ListField):
    child = IdField()

    def __init__(self) -> None:
        super().__init__(min_length=1, max_length=MOST_AT_ONCE)


class MaskedField(serializers.CharField):
    """A text whose phone numbers only those with the permission see."""

    def to_representation(self, value: str) -> str:
        return text_for(self.context["request"].user, value)


class MessageSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    external_id = serializers.CharField()
    text = MaskedField()
    read_as = serializers.SerializerMethodField(help_text="The text with its spelling corrected.")
    translation = MaskedField(source="entry.translation")
    sender = serializers.CharField(source="sender.pseudonym", allow_null=True, help_text="A pseudonym.")
    received_at = serializers.DateTimeField()
    sent_at = serializers.DateTimeField(allow_null=True)
    place = serializers.CharField(source="entry.place", allow_null=True)
    partial = serializers.BooleanField()  # type: ignore[assignment]
    urgent = serializers.BooleanField(source="entry.urgent")
    state = serializers.SerializerMethodField()

    def get_read_as(self, message: Message) -> str:
        return corrected_text(mask_numbers(message.text), json.loads(message.entry.corrections))

    def get_state(self, message: Message) -> str:
        return State(message.entry.state).name.lower()


class RankedMessageSerializer(MessageSerializer):
    score = serializers.FloatField(allow_null=True, help_text="Log-odds that it belongs.")
    keyword_match = serializers.BooleanField(allow_null=True)


class EventSerializer(serializers.Serializer):
    at = serializers.DateTimeField()
    user = serializers.CharField()
    kind = serializers.CharField()
    category = serializers.CharField(source="category.slug", allow_null=True)
    text = MaskedField()


class StandingSerializer(serializers.Serializer):
    category = serializers.CharField(source="category.slug")
    answer = serializers.CharField(source="verdict.answer", allow_null=True)
    outcome = serializers.CharField(source="case.outcome", allow_null=True)
    due_at = serializers.DateTimeField(source="case.due_at", allow_null=True)
    held_by = serializers.CharField(source="hold.cause", allow_null=True)


class DossierSerializer(MessageSerializer):
    categories = StandingSerializer(many=True)
    timeline = EventSerializer(many=True)
    assigned_to = serializers.CharField(allow_null=True)
    claimed_by = serializers.CharField(allow_null=True)


class CreatedSerializer(serializers.Serializer):
    id = serializers.IntegerField()


class CountSerializer(serializers.Serializer):
    count = serializers.IntegerField()
