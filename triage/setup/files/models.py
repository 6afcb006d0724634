from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.models import Gateway, Message
from triage.accounts.models import User


class Import(models.Model):
    """An uploaded file of messages, from its preview to its report."""

    class State(models.TextChoices):
        DRAFT = "draft", _("Not started")
        RUNNING = "running", _("Importing")
        DONE = "done", _("Done")

    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="imports")
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State.choices, default=State.DRAFT)
    sealed_preview = models.TextField(blank=True)
    error = models.TextField(blank=True)  # why it went back to being a draft

    columns = models.JSONField(default=dict)  # the headings that were chosen over the reader's guesses
    date_order = models.CharField(max_length=12, blank=True)
    time_zone = models.CharField(max_length=64, blank=True)
    gateway = models.ForeignKey(Gateway, null=True, on_delete=models.SET_NULL, related_name="+")

    attempts = models.PositiveSmallIntegerField(default=0)  # since the last progress
    # An erasure took rows out of the file while it was running, and the worker has yet to start again.
    rewritten = models.BooleanField(default=False)
    total = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    added = models.PositiveIntegerField(default=0)
    without_text = models.PositiveIntegerField(default=0)
    outgoing = models.PositiveIntegerField(default=0)
    rejected = models.PositiveIntegerField(default=0)
    unread_values = models.PositiveIntegerField(default=0)  # cells of fields that were left out
    sealed_rejections = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    @property
    def already_here(self) -> int:
        return max(self.done - self.added, 0)  # An erasure can take away rows that were added.


class Piece(models.Model):
    """Part of an upload. It waits in the database, since the worker may be on another machine."""

    upload = models.ForeignKey(Import, on_delete=models.CASCADE, related_name="pieces")
    sealed = models.TextField()

    class Meta:
        ordering = ["id"]


class WaitingMark(models.Model):
    """A file's `urgent` label, kept until its message has been triaged and can take it."""

    message = models.OneToOneField(Message, on_delete=models.CASCADE, related_name="+")
    urgent = models.BooleanField()
