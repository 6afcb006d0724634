from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.models import Gateway, Message
from triage.accounts.models import User


class Import(models.Model):
    """A file of messages, from its preview to its report and its undoing."""

    class State(models.TextChoices):
        DRAFT = "draft", _("Not started")
        RUNNING = "running", _("Importing")
        DONE = "done", _("Done")
        STOPPED = "stopped", _("Stopped")
        UNDOING = "undoing", _("Being undone")
        UNDONE = "undone", _("Undone")

    # Without a user, a command runs it, and no worker does.
    user = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="imports")
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State.choices, default=State.DRAFT)
    sealed_preview = models.TextField(blank=True)  # its first rows
    sealed_plan = models.TextField(blank=True)  # what it would do; empty until that is worked out
    error = models.TextField(blank=True)  # why it went back to being a draft
    language = models.CharField(max_length=10, blank=True)  # of the interface, for what a worker writes here

    columns = models.JSONField(default=dict)  # the headings that were chosen over the reader's guesses
    labels = models.JSONField(default=dict)  # the categories that were chosen for the file's labels
    fully_coded = models.BooleanField(default=False)
    has_header = models.BooleanField(null=True)
    date_order = models.CharField(max_length=12, blank=True)
    time_zone = models.CharField(max_length=64, blank=True)
    gateway = models.ForeignKey(Gateway, null=True, on_delete=models.SET_NULL, related_name="+")
    revision = models.PositiveIntegerField(default=0)  # rises with each change of the file or the choices

    attempts = models.PositiveSmallIntegerField(default=0)  # since the last progress
    # An erasure took rows out of the file while it was running, and the worker has yet to start again.
    rewritten = models.BooleanField(default=False)
    total = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    added = models.PositiveIntegerField(default=0)
    without_text = models.PositiveIntegerField(default=0)
    outgoing = models.PositiveIntegerField(default=0)
    undated = models.PositiveIntegerField(default=0)
    rejected = models.PositiveIntegerField(default=0)
    unread_values = models.PositiveIntegerField(default=0)  # cells of fields that were left out
    sealed_rejections = models.TextField(blank=True)

    # Its verdicts have exactly this time. Older imports have none, and kept no record of what they stored.
    started_at = models.DateTimeField(null=True)
    series = models.CharField(max_length=32, blank=True)  # see `FileVersion`
    text_sample = models.JSONField(default=list)  # keyed hashes, by which a corrected file is known
    new_categories = models.JSONField(default=dict)  # their names by their ids
    undone_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    removed = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["-id"]

    @property
    def already_here(self) -> int:
        return max(self.done - self.added, 0)  # An erasure can take away rows that were added.

    @property
    def is_taken_back(self) -> bool:
        return self.state in (self.State.UNDOING, self.State.UNDONE)

    @property
    def can_undo(self) -> bool:
        return self.started_at is not None and not self.is_taken_back


class ImportedMessage(models.Model):
    """A message that an import added or changed."""

    upload = models.ForeignKey(Import, on_delete=models.CASCADE, related_name="messages", db_index=False)
    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="+")
    is_new = models.BooleanField()
    # What an undo needs: the `values` that it added, the `entry` as it was, and whether it `ended_stop`.
    changes = models.JSONField(null=True)
    is_spared = models.BooleanField(default=False)  # by an undo

    class Meta:
        indexes = [models.Index(fields=["upload", "is_spared"], name="imported_messages")]


class FileVersion(models.Model):
    """A file with rows that nothing tells apart from another file's. Its later versions share its series."""

    series = models.CharField(max_length=32)
    sample = models.JSONField()  # keyed hashes of some of those rows


class Piece(models.Model):
    """Part of an upload. It waits in the database, since the worker may be on another machine."""

    upload = models.ForeignKey(Import, on_delete=models.CASCADE, related_name="pieces")
    sealed = models.TextField()

    class Meta:
        ordering = ["id"]


class WaitingMark(models.Model):
    """What a file says of a message, kept until the message has been triaged and can take it."""

    message = models.OneToOneField(Message, on_delete=models.CASCADE, related_name="+")
    urgent = models.BooleanField(null=True)
    translation = models.TextField(blank=True)  # Only of a message that was here before.
