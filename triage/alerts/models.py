from datetime import datetime, time, timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext_lazy as _

from ingest.crypto import decrypt
from ingest.models import Message, Outgoing, Sender
from ranking.urgency.model import DEFAULT_THRESHOLD
from triage.accounts.models import User
from triage.categories.models import Answer, Category, State, Verdict
from triage.core.models import Singleton

ALERT_LIFETIME = timedelta(hours=24)


class ThresholdPolicy(models.TextChoices):
    FIXED = "fixed", _("A fixed score")
    FEW_MISSES = "few-misses", _("Miss at most 5%")
    EQUAL_ERROR = "equal-error", _("Equal error rate")
    # xgettext:no-python-format
    FEW_FALSE_ALARMS = "few-false-alarms", _("At most 5% false alarms")


class UrgencySettings(Singleton):
    policy = models.CharField(max_length=20, choices=ThresholdPolicy, default=ThresholdPolicy.FIXED.value)
    threshold = models.FloatField(default=DEFAULT_THRESHOLD)  # the policy's, as of the last fit
    lane_is_stale = models.BooleanField(default=False)  # a supervisor has moved the threshold
    escalate_minutes = models.PositiveSmallIntegerField(default=10)
    on_duty = models.JSONField(default=list)  # the shifts that were running when we last looked
    changes = models.BigIntegerField(default=0)  # rises with each mark; the newest fit says how far it got


class UrgencyFit(models.Model):
    """What marks have taught. Only the newest is kept."""

    created_at = models.DateTimeField(default=timezone.now)
    changes = models.BigIntegerField()
    revision = models.BigIntegerField()  # the ledger's
    weights = models.BinaryField()
    marks = models.PositiveIntegerField()
    # Held-out scores of urgent and other examples, for the ROC curve. Empty while there are too few.
    urgent_scores = models.JSONField(default=list)
    other_scores = models.JSONField(default=list)
    words = models.JSONField(default=list)  # [word, speaks for urgency, ratio] for each


class Contact(models.Model):
    """How alerts reach a member of staff."""

    user = models.OneToOneField(User, primary_key=True, on_delete=models.CASCADE, related_name="contact")
    phone = models.OneToOneField(Sender, null=True, on_delete=models.SET_NULL, related_name="staff_contact")
    by_email = models.BooleanField(default=True)
    language = models.CharField(max_length=8, default="en")


class Level(models.IntegerChoices):
    FIRST = 1, _("First call")
    SECOND = 2, _("Second call")
    THIRD = 3, _("Third call")


class Shift(models.Model):
    """Weekly hours on duty, in the deployment's time zone."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="shifts")
    # None stands for all categories.
    category = models.ForeignKey(Category, null=True, on_delete=models.CASCADE, related_name="shifts")
    level = models.PositiveSmallIntegerField(choices=Level, default=Level.FIRST.value)
    days = models.JSONField()  # those on which it starts; Monday is 0
    starts = models.TimeField(default=time())
    ends = models.TimeField(default=time())  # on the next day, unless it is later than `starts`

    class Meta:
        ordering = ["level", "pk"]

    def covers(self, moment: datetime) -> bool:
        local = timezone.localtime(moment, timezone.get_default_timezone())
        if local.time() >= self.starts:
            return local.weekday() in self.days and (self.ends <= self.starts or local.time() < self.ends)
        return local.time() < self.ends <= self.starts and (local - timedelta(days=1)).weekday() in self.days

    @property
    def day_names(self) -> list[str]:
        return [str(WEEKDAYS_ABBR[day]) for day in self.days]


class Webhook(models.Model):
    url_encrypted = models.TextField()  # chat services put their secret in the address
    secret_encrypted = models.TextField()
    category = models.ForeignKey(Category, null=True, on_delete=models.CASCADE, related_name="webhooks")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def url(self) -> str:
        return decrypt(self.url_encrypted)

    @property
    def secret(self) -> str:
        return decrypt(self.secret_encrypted)


class Alerts(models.Manager["Alert"]):
    def open(self) -> models.QuerySet["Alert"]:
        """Those that nobody has answered, and whose message nobody has dealt with."""
        accepted = Verdict.objects.filter(
            message=OuterRef("pk"), answer=Answer.YES, at__gte=OuterRef("raised_at")
        )
        return self.filter(
            ~Exists(accepted),
            acknowledged_at=None,
            raised_at__gt=timezone.now() - ALERT_LIFETIME,
            message__entry__urgent=True,
            message__entry__state=State.OPEN,
        )


class Alert(models.Model):
    """An urgent message's claim on someone's attention."""

    message = models.OneToOneField(Message, primary_key=True, on_delete=models.CASCADE, related_name="alert")
    raised_at = models.DateTimeField(default=timezone.now, db_index=True)
    raised_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+", db_index=False)
    due_at = models.DateTimeField(null=True)  # when to call the next person; none if nobody is left to call
    acknowledged_by = models.ForeignKey(
        User, null=True, on_delete=models.PROTECT, related_name="+", db_index=False
    )
    acknowledged_at = models.DateTimeField(null=True)

    objects = Alerts()

    class Meta:
        indexes = [models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="alerts_due")]

    def is_open(self) -> bool:
        return Alert.objects.open().filter(pk=self.pk).exists()


class Notification(models.Model):
    """What one person or webhook is told at one time: of one message, or of many in a summary."""

    user = models.ForeignKey(User, null=True, on_delete=models.CASCADE, related_name="notifications")
    webhook = models.ForeignKey(Webhook, null=True, on_delete=models.CASCADE, related_name="notifications")
    count = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    acknowledged = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]

    @property
    def reference(self) -> str:
        return f"A{self.pk}"

    @property
    def link(self) -> str:
        return settings.PUBLIC_URL + reverse("alerts:notification", args=[self.pk])


class Call(models.Model):
    """One person or webhook is to hear of one alert. It has a notification once they have been told."""

    alert = models.ForeignKey(Alert, on_delete=models.CASCADE, related_name="calls")
    user = models.ForeignKey(User, null=True, on_delete=models.CASCADE, related_name="+", db_index=False)
    webhook = models.ForeignKey(
        Webhook, null=True, on_delete=models.CASCADE, related_name="+", db_index=False
    )
    notification = models.ForeignKey(Notification, null=True, on_delete=models.CASCADE, related_name="calls")


class Channel(models.TextChoices):
    SMS = "sms", _("SMS")
    EMAIL = "email", _("E-mail")
    WEBHOOK = "webhook", _("Webhook")


class Delivery(models.Model):
    """A notification on its way by one channel. The outbox takes an SMS from here."""

    notification = models.ForeignKey(Notification, on_delete=models.CASCADE, related_name="deliveries")
    channel = models.CharField(max_length=7, choices=Channel)
    outgoing = models.ForeignKey(Outgoing, null=True, on_delete=models.SET_NULL, related_name="+")
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(null=True)  # none once it is sent or given up
    error = models.CharField(max_length=300, blank=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="deliveries_due")]

    @property
    def problem(self) -> str:
        return self.error or (self.outgoing.reason if self.outgoing else "")

    @property
    def state(self) -> str:
        """One of the outbox's states."""
        if self.outgoing:
            return self.outgoing.state
        if self.due_at:
            return Outgoing.State.QUEUED
        return Outgoing.State.FAILED if self.error else Outgoing.State.SENT

    @property
    def state_name(self) -> str:
        return str(Outgoing.State(self.state).label)
