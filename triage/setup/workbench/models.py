from django.db import models
from django.utils import timezone

from ingest.models import Message
from triage.accounts.models import User
from triage.categories.models import Category, SpellingRule


class DismissedSuggestion(models.Model):
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="dismissed_suggestions")
    stem = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["category", "stem"], name="dismissed_once")]


class SpellingEdit(models.Model):
    """One change to a spelling rule. A reading is null for no rule, and empty for a protected word."""

    word = models.CharField(max_length=100)
    readings = models.JSONField()  # [before, after]
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    @property
    def before(self) -> str | None:
        return self.readings[0]

    @property
    def after(self) -> str | None:
        return self.readings[1]


class SpellingDispute(models.Model):
    """Someone says that an expert's abbreviation is wrong in a message. An expert decides."""

    rule = models.ForeignKey(SpellingRule, on_delete=models.CASCADE, related_name="disputes")
    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="+")
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["rule", "message"], name="disputed_once")]
