from django.db import models

from ingest.models import Message, Sender
from triage.categories.models import Category
from triage.core.models import Singleton


class ReplyTemplate(models.Model):
    category = models.ForeignKey(
        Category, null=True, on_delete=models.CASCADE, related_name="reply_templates"
    )
    language = models.CharField(max_length=8, blank=True)
    text = models.TextField()
    answered = models.ManyToManyField(Message, related_name="+")  # used to suggest it for similar messages

    class Meta:
        ordering = ["category__name", "language", "id"]


class AcknowledgementPolicy(Singleton):
    enabled = models.BooleanField(default=False)
    text = models.TextField(blank=True)


class Acknowledgement(models.Model):
    """When a sender was last acknowledged and, until the text is queued, for which message."""

    sender = models.OneToOneField(Sender, primary_key=True, on_delete=models.CASCADE, related_name="+")
    at = models.DateTimeField()
    owed_for = models.ForeignKey(Message, null=True, on_delete=models.SET_NULL, related_name="+")
