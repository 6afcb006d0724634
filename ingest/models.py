import json
import secrets
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidTag
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.crypto import decrypt, encrypt
from ingest.regional import home_country
from lexicons.numbers import CHANNELS, WHATSAPP, channel_of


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


class Message(models.Model):
    class Source(models.TextChoices):
        GATEWAY = "gateway", _("SMS")
        IMPORT = "import", _("Imported")
        STAFF = "staff", _("Typed in")

    class Stage(models.TextChoices):
        NEW = "new"
        DONE = "done"

    gateway = models.ForeignKey(Gateway, models.PROTECT, null=True, related_name="messages", db_index=False)
    sender = models.ForeignKey(Sender, models.SET_NULL, null=True, related_name="messages")
    external_id = models.CharField(max_length=200, blank=True)
    text = models.TextField(blank=True)
    received_at = models.DateTimeField(default=timezone.now, db_index=True)  # our clock, or an import's date
    sent_at = models.DateTimeField(null=True)  # the gateway's clock
    place = models.CharField(max_length=200, blank=True)
    receiver = models.CharField(max_length=200, blank=True)  # our short code, which replies come from
    source = models.CharField(max_length=7, choices=Source, default=Source.GATEWAY.value)
    partial = models.BooleanField(default=False)
    stage = models.CharField(max_length=4, choices=Stage, default=Stage.NEW.value)
    fingerprint = models.CharField(max_length=32, null=True)
    # The kinds of its attachments, between spaces, so that a plain SMS needs no query for them.
    attached = models.CharField(max_length=100, null=True)

    class Meta:
        indexes = [
            models.Index(fields=["source", "id"], condition=Q(stage="new"), name="new_messages"),
            models.Index(fields=["gateway", "received_at"], name="messages_by_gateway"),
        ]
        constraints = [models.UniqueConstraint(fields=["fingerprint"], name="stored_once")]

    @property
    def attached_kinds(self) -> list["Attachment.Kind"]:
        return list(map(Attachment.Kind, self.attached.split())) if self.attached else []

    @property
    def wording(self) -> str:
        """What to show for it: its text, or else what came in place of one."""
        return self.text or " ".join(f"[{kind.label}]" for kind in self.attached_kinds)

    @cached_property
    def channel(self) -> str:
        """The chat app that it came by, such as `whatsapp`. It is empty for SMS."""
        if hasattr(self, "written_from"):
            return WHATSAPP
        return channel_in(self.sender.number_encrypted) if self.sender else ""

    @property
    def channel_name(self) -> str:
        return CHANNELS.get(self.channel, "")


class Position(NamedTuple):
    latitude: float
    longitude: float
    label: str


class Attachment(models.Model):
    """A file or a position that came with a message. The message's text is its caption."""

    class Kind(models.TextChoices):
        PICTURE = "picture", _("Picture")
        VOICE = "voice", _("Voice note")
        VIDEO = "video", _("Video")
        FILE = "file", _("File")
        POSITION = "position", _("Position")
        UNKNOWN = "unknown", _("Attachment")

    class State(models.TextChoices):
        WAITING = "waiting", _("It has not been fetched yet.")
        READY = "ready"
        FAILED = "failed", _("It could not be fetched.")
        MISSING = "missing", _("The gateway did not pass it on.")
        REMOVED = "removed", _("A supervisor removed it.")

    message = models.ForeignKey(Message, models.CASCADE, related_name="attachments", db_index=False)
    number = models.PositiveSmallIntegerField()  # from 1
    kind = models.CharField(max_length=8, choices=Kind)
    state = models.CharField(max_length=7, choices=State)
    source_encrypted = models.TextField(blank=True)  # A position, or a file's address until it is fetched.
    content_type = models.CharField(max_length=100, blank=True)  # as its server gave it
    size = models.PositiveIntegerField(default=0)
    released = models.BooleanField(default=False)  # Cleared staff have opened it to the others.
    problem = models.CharField(max_length=100, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    next_attempt_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        indexes = [models.Index(fields=["state", "released"], name="attachments_by_state")]
        constraints = [models.UniqueConstraint(fields=["message", "number"], name="attachment_once")]

    @property
    def source(self) -> str:
        return decrypt(self.source_encrypted)

    @property
    def position(self) -> Position | None:
        if self.kind != self.Kind.POSITION or self.state != self.State.READY:
            return None
        latitude, longitude, label = self.source.split("\n")
        return Position(float(latitude), float(longitude), label)


class AttachmentFile(models.Model):
    """The bytes have a table of their own, so that no list or deletion reads them."""

    attachment = models.OneToOneField(Attachment, models.CASCADE, primary_key=True, related_name="file")
    content = models.BinaryField()


class MessageAddress(models.Model):
    """The address that wrote a message. A message without this row came from its sender's number."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="written_from")
    address = models.ForeignKey(SenderAddress, models.CASCADE, related_name="+")


class Fragment(models.Model):
    """One part of a long message. Once joined it is emptied, and kept a while to recognise a repeat."""

    gateway = models.ForeignKey(Gateway, models.CASCADE, related_name="+")
    group = models.CharField(max_length=32, db_index=True)
    fingerprint = models.CharField(max_length=32, unique=True)
    position = models.PositiveSmallIntegerField()
    total = models.PositiveSmallIntegerField()
    content_encrypted = models.TextField(blank=True)
    joined = models.BooleanField(default=False)
    received_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["joined", "received_at"], name="fragments_by_age")]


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
