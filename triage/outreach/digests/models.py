from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.models import Outgoing, Sender, random_token
from triage.analysis.insights.census import Basis
from triage.gazetteer.models import Place


class Digest(models.Model):
    """An officer's regular summary of one place or all. It goes by SMS if it has a sender, or by e-mail."""

    officer = models.CharField(max_length=80, blank=True)
    place = models.ForeignKey(Place, null=True, on_delete=models.CASCADE, related_name="+")
    sender = models.ForeignKey(Sender, null=True, on_delete=models.CASCADE, related_name="digests")
    email = models.EmailField(blank=True)
    language = models.CharField(max_length=10, default="en")
    basis = models.CharField(max_length=10, choices=Basis, default=Basis.LIKELY.value)
    weekday = models.PositiveSmallIntegerField(null=True)  # Monday is 0; none is every day
    hour = models.PositiveSmallIntegerField(default=8)  # in the deployment's time zone
    paused = models.BooleanField(default=False)
    unsubscribed = models.BooleanField(default=False)  # by the officer; for SMS, the sender's STOP
    token = models.CharField(max_length=32, unique=True, default=random_token)
    due_at = models.DateTimeField(db_index=True)
    retry_at = models.DateTimeField(null=True)  # while the mail server cannot be reached
    # Earlier digests covered the messages up to this day, and the announcements up to this time.
    covered_until = models.DateField(null=True)
    announced_until = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["place__name", "pk"]

    @property
    def channel(self) -> str:
        return "sms" if self.sender_id else "email"

    @property
    def opted_out(self) -> bool:
        return self.sender.opted_out if self.sender else self.unsubscribed


class Delivery(models.Model):
    """What became of a digest at one of its due times. It holds no text."""

    class State(models.TextChoices):
        SENT = "sent", _("Sent")
        UNKNOWN = "unknown", _("Unknown")
        FAILED = "failed", _("Failed")
        SKIPPED = "skipped", _("Not sent")

    digest = models.ForeignKey(Digest, on_delete=models.CASCADE, related_name="deliveries")
    at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State)
    reason = models.CharField(max_length=300, blank=True)
    outgoing = models.ForeignKey(Outgoing, null=True, on_delete=models.SET_NULL, related_name="+")
    # The outbox refuses an SMS to someone with a restricted case, so its answer is for cleared staff.
    is_confidential = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]

    @property
    def status(self) -> "Delivery | Outgoing":
        """For an SMS, the outbox has the latest state."""
        return self.outgoing or self
