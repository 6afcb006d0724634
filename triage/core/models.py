from typing import Self

from django.db import models
from django.utils import timezone


class Singleton(models.Model):
    """A table of settings with one row, which holds the defaults until it is first saved."""

    class Meta:
        abstract = True

    @classmethod
    def load(cls) -> Self:
        return next(iter(cls._default_manager.filter(pk=1)), None) or cls(pk=1)


class RegionalSettings(Singleton):
    """Read them through `ingest.regional`. What is empty has not been set."""

    languages = models.JSONField(default=list)
    country = models.CharField(max_length=2, blank=True)
    time_zone = models.CharField(max_length=64, blank=True)


class Heartbeat(models.Model):
    """When a worker of this queue last showed that it runs."""

    lane = models.CharField(max_length=10, primary_key=True)
    at = models.DateTimeField()


class WriteProbe(Singleton):
    """The health check writes random bytes here, to learn whether a message could be stored."""

    filler = models.BinaryField(default=b"")


class Failure(models.Model):
    """A job, or one item of its work, whose last try did not succeed. Success deletes the row."""

    job = models.CharField(max_length=100)
    item = models.BigIntegerField(default=0)  # such as a category's id; 0 stands for the whole job
    count = models.PositiveIntegerField(default=0)  # of failures in a row
    error = models.CharField(max_length=100, blank=True)  # only its type, since its text may quote a message
    at = models.DateTimeField(default=timezone.now)
    running = models.BooleanField(default=False)  # a try has started and has not ended

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "item"], name="failure_once")]
