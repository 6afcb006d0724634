from django.db import models

from triage.core.tasks import Task


class EncoderDownload(Task):
    """An admin's request for the sentence encoder."""

    source = models.CharField(max_length=200)
    received_bytes = models.BigIntegerField(default=0)
    total_bytes = models.BigIntegerField(default=0)
