import uuid

from django.db import models

from triage.core.models import Singleton


class Edition(Singleton):
    """Changes with the gazetteer, so that each process knows when its copy is stale."""

    token = models.UUIDField(default=uuid.uuid4)


class Sweep(models.Model):
    """Old messages to be placed again: those with ids above `after`, up to `last`."""

    after = models.BigIntegerField()
    last = models.BigIntegerField()
