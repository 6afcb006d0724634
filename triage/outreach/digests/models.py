from django.db import models
from django.utils import timezone

from ingest.models import Sender, random_token
from triage.analysis.insights.census import Basis
from triage.gazetteer.models import Place
from triage.outreach.announcements.models import Attempt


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
    retry_at = models.DateTimeField(null=True)  # while the mail server cannot take it
    # Earlier digests covered the messages up to this day, and the announcements up to this time.
    # If the last one did not arrive, `coverage.resume` goes back to its start.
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

    @property
    def number_ending(self) -> str:
        return self.sender.number[-3:] if self.sender else ""


class Delivery(Attempt):
    """What became of a digest at one of its due times. It holds no text."""

    digest = models.ForeignKey(Digest, on_delete=models.CASCADE, related_name="deliveries")
    at = models.DateTimeField(default=timezone.now)
    # Where its news began.
    covered_before = models.DateField(null=True)
    announced_before = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]


class OptOut(models.Model):
    """An e-mail address that wants no digests. `token` keeps the link of a removed digest working."""

    address_hash = models.CharField(max_length=32)
    token = models.CharField(max_length=32, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["address_hash", "token"], name="opted_out_once")]
