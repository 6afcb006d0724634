"""The screen's settings, examples, fit and sweeps."""

from django.db import models
from django.utils import timezone

from ranking.screen.budget import DEFAULT_BUDGET
from triage.accounts.models import User
from triage.categories.models.scheme import Category
from triage.core.models import Singleton


class ScreenSettings(Singleton):
    budget = models.FloatField(default=DEFAULT_BUDGET)  # the share of ordinary messages that may be held


class ScreenExample(models.Model):
    """A sentence that a restricted category should hold or, if it does not belong, should leave alone."""

    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="examples")
    text = models.TextField()
    belongs = models.BooleanField(default=True)
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]


class ScreenFit(Singleton):
    """What the screen has learnt here. Until it is taught, each process fits it on the shipped examples."""

    inputs = models.CharField(max_length=64)  # a hash that changes whenever its lessons may have
    lessons = models.CharField(max_length=64, db_default="")  # a hash of all that it was fitted on
    shipped = models.CharField(max_length=64)  # the version of the shipped examples and cues
    by_words = models.BinaryField(default=b"")
    by_meaning = models.BinaryField(default=b"")
    encoder = models.CharField(max_length=64, blank=True)  # the version that `by_meaning` needs
    encoder_fails = models.BooleanField(default=False)


class ScreenSweep(models.Model):
    """Stored messages that the screen is still to read, for one category or for all."""

    category = models.ForeignKey(Category, null=True, on_delete=models.CASCADE, related_name="+")
    first_id = models.BigIntegerField(default=0)
    last_id = models.BigIntegerField()
    has_begun = models.BooleanField(default=False)
    is_offer = models.BooleanField(default=False)  # An upgrade asks before it hides old messages.
