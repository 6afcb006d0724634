from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.models import Message
from triage.accounts.models import Team, User
from triage.categories.models import Category
from triage.desk.inbox.models import Event
from triage.fields.models import Field


class Shared(models.TextChoices):
    TEXT = "text", _("Text")
    TRANSLATION = "translation", _("Translation")
    PLACE = "place", _("Place")
    RECEIVED_AT = "received_at", _("Time")
    NUMBER = "number", _("Phone number")


def shared_name(field: Field) -> str:
    """How a field of the person or the message stands in `Referral.shared`."""
    return f"field:{field.slug}"


class Ground(models.TextChoices):
    CONSENT = "consent", _("The sender consented")
    CHILD_PROTECTION = "child_protection", _("Child protection")
    LEGAL = "legal", _("A legal duty")


class Referral(models.Model):
    """Names the fields that a partner may see and copies none, so that a redaction reaches the partner."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting for the partner")
        ACCEPTED = "accepted", _("Accepted")
        DECLINED = "declined", _("Declined")
        WITHDRAWN = "withdrawn", _("Withdrawn")
        FINISHED = "finished", _("Finished")

    class Result(models.TextChoices):
        HELPED = "helped", _("Helped")
        PARTLY = "partly", _("Partly helped")
        NOT_HELPED = "not_helped", _("Could not help")
        NOT_REACHED = "not_reached", _("Could not reach the person")

    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="referrals")
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="referrals")
    partner = models.ForeignKey(Team, on_delete=models.PROTECT, related_name="referrals")
    referred_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    shared = models.JSONField()
    note = models.TextField(blank=True)
    ground = models.CharField(max_length=20, choices=Ground.choices, blank=True)  # only for a restricted one
    ground_note = models.TextField(blank=True)
    status = models.CharField(max_length=10, choices=Status.choices, default=Status.WAITING)
    result = models.CharField(max_length=12, choices=Result.choices, blank=True)
    follow_ups = models.ManyToManyField(
        Message, related_name="+"
    )  # others of its case that staff have ticked
    events = models.ManyToManyField(Event, related_name="referrals")  # the lines that the partner sees too
    # An e-mail tells the partner of a referral, and of anything that staff add to it.
    tell_at = models.DateTimeField(null=True, db_index=True)
    tell_attempts = models.PositiveSmallIntegerField(default=0)
    told_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    @property
    def link(self) -> str:
        return settings.PUBLIC_URL + reverse("referrals:one", args=[self.pk])

    @property
    def is_live(self) -> bool:
        return self.status in (self.Status.WAITING, self.Status.ACCEPTED)

    @property
    def is_suspended(self) -> bool:
        """Its message was restricted afterwards, so the partner does not see it for now."""
        return self.is_live and not self.ground and self.message.restrictions.filter(released=False).exists()
