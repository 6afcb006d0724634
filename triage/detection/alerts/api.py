from collections.abc import Iterable

from django.conf import settings
from django.core.validators import URLValidator
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import exceptions, serializers

from triage.accounts.audit import audit, delete_and_audit
from triage.accounts.models import User
from triage.accounts.requests import ApiRequest
from triage.categories.models import Category
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.detection.alerts import acknowledging, channels, notifying, policy, rota
from triage.detection.alerts.models import (
    Alert,
    Level,
    Notification,
    Shift,
    ThresholdPolicy,
    UrgencySettings,
    Webhook,
)


def _category_field() -> serializers.SlugRelatedField:
    return serializers.SlugRelatedField(
        "slug", queryset=Category.objects.all(), allow_null=True, default=None, help_text="Null for all."
    )


# The schema's own "time" format demands an offset from UTC.
@extend_schema_field({"type": "string", "pattern": r"^\d\d:\d\d(:\d\d(\.\d+)?)?$"})
class ClockField(serializers.TimeField):
    """A time of day in the deployment's time zone."""


class ThresholdSerializer(serializers.Serializer):
    policy = serializers.ChoiceField(ThresholdPolicy.choices, default=ThresholdPolicy.FIXED)
    threshold = serializers.FloatField(default=None, allow_null=True, help_text="Only for a fixed score.")
    daily_capacity = serializers.IntegerField(
        min_value=1,
        max_value=100_000,
        required=False,
        write_only=True,
        help_text="For the policy `capacity`.",
    )
    alerts_a_day = serializers.FloatField(read_only=True, allow_null=True)
    misses = serializers.FloatField(read_only=True, allow_null=True)
    false_alarms = serializers.FloatField(read_only=True, allow_null=True)


class IndicativeWordSerializer(serializers.Serializer):
    word = serializers.CharField()
    urgent = serializers.BooleanField()
    ratio = serializers.FloatField()


class UrgencyReviewSerializer(serializers.Serializer):
    current = ThresholdSerializer()
    daily_capacity = serializers.IntegerField(help_text="Urgent messages that staff can read in a day.")
    choices = ThresholdSerializer(many=True)
    curve = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()), help_text="Pairs: false alarms, misses."
    )
    area = serializers.FloatField(allow_null=True)
    equal_error_rate = serializers.FloatField(allow_null=True)
    marks = serializers.IntegerField()
    examples = serializers.IntegerField()
    words = IndicativeWordSerializer(many=True)
    sample = serializers.ListField(child=serializers.IntegerField(), help_text="Random messages to mark.")


class EscalationSerializer(serializers.Serializer):
    escalate_minutes = serializers.IntegerField(min_value=1, max_value=720)


class ShiftSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    user = serializers.SlugRelatedField("username", queryset=rota.responders())
    category = _category_field()
    level = serializers.ChoiceField(Level.choices, default=Level.FIRST)
    days = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=6),
        min_length=1,
        max_length=7,
        help_text="Monday is 0.",
    )
    starts = ClockField(required=False)
    ends = ClockField(required=False, help_text="On the next day, unless later than the start.")

    def validate_days(self, days: list[int]) -> list[int]:
        return sorted(set(days))


class ContactChangeSerializer(serializers.Serializer):
    phone = serializers.CharField(
        max_length=40, required=False, allow_blank=True, help_text="Empty forgets it."
    )
    by_email = serializers.BooleanField(required=False)
    language = serializers.ChoiceField(settings.LANGUAGES, required=False)


class ResponderSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    username = serializers.CharField()
    obstacles = serializers.DictField(
        child=serializers.CharField(), help_text="By channel, why it fails; empty if it works."
    )


class WebhookSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    url = serializers.CharField(
        max_length=2000, write_only=True, validators=[URLValidator(["http", "https"])]
    )
    host = serializers.CharField(source="__str__", read_only=True)
    category = _category_field()


class NewWebhookSerializer(WebhookSerializer):
    secret = serializers.CharField(help_text="Shown only this once.")


class AlertDeliverySerializer(serializers.Serializer):
    channel = serializers.CharField()
    state = serializers.CharField()
    problem = serializers.CharField()


class NotificationSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    reference = serializers.CharField()
    created_at = serializers.DateTimeField()
    user = serializers.CharField(allow_null=True)
    webhook = serializers.CharField(allow_null=True)
    count = serializers.IntegerField(help_text="How many messages it tells of; 0 for a test.")
    acknowledged = serializers.BooleanField(help_text="Its alerts were answered, in any way.")
    chase = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="Whom to chase about a restricted message."
    )
    deliveries = AlertDeliverySerializer(many=True)


class AlertSerializer(serializers.Serializer):
    message = serializers.IntegerField(source="pk")
    raised_at = serializers.DateTimeField()
    state = serializers.CharField(help_text="`open`, `answered` or `lapsed`.")
    acknowledged_by = serializers.CharField(source="answered_by", allow_null=True)
    acknowledged_at = serializers.DateTimeField(source="answered_at", allow_null=True)


@endpoint(Can.SUPERVISE, gives=UrgencyReviewSerializer)
def show_urgency(request: ApiRequest) -> policy.Review:
    """The threshold, the ROC curve, and what other thresholds would have done."""
    return policy.review(request.user)


