from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers

from ingest.models import Outgoing
from ingest.segments import count_segments, is_gsm
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import known_categories, visible_message, with_slug
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.desk.inbox.serializers import MaskedField, MessageIdsField, SlugField
from triage.desk.replies import sending
from triage.desk.replies.conversation import Turn, conversation
from triage.desk.replies.models import AcknowledgementPolicy, ReplyTemplate
from triage.desk.replies.suggestions import likeliest_templates, usable_templates

LONGEST_TEXT = 1600
MOST_TEMPLATES = 500


class TextDraftSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=LONGEST_TEXT, allow_blank=True)


class CostSerializer(serializers.Serializer):
    characters = serializers.IntegerField()
    segments = serializers.IntegerField()
    alphabet = serializers.CharField()


class ReplySerializer(serializers.Serializer):
    text = serializers.CharField(max_length=LONGEST_TEXT)
    key = serializers.SlugField(max_length=64, default="", help_text="Makes a retry harmless.")


class QueuedReplySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    state = serializers.CharField()
    segments = serializers.IntegerField()


class BulkDraftSerializer(ReplySerializer):
    messages = MessageIdsField()


class BulkReplySerializer(BulkDraftSerializer):
    segments = serializers.IntegerField(
        min_value=0, help_text="The cost that the preview gave, as confirmation."
    )


class BulkPlanSerializer(serializers.Serializer):
    recipients = serializers.IntegerField()
    segments = serializers.IntegerField()
    restricted = serializers.IntegerField(help_text="Messages left out because they are restricted.")
    unreachable = serializers.IntegerField(help_text="Messages left out because the sender cannot be texted.")


class TurnSerializer(serializers.Serializer):
    at = serializers.DateTimeField()
    text = MaskedField()
    message = serializers.IntegerField(
        source="message.pk", allow_null=True, help_text="Null for our own texts."
    )
    state = serializers.CharField(source="outgoing.state", allow_null=True)


class ReplyTemplateSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    category = SlugField(source="category.slug", required=False, allow_blank=True, allow_null=True)
    language = serializers.RegexField(r"^[a-z]{2,3}$", allow_blank=True, default="")
    text = serializers.CharField(max_length=LONGEST_TEXT)


class AcknowledgementSerializer(TextDraftSerializer):
    enabled = serializers.BooleanField()


@endpoint(Can.DECIDE, takes=TextDraftSerializer, gives=CostSerializer)
def count_cost(request: ApiRequest, data: Data) -> Data:
    """How many SMS a text takes."""
    text = data["text"]
    return {
        "characters": len(text),
        "segments": count_segments(text),
        "alphabet": "GSM-7" if is_gsm(text) else "UCS-2",
    }


@endpoint(Can.DECIDE, takes=ReplySerializer, gives=QueuedReplySerializer)
def reply(request: ApiRequest, data: Data, pk: int) -> Outgoing:
    """Queue a reply, through the gateway that the message came by."""
    return sending.reply(request.user, visible_message(request.user, pk), data["text"], data["key"])


@endpoint(Can.READ, gives=TurnSerializer, many=True)
def show_conversation(request: ApiRequest, pk: int) -> list[Turn]:
    """The latest that this message's sender wrote and was sent, with delivery states."""
    return conversation(request.user, visible_message(request.user, pk))


@endpoint(Can.DECIDE, takes=BulkDraftSerializer, gives=BulkPlanSerializer)
def preview_bulk_reply(request: ApiRequest, data: Data) -> sending.BulkPlan:
    """Who would get a bulk reply, and what it would cost. Nothing is sent."""
    return sending.plan_bulk_reply(request.user, data["messages"], data["text"])


@endpoint(Can.DECIDE, takes=BulkReplySerializer, gives=BulkPlanSerializer)
def bulk_reply(request: ApiRequest, data: Data) -> sending.BulkPlan:
    """Send one text to the senders of many messages."""
    return sending.bulk_reply(request.user, data["messages"], data["text"], data["segments"], data["key"])


@endpoint(Can.DECIDE, gives=ReplyTemplateSerializer, many=True)
def suggest_templates(request: ApiRequest, pk: int) -> list[ReplyTemplate]:
    """The likeliest templates for this message."""
    return likeliest_templates(request.user, visible_message(request.user, pk))


@endpoint(Can.DECIDE, gives=ReplyTemplateSerializer, many=True)
def list_templates(request: ApiRequest) -> QuerySet[ReplyTemplate]:
    """Reply templates."""
    return usable_templates(request.user).select_related("category")


@endpoint(Can.EDIT_KEYWORDS, takes=ReplyTemplateSerializer, gives=ReplyTemplateSerializer)
def add_template(request: ApiRequest, data: Data) -> ReplyTemplate:
    """Add a reply template, for one category or for all."""
    if ReplyTemplate.objects.count() >= MOST_TEMPLATES:
        raise InputError(_("There can be at most %d templates.") % MOST_TEMPLATES)
    slug = data.get("category", {}).get("slug")
    category = with_slug(known_categories(request.user), slug) if slug else None
    return ReplyTemplate.objects.create(category=category, language=data["language"], text=data["text"])


@endpoint(Can.EDIT_KEYWORDS)
def remove_template(request: ApiRequest, pk: int) -> None:
    """Remove a reply template."""
    get_object_or_404(usable_templates(request.user), pk=pk).delete()


@endpoint(Can.SUPERVISE, gives=AcknowledgementSerializer)
def show_acknowledgement(request: ApiRequest) -> AcknowledgementPolicy:
    """The automatic acknowledgement."""
    return AcknowledgementPolicy.load()


@endpoint(Can.SUPERVISE, takes=AcknowledgementSerializer, gives=AcknowledgementSerializer)
def set_acknowledgement(request: ApiRequest, data: Data) -> AcknowledgementPolicy:
    """Turn the automatic acknowledgement on or off."""
    if data["enabled"] and not data["text"]:
        raise InputError(_("The text is empty."))
    policy = AcknowledgementPolicy(pk=1, **data)
    policy.save()
    audit(request.user, "settings changed", f"acknowledgement {'on' if policy.enabled else 'off'}")
    return policy
