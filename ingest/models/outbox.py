"""Texts that go out, and what gateways report of them."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.models.gateways import Gateway, random_token
from ingest.models.messages import Message
from ingest.models.senders import Sender, SenderAddress


class Outgoing(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", _("Queued")
        SENDING = "sending", _("Sending")
        SENT = "sent", _("Sent")
        DELIVERED = "delivered", _("Delivered")
        FAILED = "failed", _("Failed")
        EXPIRED = "expired", _("Expired")
        UNKNOWN = "unknown", _("Unknown")

    class Purpose(models.TextChoices):
        ALERT = "alert", _("Alert")
        REPLY = "reply", _("Reply")
        AUTOMATIC = "automatic", _("Automatic")
        BULK = "bulk", _("Bulk")

    gateway = models.ForeignKey(Gateway, models.PROTECT, related_name="outgoing", db_index=False)
    sender = models.ForeignKey(Sender, models.CASCADE, related_name="outgoing")  # the person written to
    address = models.ForeignKey(SenderAddress, models.CASCADE, null=True, related_name="+")  # or their number
    in_reply_to = models.ForeignKey(Message, models.CASCADE, null=True, related_name="replies")
    text = models.TextField()
    segments = models.PositiveSmallIntegerField(default=1)  # 0 if it goes by a chat app
    purpose = models.CharField(max_length=9, choices=Purpose, default=Purpose.REPLY.value)
    priority = models.PositiveSmallIntegerField(default=1)  # 0 goes first
    author_id = models.BigIntegerField(null=True)
    key = models.CharField(max_length=32, null=True, unique=True)  # An idempotency key.
    reference = models.CharField(max_length=32, unique=True, default=random_token)  # its name at the gateway

    state = models.CharField(max_length=9, choices=State, default=State.QUEUED.value)
    reason = models.CharField(max_length=300, blank=True)
    gateway_status = models.CharField(max_length=50, blank=True)  # the last one reported, known to us or not
    needs_attention = models.BooleanField(default=False)  # it went wrong, and nobody has dealt with that
    may_have_gone = models.BooleanField(
        default=False
    )  # in an earlier attempt, to a gateway that deduplicates
    attempts = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    expires_at = models.DateTimeField()
    next_attempt_at = models.DateTimeField(default=timezone.now)
    attempted_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "gateway", "priority", "id"], name="outbox_order"),
            models.Index(fields=["state", "expires_at"], name="outbox_expiry"),
            models.Index(fields=["author_id"], condition=Q(needs_attention=True), name="outbox_attention"),
        ]

    @property
    def is_alert(self) -> bool:
        return self.purpose == self.Purpose.ALERT

    @property
    def cost(self) -> int:
        """What it counts for in its gateway's limits."""
        return max(self.segments, 1)

    @property
    def destination(self) -> str:
        """The address to hand to the gateway."""
        return self.address.value if self.address else self.sender.number


class Receipt(models.Model):
    """What a gateway has said of one of its own ids: a whole text, or one part of it."""

    gateway = models.ForeignKey(Gateway, models.CASCADE, related_name="+", db_index=False)
    external_id = models.CharField(max_length=200)
    # It is empty if the report came before the gateway's answer to our call.
    outgoing = models.ForeignKey(Outgoing, models.CASCADE, null=True, related_name="receipts")
    state = models.CharField(max_length=9, choices=Outgoing.State, default=Outgoing.State.SENT.value)
    reason = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gateway", "external_id"], name="one_receipt_per_id")]
