from django.db import models
from django.utils import timezone

from ingest.models import Message
from triage.accounts.models import User
from triage.categories.models import Category


class Sample(models.Model):
    """Messages drawn at random from the unread tails, as they stood at one moment.

    Its estimates refer to that moment, so what the models then learn from it cannot bias them.
    """

    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    drawn_at = models.DateTimeField(default=timezone.now)


class Tail(models.Model):
    """How many messages waited in the low-ranked part of a category's queue."""

    sample = models.ForeignKey(Sample, on_delete=models.CASCADE, related_name="tails")
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="+")
    size = models.PositiveIntegerField()


class Draw(models.Model):
    """One message of a sample. Ids follow the random order, so a review may stop anywhere."""

    class Status(models.IntegerChoices):
        WAITING = 0
        REVIEWED = 1
        SKIPPED = 2

    sample = models.ForeignKey(Sample, on_delete=models.CASCADE, related_name="draws")
    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="+")
    status = models.PositiveSmallIntegerField(choices=Status.choices, default=Status.WAITING)
    # The ids of the categories whose tails held the message, and of those that it belongs in.
    in_tails_of = models.JSONField(default=list)
    belongs_in = models.JSONField(default=list)
    # What the review saved, so that it can be taken back.
    decision_keys = models.JSONField(default=list)
    rejected_in = models.JSONField(default=list)

    class Meta:
        ordering = ["id"]
