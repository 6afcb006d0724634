import secrets
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers

from lexicons.errors import InputError
from lexicons.screening import KINDS
from triage.accounts.audit import audit
from triage.accounts.requests import ApiRequest
from triage.categories.matrix.ledger import changing
from triage.categories.models import Category, ScreenExample, ScreenSettings, ScreenSweep
from triage.categories.screen import screening, sweeps
from triage.core.abilities import Can
from triage.core.api import Data, IdField, endpoint
from triage.desk.inbox.serializers import MOST_AT_ONCE, MessageSerializer
from triage.detection.screening import encoders, reviewing, teaching
from triage.detection.screening.coverage import language_gaps
from triage.governance.team.serializers import ClearedSerializer, require_cleared
from triage.governance.team.staff import clear_for


class HoldSerializer(serializers.Serializer):
    category = serializers.CharField(source="hold.category.slug")
    cause = serializers.CharField(source="hold.cause")
    reason = serializers.CharField()


class SuspectSerializer(serializers.Serializer):
    message = MessageSerializer()
    holds = HoldSerializer(many=True)
    due_at = serializers.DateTimeField()


class ReviewSerializer(serializers.Serializer):
    keep = serializers.ListField(child=IdField(), max_length=MOST_AT_ONCE, default=list)
    release = serializers.ListField(child=IdField(), max_length=MOST_AT_ONCE, default=list)
    key = serializers.SlugField(required=False, max_length=40, help_text="Makes a retry harmless.")


class ReviewedSerializer(serializers.Serializer):
    key = serializers.CharField()
    kept = serializers.IntegerField()
    released = serializers.IntegerField()
    skipped = serializers.IntegerField(help_text="Those that no longer waited for this user.")


class DailyHoldsSerializer(serializers.Serializer):
    day = serializers.DateField()
    held = serializers.IntegerField()
    released = serializers.IntegerField()


class BudgetSerializer(serializers.Serializer):
    budget_percent = serializers.FloatField(
        min_value=0.2, max_value=10, help_text="The share of ordinary messages that may be held by mistake."
    )

    def validate_budget_percent(self, percent: float) -> float:
        if percent != percent:  # NaN passes both bounds.
            self.fields["budget_percent"].fail("invalid")
        return percent


class LanguageGapSerializer(serializers.Serializer):
    language = serializers.CharField()
    has_starter_list = serializers.BooleanField()
    has_examples = serializers.BooleanField()


class ScreenSerializer(BudgetSerializer):
    languages_without_keywords = LanguageGapSerializer(many=True)
    offers_old_messages = serializers.BooleanField()
    is_sweeping = serializers.BooleanField()


class EncoderSerializer(serializers.Serializer):
    state = serializers.CharField(help_text="absent, downloading, installed, preparing, in_use or failing.")
    model = serializers.CharField(help_text="The one that would be fetched for the line's languages.")
    received_bytes = serializers.IntegerField()
    total_bytes = serializers.IntegerField()
    error = serializers.CharField()


class KindsSerializer(serializers.Serializer):
    kinds = serializers.ListField(
        source="screen_kinds", child=serializers.ChoiceField(list(KINDS)), default=list
    )
    waits = serializers.BooleanField(
        source="screen_waits", read_only=True, help_text="Until someone is cleared."
    )


class TypedExamplesSerializer(serializers.Serializer):
    text = serializers.CharField(
        max_length=teaching.MOST_AT_ONCE * teaching.LONGEST_EXAMPLE, help_text="One on each line."
    )
    belongs = serializers.ChoiceField(
        ["yes", "no"], default="yes", help_text="`no` for a near miss to leave alone."
    )


class ExampleSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField()
    belongs = serializers.BooleanField()
    user = serializers.CharField()
    at = serializers.DateTimeField()


class ExamplePreviewSerializer(serializers.Serializer):
    checked = serializers.IntegerField(help_text="How many of the latest messages were tried.")
    count = serializers.IntegerField(help_text="How many of them would be held.")
    messages = MessageSerializer(many=True, help_text="The most suspect of those.")


@endpoint(Can.READ, gives=SuspectSerializer, many=True)
def list_suspects(request: ApiRequest) -> reviewing.WaitingSuspects:
    """The To screen lane, with the reason for each hold and its due time. Urgent messages come first."""
    return reviewing.WaitingSuspects(request.user)


@endpoint(Can.DECIDE, takes=ReviewSerializer, gives=ReviewedSerializer)
def review(request: ApiRequest, data: Data) -> Data:
    """Keep and release messages of the lane, in each category that you are cleared for."""
    key = data.get("key") or secrets.token_hex(16)
    return {"key": key, **reviewing.review(request.user, key, set(data["keep"]), set(data["release"]))}


