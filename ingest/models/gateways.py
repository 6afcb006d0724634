"""Gateways, their secrets and what they were refused."""

import json
import secrets
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db import models
from django.utils import timezone

from ingest.crypto import decrypt, encrypt
from ingest.regional import home_country


def random_token() -> str:
    return secrets.token_hex(16)


class OldSecret(NamedTuple):
    encrypted: str
    until: float  # in epoch seconds

    @property
    def ends_at(self) -> datetime:
        return datetime.fromtimestamp(self.until, UTC)


class Gateway(models.Model):
    name = models.CharField(max_length=100, unique=True)
    kind = models.CharField(max_length=30)
    country = models.CharField(max_length=2, blank=True)  # of national numbers; empty for the deployment's
    enabled = models.BooleanField(default=True)
    is_default = models.BooleanField(default=False)  # carries alerts, and texts to people who never wrote
    created_at = models.DateTimeField(default=timezone.now)

    secret_encrypted = models.TextField()
    secret_hash = models.CharField(max_length=32, unique=True, default=random_token)
    old_secrets = models.JSONField(default=list)  # Each is an `OldSecret`.
    options_encrypted = models.TextField(blank=True)

    # Sending is limited, and counted, in segments.
    per_minute = models.PositiveIntegerField(default=60)
    daily_cap = models.PositiveIntegerField(default=2000)
    alert_budget = models.PositiveIntegerField(default=200)
    spent_on = models.DateField(null=True)
    spent = models.PositiveIntegerField(default=0)
    spent_on_alerts = models.PositiveIntegerField(default=0)
    busy_until = models.DateTimeField(default=timezone.now)  # The rate limit allows more after this.
    paused_until = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(default=0)  # in a row

    pull_state = models.JSONField(default=dict)
    next_pull_at = models.DateTimeField(default=timezone.now)
    pull_scheduled_at = models.DateTimeField(default=timezone.now)  # When `next_pull_at` was set.
    silent_since = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    @property
    def secret(self) -> str:
        return decrypt(self.secret_encrypted)

    @property
    def lasting_secrets(self) -> list[OldSecret]:
        """A secret that was replaced lasts a while, so that no message is refused meanwhile."""
        return [old for old in map(OldSecret._make, self.old_secrets) if old.ends_at > timezone.now()]

    @property
    def valid_secrets(self) -> list[str]:
        return [self.secret, *(decrypt(old.encrypted) for old in self.lasting_secrets)]

    @property
    def options(self) -> dict[str, str]:
        """What its adapter asks for, credentials included."""
        return json.loads(decrypt(self.options_encrypted)) if self.options_encrypted else {}

    @options.setter
    def options(self, options: dict[str, Any]) -> None:
        self.options_encrypted = encrypt(json.dumps(options))

    @property
    def region(self) -> str:
        return self.country or home_country()


class Refusal(models.Model):
    """Requests that we turned down, or calls that failed, for one cause."""

    gateway = models.ForeignKey(Gateway, models.CASCADE, related_name="refusals")
    cause = models.CharField(max_length=200)
    count = models.PositiveIntegerField(default=0)
    last_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-last_at"]
        constraints = [models.UniqueConstraint(fields=["gateway", "cause"], name="one_refusal_per_cause")]
