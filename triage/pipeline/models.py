from django.db import models

from ingest.models import Message


class WaitingTranslation(models.Model):
    """A translation that came with a message, kept until the message has been read together with it."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    text = models.TextField()
