from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers

from ingest.models import Outgoing
from ingest.segments import count_segments, is_gsm
from ingest.tables.reader import Upload
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import audit_held, known_categories, visible_message, with_slug
from triage.categories.matrix.ledger import changing
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.core.previews import DryRunField, SummaryField
from triage.desk.inbox.actions import Step, perform
from triage.desk.inbox.cases.needs import set_outcome
from triage.desk.inbox.conflicts import Objections
from triage.desk.inbox.conversation import Turn, conversation
from triage.desk.inbox.decisions import accept_first
from triage.desk.inbox.languages import language_of
from triage.desk.inbox.models import Event, Outcome
from triage.desk.inbox.serializers import (
    AccountSerializer,
    AttachmentLinksField,
    MaskedField,
    MessageIdsField,
    RetrySerializer,
    SlugField,
    terms_of,
)
from triage.desk.replies import sending
from triage.desk.replies.models import AcknowledgementPolicy, ReplyTemplate
from triage.desk.replies.suggestions import MOST_SUGGESTIONS, likeliest_templates
from triage.desk.replies.templating import import_templates, save_wording, usable_templates

LONGEST_TEXT = 1600


class TextDraftSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=LONGEST_TEXT, allow_blank=True)


class CostSerializer(serializers.Serializer):
    characters = serializers.IntegerField()
    segments = serializers.IntegerField()
    alphabet = serializers.CharField()


class ReplySerializer(RetrySerializer):
    text = serializers.CharField(max_length=LONGEST_TEXT, help_text="It may hold {reference} and {place}.")


class ClosingReplySerializer(ReplySerializer, AccountSerializer):
    resolve = serializers.BooleanField(default=False, help_text="Also resolve the case.")


class QueuedReplySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    state = serializers.CharField()
    segments = serializers.IntegerField(help_text="0 if it goes by a chat app, such as WhatsApp.")


class BulkDraftSerializer(ReplySerializer):
    messages = MessageIdsField()
    translate = serializers.BooleanField(
        default=False, help_text="If the text is a template's, send each person the one in their language."
    )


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
    attachments = AttachmentLinksField(source="message", allow_null=True)
    message = serializers.IntegerField(
        source="message.pk", allow_null=True, help_text="Null for our own texts."
    )
    state = serializers.CharField(source="outgoing.state", allow_null=True)


class WordingSerializer(serializers.Serializer):
    translations = serializers.DictField(
        child=serializers.CharField(max_length=LONGEST_TEXT, allow_blank=True),
        required=False,
        help_text="The text in other languages, by their codes.",
    )


class ReplyTemplateSerializer(WordingSerializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=80, allow_blank=True, default="")
    category = SlugField(source="category.slug", required=False, allow_blank=True, allow_null=True)
    language = serializers.RegexField(r"^[a-z]{2,3}$", allow_blank=True, default="")
    text = serializers.CharField(max_length=LONGEST_TEXT)
    closes = serializers.BooleanField(default=False, help_text="Offer it when a case is resolved.")


class TemplateFileSerializer(serializers.Serializer):
    file = serializers.FileField(
        help_text="A table with `text`, and optionally `name`, `category` and `language`."
    )
    dry_run = DryRunField()


class ImportedTemplatesSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    left_out = serializers.ListField(child=serializers.CharField(), help_text="Columns that were not read.")
    summary = SummaryField()


class AcknowledgementSerializer(TextDraftSerializer, WordingSerializer):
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


