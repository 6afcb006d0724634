from django.db import models
from django.utils import timezone

from triage.core.models import Singleton


class Retention(Singleton):
    """How long things are kept, in days. None is for ever."""

    message_days = models.PositiveIntegerField(null=True)
    restricted_days = models.PositiveIntegerField(null=True)  # none: as long as other messages
    audit_days = models.PositiveIntegerField(null=True)
    keeps_open_cases = models.BooleanField(default=True)


class Purge(models.Model):
    """Says that texts have gone while what was derived from them may remain, so that no crash leaves it."""

    at = models.DateTimeField(default=timezone.now)
    # Set once the words are cleared: the `changes` that each category's next fit must reach, by its id.
    awaited_fits = models.JSONField(null=True)