@endpoint(Can.SUPERVISE, takes=ThresholdSerializer)
def set_threshold(request: ApiRequest, data: Data) -> None:
    policy.set_policy(request.user, **data)


@endpoint(Can.SUPERVISE, gives=EscalationSerializer)
def show_escalation(request: ApiRequest) -> UrgencySettings:
    return UrgencySettings.load()


@endpoint(Can.SUPERVISE, takes=EscalationSerializer)
def set_escalation(request: ApiRequest, data: Data) -> None:
    """How long an alert waits for an answer before the next level is called."""
    UrgencySettings.objects.update_or_create(pk=1, defaults=data)
    audit(request.user, "alert escalation set", str(data["escalate_minutes"]))


@endpoint(Can.DECIDE, gives=ShiftSerializer, many=True)
def list_shifts(request: ApiRequest) -> QuerySet[Shift]:
    return rota.rota()


@endpoint(Can.SUPERVISE, takes=ShiftSerializer, gives=ShiftSerializer)
def add_shift(request: ApiRequest, data: Data) -> Shift:
    return rota.add_shift(request.user, **data)


@endpoint(Can.SUPERVISE)
def remove_shift(request: ApiRequest, pk: int) -> None:
    shift = get_object_or_404(Shift, pk=pk)
    delete_and_audit(request.user, shift, "shift removed", shift.user.username)


@endpoint(Can.SUPERVISE, gives=ResponderSerializer, many=True)
def list_responders(request: ApiRequest) -> list[Data]:
    """Staff who can be put on duty, and whether alerts reach them."""
    return _with_obstacles(rota.responders())


def _with_obstacles(users: Iterable[User]) -> list[Data]:
    return [
        {"id": user.pk, "username": user.username, "obstacles": obstacles}
        for user, obstacles in rota.obstacles_for(users).items()
    ]


def _responder(request: ApiRequest, pk: int) -> User:
    if pk != request.user.pk and not request.user.can(Can.SUPERVISE):
        raise exceptions.PermissionDenied
    return get_object_or_404(rota.responders(), pk=pk)


@endpoint(Can.DECIDE, takes=ContactChangeSerializer, gives=ResponderSerializer)
def set_contact(request: ApiRequest, data: Data, pk: int) -> Data:
    """How alerts reach someone. Staff choose their own language and e-mail; a supervisor sets numbers."""
    if "phone" in data and not request.user.can(Can.SUPERVISE):
        raise exceptions.PermissionDenied
    user = _responder(request, pk)
    rota.set_contact(request.user, user, **data)
    return _with_obstacles([user])[0]


def _test(request: ApiRequest, recipient: User | Webhook) -> Notification:
    sent = notifying.send_test(recipient)
    return acknowledging.known_notifications(request.user).get(pk=sent.pk)


@endpoint(Can.DECIDE, gives=NotificationSerializer)
def test_responder(request: ApiRequest, pk: int) -> Notification:
    return _test(request, _responder(request, pk))


@endpoint(Can.ADMINISTER, gives=WebhookSerializer, many=True)
def list_webhooks(request: ApiRequest) -> QuerySet[Webhook]:
    return Webhook.objects.select_related("category")


@endpoint(Can.ADMINISTER, takes=WebhookSerializer, gives=NewWebhookSerializer)
def add_webhook(request: ApiRequest, data: Data) -> Webhook:
    return channels.add_webhook(request.user, **data)


@endpoint(Can.ADMINISTER)
def remove_webhook(request: ApiRequest, pk: int) -> None:
    webhook = get_object_or_404(Webhook, pk=pk)
    delete_and_audit(request.user, webhook, "alert webhook removed", str(webhook))


@endpoint(Can.ADMINISTER, gives=NotificationSerializer)
def test_webhook(request: ApiRequest, pk: int) -> Notification:
    return _test(request, get_object_or_404(Webhook, pk=pk))


@endpoint(Can.DECIDE, gives=NotificationSerializer, many=True)
def list_notifications(request: ApiRequest) -> QuerySet[Notification]:
    """What was sent, newest first: to oneself or, for a supervisor, to anyone."""
    return acknowledging.known_notifications(request.user)


@endpoint(Can.DECIDE)
def acknowledge_notification(request: ApiRequest, pk: int) -> None:
    """Take every alert that it tells of."""
    acknowledging.answer(request.user, acknowledging.notification_for(request.user, pk))


@endpoint(Can.READ, gives=AlertSerializer, many=True)
def list_alerts(request: ApiRequest) -> QuerySet[Alert]:
    alerts = acknowledging.visible_alerts(request.user).order_by("-raised_at", "-pk")
    return acknowledging.with_answers(request.user, alerts)


@endpoint(Can.DECIDE, gives=AlertSerializer)
def acknowledge_alert(request: ApiRequest, pk: int) -> Alert:
    """Take the alert of one message. The answer says who has it, which may be a quicker colleague."""
    alerts = acknowledging.visible_alerts(request.user).filter(pk=pk)
    acknowledging.acknowledge(request.user, alerts)
    return get_object_or_404(acknowledging.with_answers(request.user, alerts))
