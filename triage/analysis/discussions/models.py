from django.db import models

from triage.accounts.models import User
from triage.core.tasks import Task


class Chat(Task):
    """An uploaded group chat. It is no part of triage."""

    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    name = models.CharField(max_length=300)
    shared = models.BooleanField(default=False)
    topics = models.JSONField(default=list)
    languages = models.JSONField(default=list)
    size = models.PositiveIntegerField(default=0)  # in lines; 0 until all are stored
    structure = models.BinaryField(default=b"")  # see `study.STRUCTURE`

    class Meta:
        ordering = ["-id"]


class Block(models.Model):
    """A run of a chat's lines, so that a page loads little and no transaction is long."""

    chat = models.ForeignKey(Chat, on_delete=models.CASCADE, related_name="blocks", db_index=False)
    number = models.PositiveIntegerField()
    # Both are encrypted JSON, since a speaker's name is often a phone number.
    lines = models.TextField()
    anonymised = models.TextField(blank=True)
    graph = models.BinaryField(default=b"")  # these lines' columns, for scoring the regions that staff draw

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chat", "number"], name="block_once")]


class Region(models.Model):
    """Lines are numbered from 1, and `end` is the last one inside."""

    chat = models.ForeignKey(Chat, on_delete=models.CASCADE, related_name="regions")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    score = models.FloatField()
    title = models.CharField(max_length=200, blank=True)
    edited_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+", db_index=False)

    class Meta:
        ordering = ["-score", "start"]
