from django.db import models

from ingest.models import Message, Sender
from triage.categories.models import Category
from triage.core.models import Singleton


class Wording(models.Model):
    """A text, and the same in other languages. Each may hold `{reference}` and `{place}`."""

    text = models.TextField(blank=True)
    translations = models.JSONField(default=dict)  # by language code

    class Meta:
        abstract = True

    def text_in(self, language: str) -> str:
        return self.translations.get(language) or self.text

    @property
    def texts(self) -> list[str]:
        return [self.text, *self.translations.values()]


class ReplyTemplate(Wording):
    name = models.CharField(max_length=80, blank=True)
    category = models.ForeignKey(
        Category, null=True, on_delete=models.CASCADE, related_name="reply_templates"
    )
    language = models.CharField(max_length=8, blank=True)  # of `text`
    closes = models.BooleanField(default=False)  # It is offered when a case is resolved.
    answered = models.ManyToManyField(Message, related_name="+")  # used to suggest it for similar messages

    class Meta:
        ordering = ["category__name", "language", "id"]


class AcknowledgementPolicy(Wording, Singleton):
    enabled = models.BooleanField(default=False)


class Acknowledgement(models.Model):
    """When a sender was last acknowledged and, until the text is queued, for which message."""

    sender = models.OneToOneField(Sender, primary_key=True, on_delete=models.CASCADE, related_name="+")
    at = models.DateTimeField()
    owed_for = models.ForeignKey(Message, null=True, on_delete=models.SET_NULL, related_name="+")
