"""What staff decided, and the models that were fitted on it."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.models import Message
from lexicons import keywords as lexicon
from triage.accounts.models import User
from triage.categories.models.scheme import Category, cached_pattern


class Answer(models.TextChoices):
    YES = "yes", _("Yes")
    NO = "no", _("No")
    UNSURE = "unsure", _("Unsure")


class Verdict(models.Model):
    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="verdicts", db_index=False)
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="verdicts", db_index=False)
    answer = models.CharField(max_length=6, choices=Answer.choices)
    user = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "category"], name="verdict_once")]


class Coding(models.Model):
    """One person's reading of a message for all their categories at once.

    It is an implied no in each of `categories` that has no verdict.
    """

    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="codings", db_index=False)
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+", db_index=False)
    categories = models.JSONField()  # ids
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "user"], name="coding_once")]


class ModelVersion(models.Model):
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="versions")
    created_at = models.DateTimeField(default=timezone.now)
    paged_at = models.DateTimeField(null=True)  # a version is kept while someone pages through it
    keywords = models.JSONField()  # the fields of each, as they were at the fit
    yes_count = models.PositiveIntegerField()
    no_count = models.PositiveIntegerField()
    trusted = models.BooleanField(default=False)  # whether it may take messages that match no keyword
    weights = models.BinaryField()

    def patterns(self) -> list[lexicon.Keyword]:
        return [cached_pattern(*fields) for fields in self.keywords]


class TrainingSet(models.Model):
    """The messages that a model was fitted on, so that an erasure refits only the models that saw it."""

    version = models.OneToOneField(
        ModelVersion, primary_key=True, on_delete=models.CASCADE, related_name="training_set"
    )
    messages = models.BinaryField()  # packed by `matrix/id_sets.py`