@endpoint(Can.DECIDE, takes=ClosingReplySerializer, gives=QueuedReplySerializer)
def reply(request: ApiRequest, data: Data, pk: int) -> Outgoing:
    """Queue a reply, through the gateway that the message came by."""
    user, message, terms = request.user, visible_message(request.user, pk), terms_of(data, [pk])

    def resolve(objections: Objections) -> list[Step]:
        objections.add_if_stale(Event.Kind.OUTCOME)
        objections.add_if_stale(Event.Kind.REPLY)
        steps = accept_first(user, data["accept"], [pk], objections)
        set_outcome(user, None, [pk], Outcome.RESOLVED, data["note"])
        return steps

    with changing():
        if data["resolve"]:
            perform(user, terms, Event.Kind.OUTCOME, [pk], resolve, Outcome.RESOLVED)
        return sending.reply(user, message, data["text"], terms)


@endpoint(Can.READ, gives=TurnSerializer, many=True)
def show_conversation(request: ApiRequest, pk: int) -> list[Turn]:
    """The latest that this message's sender wrote and was sent, with delivery states."""
    message = visible_message(request.user, pk)
    turns = conversation(request.user, pk, message.sender_id, message.entry.case)
    audit_held(request.user, [turn.message.pk for turn in turns if turn.message])
    return turns


@endpoint(Can.DECIDE, takes=BulkDraftSerializer, gives=BulkPlanSerializer)
def preview_bulk_reply(request: ApiRequest, data: Data) -> sending.BulkPlan:
    """Who would get a bulk reply, and what it would cost. Nothing is sent."""
    return sending.plan_bulk_reply(request.user, data["messages"], data["text"], translate=data["translate"])


@endpoint(Can.DECIDE, takes=BulkReplySerializer, gives=BulkPlanSerializer)
def bulk_reply(request: ApiRequest, data: Data) -> sending.BulkPlan:
    """Send one text to the senders of many messages."""
    plan = sending.plan_bulk_reply(request.user, data["messages"], data["text"], translate=data["translate"])
    return sending.bulk_reply(
        request.user, plan, data["text"], data["segments"], terms_of(data, data["messages"])
    )


@endpoint(Can.DECIDE, gives=ReplyTemplateSerializer, many=True)
def suggest_templates(request: ApiRequest, pk: int) -> list[ReplyTemplate]:
    """The likeliest templates for this message."""
    message = visible_message(request.user, pk)
    return likeliest_templates(request.user, message, language_of(message))[:MOST_SUGGESTIONS]


@endpoint(Can.DECIDE, gives=ReplyTemplateSerializer, many=True)
def list_templates(request: ApiRequest) -> QuerySet[ReplyTemplate]:
    """Reply templates."""
    return usable_templates(request.user).select_related("category")


@endpoint(Can.EDIT_KEYWORDS, takes=ReplyTemplateSerializer, gives=ReplyTemplateSerializer)
def add_template(request: ApiRequest, data: Data) -> ReplyTemplate:
    """Add a reply template, for one category or for all."""
    return _save_template(request, data, ReplyTemplate())


@endpoint(Can.EDIT_KEYWORDS, takes=ReplyTemplateSerializer, gives=ReplyTemplateSerializer)
def change_template(request: ApiRequest, data: Data, pk: int) -> ReplyTemplate:
    """Replace a reply template. It keeps what it has learnt from the messages that it answered."""
    return _save_template(request, data, get_object_or_404(usable_templates(request.user), pk=pk))


def _save_template(request: ApiRequest, data: Data, template: ReplyTemplate) -> ReplyTemplate:
    slug = data.pop("category", {}).get("slug")
    save_wording(template, category=with_slug(known_categories(request.user), slug) if slug else None, **data)
    return template


@endpoint(Can.EDIT_KEYWORDS, takes=TemplateFileSerializer, gives=ImportedTemplatesSerializer)
def import_template_file(request: ApiRequest, data: Data) -> Data:
    """Add and change templates from a table. Rows with one name are one template."""
    file = Upload(data["file"].name, data["file"].read())
    return import_templates(request.user, file, dry_run=data["dry_run"])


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
    policy = AcknowledgementPolicy.load()
    save_wording(policy, **data)
    audit(request.user, "settings changed", f"acknowledgement {'on' if policy.enabled else 'off'}")
    return policy
