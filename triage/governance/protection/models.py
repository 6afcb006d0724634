from django.db import models
from django.utils import timezone

from ingest.models import random_token
from triage.accounts.models import User
from triage.categories.models import Bar, Category
from triage.core.models import Singleton


class Retention(Singleton):
    """How long things are kept, in days. None is for ever."""

    message_days = models.PositiveIntegerField(null=True)
    restricted_days = models.PositiveIntegerField(null=True)  # none: as long as other messages
    audit_days = models.PositiveIntegerField(null=True)
    keeps_open_cases = models.BooleanField(default=True)
    last_run_on = models.DateField(null=True)

    @property
    def periods(self) -> list[int | None]:
        """The periods that apply to messages, to restricted messages and to the audit log."""
        return [self.message_days, self.restricted_days or self.message_days, self.audit_days]

    @property
    def is_on(self) -> bool:
        return any(self.periods)


class RetentionRun(models.Model):
    """The run of retention that has not finished. There is at most one, and its id is 1."""

    day = models.DateField()  # Periods are counted back from this day.
    waiting = models.BooleanField(default=False)  # It is unusually large, and an admin must confirm it.
    messages = models.PositiveIntegerField(default=0)  # Erased so far, without the restricted ones.


class Erasure(models.Model):
    """One request to erase a person. It is saved before the work starts, so a worker can finish it.

    A finished one keeps only its token, which shows that this database has had that erasure.
    """

    token = models.CharField(max_length=32, unique=True, default=random_token)
    done = models.BooleanField(default=False, db_index=True)
    by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    until = models.DateTimeField(null=True)  # What the person writes after this time stays.
    hashes = models.JSONField(default=list)
    fingerprints = models.JSONField(default=list)  # Of the messages that they had at the request.
    addresses_encrypted = models.TextField(blank=True)
    matched = models.BooleanField(default=False)  # Whether it found anything that `by` may know of.
    categories = models.ManyToManyField(Category, related_name="+")  # Their staff are told at the end.


class FormerHold(models.Model):
    """A restricted category that held a bar's message until it was erased. The bar stays as secret."""

    bar = models.ForeignKey(Bar, on_delete=models.CASCADE, related_name="former_holds")
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="+")


class Purge(models.Model):
    """Records that data derived from deleted texts must still be cleared, even after a crash."""

    at = models.DateTimeField(default=timezone.now)
    message_ids = models.JSONField(null=True)  # Whose texts they were. None if that is not known.
    # Set once the words are cleared. For each category whose model may have seen the texts, by its id:
    # the `changes` that its next fit must reach.
    awaited_fits = models.JSONField(null=True)


class FileCleanup(Singleton):
    """What must still be done to remove deleted text from SQLite's files."""

    log_pending = models.BooleanField(default=False)  # The write-ahead log must be emptied.
    vacuum_due_at = models.DateTimeField(null=True)  # None if no VACUUM is needed.
    vacuumed_at = models.DateTimeField(null=True)  # When the last one started.
