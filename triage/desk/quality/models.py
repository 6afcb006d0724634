from django.db import models
from django.utils import timezone

from ingest.models import Message
from triage.accounts.models import User
from triage.categories.models import Category


class Sample(models.Model):
    """Messages drawn with known chances from those that were unread at one moment.

    It keeps the queues as they stood then, so what the models learn from it cannot bias the estimates.
    """

    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    drawn_at = models.DateTimeField(default=timezone.now)
    # The id of the newest message at the draw. Older releases stored none: they drew from the
    # tails alone, with equal chances, which says only what is missed.
    newest_message = models.BigIntegerField(null=True)


class Tail(models.Model):
    """A category's queue at the draw. `size` messages were unread in its low-ranked part."""

    sample = models.ForeignKey(Sample, on_delete=models.CASCADE, related_name="tails")
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="+")
    size = models.PositiveIntegerField()
    # Sets of message ids, packed by `id_sets.py`: all that were unread, and those of them at the head.
    unread = models.BinaryField(null=True)
    head = models.BinaryField(null=True)
    by_model = models.BooleanField(default=False)  # or else the head was only the keyword matches


class Draw(models.Model):
    """One message of a sample. Ids follow the random order, so a review may stop anywhere."""

    class Status(models.IntegerChoices):
        WAITING = 0
        REVIEWED = 1
        SKIPPED = 2

    sample = models.ForeignKey(Sample, on_delete=models.CASCADE, related_name="draws")
    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="+")
    status = models.PositiveSmallIntegerField(choices=Status.choices, default=Status.WAITING)
    chance = models.FloatField(null=True)
    # For a sample without chances: the categories whose tails held the message, and those that it belongs in.
    in_tails_of = models.JSONField(default=list)
    belongs_in = models.JSONField(default=list)
    # What the review saved, so that it can be taken back.
    decision_keys = models.JSONField(default=list)
    coded_in = models.JSONField(default=list)
    rejected_in = models.JSONField(default=list)  # Older releases saved a no, and not an implied one.

    class Meta:
        ordering = ["id"]
