import json
from collections.abc import Sequence
from functools import partial
from itertools import cycle
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from ingest.models import Message
from lexicons.errors import InputError
from lexicons.readings import corrected_text
from triage.categories.access.masking import mask_numbers, text_for
from triage.categories.models import State
from triage.core.api import Data, IdField
from triage.desk.inbox.conflicts import Terms
from triage.fields.serializers import ValuesField

MOST_AT_ONCE = 1000
LONGEST_TEXT = 4000

SlugField = partial(serializers.CharField, max_length=80)


class MessageIdsField(serializers.ListField):
    child = IdField()

    def __init__(self) -> None:
        super().__init__(min_length=1, max_length=MOST_AT_ONCE)


class VersionField(serializers.ListField):
    child = serializers.IntegerField(min_value=0, max_value=2**53)

    def to_internal_value(self, data: Any) -> list[int]:
        return super().to_internal_value(data if isinstance(data, list) else [data])


class WriteSerializer(serializers.Serializer):
    """What every action on a message or a case may say."""

    version = VersionField(
        required=False,
        max_length=MOST_AT_ONCE,
        help_text="The `version` that you saw, or one for each message. If it is stale, the answer is 409.",
    )
    overwrite = serializers.BooleanField(default=False, help_text="Go ahead in spite of what a 409 said.")


class RetrySerializer(WriteSerializer):
    key = serializers.SlugField(
        max_length=64, default="", help_text="Makes a retry harmless, and names the action for undo."
    )


class AccountSerializer(serializers.Serializer):
    note = serializers.CharField(
        max_length=LONGEST_TEXT, allow_blank=True, default="", help_text="What was done."
    )
    accept = SlugField(
        allow_blank=True, default="", help_text="A category to accept the messages into first."
    )


def terms_of(data: Data, message_ids: Sequence[int]) -> Terms:
    versions = data.get("version", [])
    if len(versions) not in (0, 1, len(message_ids)):
        raise InputError(_("Give one version, or one for each message."))
    return Terms(data.get("key", ""), dict(zip(message_ids, cycle(versions))), data["overwrite"])


class MaskedField(serializers.CharField):
    """A text whose phone numbers only those with the permission see."""

    def to_representation(self, value: str) -> str:
        return text_for(self.context["request"].user, value)


class AttachmentLinkSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text="picture, voice, video, file, position or unknown.")
    url = serializers.CharField()


@extend_schema_field(AttachmentLinkSerializer(many=True))
class AttachmentLinksField(serializers.Field):
    """What came with a message. It needs no query."""

    def to_representation(self, message: Message) -> list[dict[str, str]]:
        return [
            {"kind": kind.value, "url": reverse("attachments:api_open", args=[message.pk, number])}
            for number, kind in enumerate(message.attached_kinds, 1)
        ]


class MessageSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    external_id = serializers.CharField()
    text = MaskedField()
    attachments = AttachmentLinksField(source="*")
    channel = serializers.CharField(help_text="A chat app, such as `whatsapp` or `telegram`. Empty for SMS.")
    read_as = serializers.SerializerMethodField(help_text="The text with its spelling corrected.")
    translation = MaskedField(source="entry.translation")
    sender = serializers.CharField(source="sender.pseudonym", allow_null=True, help_text="A pseudonym.")
    received_at = serializers.DateTimeField()
    sent_at = serializers.DateTimeField(allow_null=True)
    place = serializers.CharField(source="entry.place", allow_null=True)
    partial = serializers.BooleanField()  # type: ignore[assignment]
    urgent = serializers.BooleanField(source="entry.urgent")
    state = serializers.SerializerMethodField()
    language = serializers.CharField(source="entry.language", help_text="Empty if it is not known.")
    case = serializers.IntegerField(source="entry.case", allow_null=True)
    unread = serializers.BooleanField(source="entry.unread", help_text="By the owner of its case.")

    def get_read_as(self, message: Message) -> str:
        return corrected_text(mask_numbers(message.text), json.loads(message.entry.corrections))

    def get_state(self, message: Message) -> str:
        return State(message.entry.state).name.lower()


class EventSerializer(serializers.Serializer):
    at = serializers.DateTimeField()
    user = serializers.CharField(allow_null=True)
    kind = serializers.CharField()
    category = serializers.CharField(source="category.slug", allow_null=True)
    text = MaskedField()


class StandingSerializer(serializers.Serializer):
    category = serializers.CharField(source="category.slug")
    answer = serializers.CharField(source="verdict.answer", allow_null=True)
    outcome = serializers.CharField(source="need.outcome", allow_null=True)
    due_at = serializers.DateTimeField(source="need.due_at", allow_null=True)
    held_by = serializers.CharField(source="hold.cause", allow_null=True)


class RankedMessageSerializer(MessageSerializer):
    fields = ValuesField()  # type: ignore[assignment]
    categories = StandingSerializer(many=True)
    score = serializers.FloatField(
        allow_null=True, help_text="Log-odds that it belongs, or its priority in the shared queue."
    )
    keyword_match = serializers.BooleanField(allow_null=True)


class SuggestedCodeSerializer(serializers.Serializer):
    category = serializers.CharField(source="category.slug")
    probability = serializers.FloatField(allow_null=True, help_text="None if it holds the message.")
    ticked = serializers.BooleanField()
    keyword_match = serializers.BooleanField()


class QueuedMessageSerializer(RankedMessageSerializer):
    suggested = serializers.SerializerMethodField(help_text="The slugs that a page would tick.")
    suggestions = SuggestedCodeSerializer(many=True, help_text="Those, and the next likeliest.")

    def get_suggested(self, message: Any) -> list[str]:
        return [each.category.slug for each in message.suggestions if each.ticked]


class CaseSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="case.pk")
    reference = serializers.CharField()
    status = serializers.CharField()
    owner = serializers.CharField(source="case.owner", allow_null=True)
    assignee = serializers.CharField(source="case.owner_key")
    due_at = serializers.DateTimeField(allow_null=True, help_text="With a partner, the date to chase them.")
    unread = serializers.BooleanField()
    messages = serializers.ListField(source="message_ids", child=serializers.IntegerField())


class DossierSerializer(MessageSerializer):
    fields = ValuesField()  # type: ignore[assignment]
    categories = StandingSerializer(many=True)
    version = serializers.IntegerField(help_text="Send it with a write, so that a stale one is refused.")
    timeline = EventSerializer(many=True)
    assigned_to = serializers.CharField(allow_null=True)
    claimed_by = serializers.CharField(allow_null=True)


class CreatedSerializer(serializers.Serializer):
    id = serializers.IntegerField()


class CountSerializer(serializers.Serializer):
    count = serializers.IntegerField()
