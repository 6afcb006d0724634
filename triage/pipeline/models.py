from django.db import models

from ingest.models import Message


class WaitingTranslation(models.Model):
    """The translation and the language that came with a message, kept until it has been read with them."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    text = models.TextField()
    language = models.CharField(max_length=8, blank=True)
