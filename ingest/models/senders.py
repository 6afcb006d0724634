"""People and their addresses."""

from cryptography.exceptions import InvalidTag
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from ingest.crypto import decrypt
from lexicons.numbers import channel_of


class Sender(models.Model):
    """A person. Their number, or the name or id that stands for one, is their first address."""

    class ContactRule(models.TextChoices):
        TEXT = "text", _("May be texted")
        CALL = "call", _("Call only")
        NEVER = "never", _("Never contact")

    number_encrypted = models.TextField()
    number_hash = models.CharField(max_length=32, unique=True, null=True)
    pseudonym = models.CharField(max_length=16, unique=True)
    can_reply = models.BooleanField(default=True)
    opted_out = models.BooleanField(default=False)
    opted_at = models.DateTimeField(null=True)  # of the last STOP or START
    contact_rule = models.CharField(max_length=5, choices=ContactRule, default=ContactRule.TEXT.value)
    blocked = models.BooleanField(default=False)
    whatsapp_only = models.BooleanField(default=False)  # We have not seen the number used for SMS.
    # A row that was merged into another person keeps only its hash and its code, which lead to them.
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="+", db_index=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["merged_into"], condition=Q(merged_into__isnull=False), name="merged_senders"
            )
        ]

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def number(self) -> str:
        return decrypt(self.number_encrypted) if self.number_encrypted else ""


def channel_in(number_encrypted: str) -> str:
    """The chat app of a sender's first address. It is empty for a phone."""
    try:
        return channel_of(decrypt(number_encrypted)) if number_encrypted else ""
    except InvalidTag:  # Release 0.1.0 could store a sender under a stray key.
        return ""


class SenderAddress(models.Model):
    """A further address of a person, with its scheme, such as `whatsapp:+256772123456`."""

    sender = models.ForeignKey(Sender, models.CASCADE, related_name="addresses")
    value_encrypted = models.TextField()
    value_hash = models.CharField(max_length=32, unique=True)

    @property
    def value(self) -> str:
        return decrypt(self.value_encrypted)


class PendingMerge(models.Model):
    """A person who has taken over another sender's rows. Triage has yet to look at their messages again."""

    sender = models.ForeignKey(Sender, models.CASCADE, related_name="+")
