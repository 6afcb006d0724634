"""Messages that came in, with their parts and attachments."""

from functools import cached_property
from typing import NamedTuple

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.crypto import decrypt
from ingest.models.gateways import Gateway
from ingest.models.senders import Sender, SenderAddress, channel_in
from lexicons.numbers import CHANNELS, WHATSAPP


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
