import secrets
from datetime import datetime, time, timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, When
from django.urls import reverse
from django.utils import timezone
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext_lazy as _

from ingest.crypto import decrypt
from ingest.models import Message, Outgoing, Sender
from ingest.receipts import TROUBLED
from ingest.regional import local_zone
from ranking.urgency.capacity import DEFAULT_CAPACITY
from ranking.urgency.model import DEFAULT_THRESHOLD
from triage.accounts.models import User
from triage.categories.models import Answer, Category, State, Verdict
from triage.core.models import Singleton

ALERT_LIFETIME = timedelta(hours=24)
LINKED_ONE_BY_ONE = 50  # The most messages that a link to the inbox names.
UNFINISHED = "The server stopped while sending."  # An attempt's error until it ends.
FAILURES_OF_A_DEAD_GATEWAY = 3


class ThresholdPolicy(models.TextChoices):
    CAPACITY = "capacity", _("What staff can read")
    FIXED = "fixed", _("A fixed score")
    FEW_MISSES = "few-misses", _("Miss at most 5%")
    EQUAL_ERROR = "equal-error", _("Equal error rate")
    # xgettext:no-python-format
    FEW_FALSE_ALARMS = "few-false-alarms", _("At most 5% false alarms")


class UrgencySettings(Singleton):
    policy = models.CharField(max_length=20, choices=ThresholdPolicy, default=ThresholdPolicy.CAPACITY.value)
    threshold = models.FloatField(default=DEFAULT_THRESHOLD)  # the policy's, as of the last fit
    daily_capacity = models.PositiveIntegerField(default=DEFAULT_CAPACITY)  # urgent messages staff can read
    lane_is_stale = models.BooleanField(default=False)  # the threshold has moved
    escalate_minutes = models.PositiveSmallIntegerField(default=10)
    on_duty = models.JSONField(default=list)  # the shifts that were running when we last looked
    changes = models.BigIntegerField(default=0)  # rises with each mark; the newest fit says how far it got


class UrgencyFit(models.Model):
    """The model that was fitted on staff's urgent and not urgent marks. Only the newest is kept."""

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
        local = timezone.localtime(moment, local_zone())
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


def answering_verdicts() -> models.QuerySet[Verdict]:
    """A yes in a category that is only counted gives the message to nobody, so it answers no alert."""
    return Verdict.objects.filter(answer=Answer.YES, category__kind=Category.Kind.CASES)


class Alerts(models.QuerySet["Alert"]):
    def unanswered(self) -> "Alerts":
        """An answer is an acknowledgement, or any decision that deals with the message."""
        accepted = answering_verdicts().filter(message=OuterRef("pk"), pk__gt=OuterRef("last_verdict"))
        return self.filter(
            ~Exists(accepted),
            acknowledged_at=None,
            message__entry__urgent=True,
            message__entry__state=State.OPEN,
        )

    def recent(self) -> "Alerts":
        return self.filter(raised_at__gt=timezone.now() - ALERT_LIFETIME)

    def open(self) -> "Alerts":
        return self.unanswered().recent()


class Alert(models.Model):
    """A request that someone attends to an urgent message."""

    message = models.OneToOneField(Message, primary_key=True, on_delete=models.CASCADE, related_name="alert")
    raised_at = models.DateTimeField(default=timezone.now, db_index=True)
    raised_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+", db_index=False)
    due_at = models.DateTimeField(null=True)  # when to call the next person; none if nobody is left to call
    acknowledged_by = models.ForeignKey(
        User, null=True, on_delete=models.PROTECT, related_name="+", db_index=False
    )
    acknowledged_at = models.DateTimeField(null=True)
    last_verdict = models.BigIntegerField(default=0)  # the newest when it was raised; later ones answer it
    revision = models.BigIntegerField(default=0)  # its entry's, when we last looked

    objects = Alerts.as_manager()

    class Meta:
        indexes = [models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="alerts_due")]


def unused_reference() -> int:
    """It is random, since a gap in a sequence would reveal an alert that the reader may not see."""
    lowest = 10_000
    while True:
        candidates = [lowest + secrets.randbelow(9 * lowest) for _attempt in range(5)]
        taken = set(Notification.objects.filter(pk__in=candidates).values_list("pk", flat=True))
        if free := set(candidates) - taken:
            return free.pop()
        lowest *= 10


class Notification(models.Model):
    """What is sent to one person or webhook at one time. It is about one message, or sums up many."""

    user = models.ForeignKey(User, null=True, on_delete=models.CASCADE, related_name="notifications")
    webhook = models.ForeignKey(Webhook, null=True, on_delete=models.CASCADE, related_name="notifications")
    count = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    # A "chase" asks a supervisor who may not see the message to remind cleared staff. These are their names.
    chase = models.JSONField(null=True)
    # This is set only for a test or a chase. Any other notification is answered when its alerts are.
    confirmed = models.BooleanField(default=False)

    class Meta:
        ordering = ["-created_at", "-pk"]

    @property
    def reference(self) -> str:
        return f"A{self.pk}"

    @property
    def link(self) -> str:
        return settings.PUBLIC_URL + reverse("alerts:notification", args=[self.pk])


class Call(models.Model):
    """One person or webhook must be told of one alert. It has a notification once they have been told."""

    class Status(models.TextChoices):
        MADE = "made"
        FAILED = "failed"  # No channel reached them.
        HANDED_ON = "handed-on"  # The message was released, so we no longer wait for them.
        REPLACED = "replaced"  # The alert was raised again, so they may be called again.

    alert = models.ForeignKey(Alert, on_delete=models.CASCADE, related_name="calls")
    user = models.ForeignKey(User, null=True, on_delete=models.CASCADE, related_name="+", db_index=False)
    webhook = models.ForeignKey(
        Webhook, null=True, on_delete=models.CASCADE, related_name="+", db_index=False
    )
    notification = models.ForeignKey(Notification, null=True, on_delete=models.CASCADE, related_name="calls")
    at = models.DateTimeField(default=timezone.now)
    status = models.CharField(max_length=10, choices=Status, default=Status.MADE.value)
    is_chase = models.BooleanField(default=False)  # to a supervisor who may not see the message


class Channel(models.TextChoices):
    SMS = "sms", _("SMS")
    EMAIL = "email", _("E-mail")
    WEBHOOK = "webhook", _("Webhook")


def has_failed() -> Q:
    """Deliveries that did not get through, even if they will be tried again."""
    spent = Case(
        When(outgoing__gateway__spent_on=timezone.localdate(), then="outgoing__gateway__spent_on_alerts"),
        default=0,
        output_field=models.IntegerField(),
    )
    gateway_is_stuck = Q(outgoing__gateway__failures__gte=FAILURES_OF_A_DEAD_GATEWAY) | Q(
        outgoing__gateway__alert_budget__lt=spent + F("outgoing__segments")
    )
    return (
        Q(outgoing__state__in=TROUBLED)
        | (Q(outgoing__state=Outgoing.State.QUEUED) & gateway_is_stuck)
        | (~Q(error="") & ~Q(error=UNFINISHED, attempts=1))
    )


def in_trouble() -> Q:
    """Notifications of the last two hours with a delivery that failed or is held up."""
    now = timezone.now()
    is_held_up = Q(outgoing__state=Outgoing.State.QUEUED, outgoing__created_at__lt=now - timedelta(minutes=1))
    troubled = Delivery.objects.filter(has_failed() | is_held_up, notification=OuterRef("pk"))
    return Q(Exists(troubled), created_at__gt=now - timedelta(hours=2))


class Delivery(models.Model):
    """The sending of a notification by one channel. An SMS is handed to the outbox."""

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