@endpoint(Can.DECIDE)
def undo_review(request: ApiRequest, key: str) -> None:
    """Put the messages of one of your reviews back into the lane."""
    reviewing.undo_review(request.user, key)


@endpoint(Can.READ, gives=DailyHoldsSerializer, many=True)
def list_daily_holds(request: ApiRequest) -> list[Data]:
    """How many messages your restricted categories held on each of the last seven days."""
    return reviewing.daily_holds(request.user)


def screen_status() -> Data:
    return {
        "budget_percent": round(100 * ScreenSettings.load().budget, 2),
        "languages_without_keywords": language_gaps(),
        "offers_old_messages": ScreenSweep.objects.filter(is_offer=True).exists(),
        "is_sweeping": sweeps.pending_sweeps().exists(),
    }


@endpoint(Can.ADMINISTER, gives=ScreenSerializer)
def show_screen(request: ApiRequest) -> Data:
    return screen_status()


@endpoint(Can.ADMINISTER, takes=BudgetSerializer)
def set_budget(request: ApiRequest, data: Data) -> None:
    """The budget sets the threshold for new messages. It never caps the holds."""
    teaching.set_budget(request.user, data["budget_percent"] / 100)


@endpoint(Can.ADMINISTER)
def screen_old_messages(request: ApiRequest) -> None:
    """Screen every stored message, in the background."""
    if not screening.screened_categories():
        raise InputError(_("No restricted category is screened yet."))
    with changing():
        ScreenSweep.objects.all().delete()  # The new one covers them all.
        sweeps.sweep_later()
        audit(request.user, "screen changed", "old messages screened")


@endpoint(Can.ADMINISTER)
def decline_old_messages(request: ApiRequest) -> None:
    """Take away the offer, after an upgrade, to screen the old messages."""
    with changing():
        if ScreenSweep.objects.filter(is_offer=True).delete()[0]:
            audit(request.user, "screen changed", "old messages left as they are")


@endpoint(Can.ADMINISTER, gives=EncoderSerializer)
def show_encoder(request: ApiRequest) -> Data:
    return encoders.encoder_status()


@endpoint(Can.ADMINISTER, gives=EncoderSerializer)
def fetch_encoder(request: ApiRequest) -> Data:
    """Download the sentence encoder from huggingface.co, in the background. No message leaves the server."""
    encoders.request_download(request.user)
    return encoders.encoder_status()


@endpoint(Can.DECIDE, gives=KindsSerializer)
def show_kinds(request: ApiRequest, slug: str) -> Category:
    return teaching.teachable_category(request.user, slug)


@endpoint(Can.ADMINISTER, takes=KindsSerializer)
def set_kinds(request: ApiRequest, data: Data, slug: str) -> None:
    """Choose the kinds of report that a category holds. A new kind is looked for in old messages too."""
    teaching.set_kinds(
        request.user, teaching.teachable_category(request.user, slug), set(data["screen_kinds"])
    )


@endpoint(Can.ADMINISTER, takes=ClearedSerializer)
def add_clearances(request: ApiRequest, data: Data, slug: str) -> None:
    """Clear these people for a restricted category, beside those who are cleared already."""
    require_cleared(data["cleared"])
    clear_for(request.user, data["cleared"], [teaching.teachable_category(request.user, slug)])


@endpoint(Can.DECIDE, gives=ExampleSerializer, many=True)
def list_examples(request: ApiRequest, slug: str) -> QuerySet[ScreenExample]:
    """The examples that staff added. An admin who is not cleared gets only their own."""
    return teaching.examples_for(request.user, teaching.teachable_category(request.user, slug))


def drafts_of(request: Any, data: Data, slug: str) -> tuple[Category, list[ScreenExample]]:
    category = teaching.teachable_category(request.user, slug)
    return category, teaching.draft_examples(request.user, category, data["text"], data["belongs"] == "yes")


@endpoint(Can.DECIDE, takes=TypedExamplesSerializer)
def add_examples(request: ApiRequest, data: Data, slug: str) -> None:
    """Teach the screen with sentences in any language. The latest 2,000 messages are then screened again."""
    teaching.add_examples(request.user, *drafts_of(request, data, slug))


@endpoint(Can.DECIDE, takes=TypedExamplesSerializer, gives=ExamplePreviewSerializer)
def preview_examples(request: ApiRequest, data: Data, slug: str) -> teaching.Preview:
    """What saving these examples would hold. Nothing is saved."""
    return teaching.preview(request.user, *drafts_of(request, data, slug))


@endpoint(Can.DECIDE)
def remove_example(request: ApiRequest, slug: str, pk: int) -> None:
    """Remove an example. What it held stays in the lane until someone releases it."""
    examples = teaching.examples_for(request.user, teaching.teachable_category(request.user, slug))
    teaching.remove_example(request.user, get_object_or_404(examples, pk=pk))
