from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.models import Message, Outgoing, Sender
from triage.accounts.models import User
from triage.core.models import Singleton
from triage.gazetteer.models import MAX_NAME_LENGTH
from triage.outreach.announcements.models import Group


class Poll(models.Model):
    class Stage(models.TextChoices):
        ASKING = "asking"  # going through the group's members, by id
        GATHERING = "gathering"  # going through the messages that its window already holds, by id
        LISTENING = "listening"

    question = models.TextField()
    choices = models.JSONField(default=list)
    group = models.ForeignKey(Group, null=True, on_delete=models.SET_NULL, related_name="polls")
    audience = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)  # the group's name; empty for anyone
    sent_here = models.BooleanField()
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    key = models.CharField(max_length=100, unique=True)  # makes posting it twice harmless
    opens_at = models.DateTimeField()
    closes_at = models.DateTimeField()
    stage = models.CharField(max_length=9, choices=Stage.choices)
    last_id = models.BigIntegerField(default=0)  # how far the stage has come
    asked = models.PositiveIntegerField(default=0)
    left_out = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["-opens_at", "-pk"]

    @property
    def is_open(self) -> bool:
        return self.opens_at <= timezone.now() < self.closes_at

    @property
    def is_closed(self) -> bool:
        return self.closes_at <= timezone.now()

    @property
    def text(self) -> str:
        """The SMS. Choices are numbered, unless a number could be mistaken for one of them."""
        if any(character.isdigit() for character in "".join(self.choices)):
            return f"{self.question}\n{' / '.join(self.choices)}"
        return "\n".join([self.question, *(f"{at}. {choice}" for at, choice in enumerate(self.choices, 1))])


class Recipient(models.Model):
    poll = models.ForeignKey(Poll, on_delete=models.CASCADE, related_name="recipients", db_index=False)
    sender = models.ForeignKey(Sender, on_delete=models.CASCADE, related_name="+")
    outgoing = models.ForeignKey(Outgoing, null=True, on_delete=models.SET_NULL, related_name="recipients")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["poll", "sender"], name="asked_once")]


class Reply(models.Model):
    """Ties a message to the poll that it followed. It holds no text. `standing.py` says how it counts."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="poll_reply")
    poll = models.ForeignKey(Poll, on_delete=models.CASCADE, related_name="replies")
    # How its words were read.
    score = models.FloatField(null=True)  # null until it is scored
    is_bare = models.BooleanField(default=False)
    off_topic = models.BooleanField(null=True)
    is_unclear = models.BooleanField(default=False)
    choice = models.PositiveSmallIntegerField(null=True)  # an index into the poll's choices
    likeness = models.CharField(max_length=32, blank=True)  # a hash that alike replies share
    # What staff decided. A reply that follows an alike one has a copy of this, without the user.
    ruled_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+", db_index=False)
    ruled_at = models.DateTimeField(null=True)
    ruled_off_topic = models.BooleanField(null=True)
    ruled_choice = models.PositiveSmallIntegerField(null=True)
    leads = models.BooleanField(default=False)  # Alike replies follow its ruling.

    class Meta:
        indexes = [models.Index(fields=["poll", "message"], condition=models.Q(score=None), name="unscored")]

    @property
    def version(self) -> str:
        """It changes with each ruling."""
        return f"{self.ruled_by_id or 0}-{self.ruled_at.timestamp()}" if self.ruled_at else "0"

    @property
    def ruling(self) -> str:
        if self.ruled_off_topic:
            return _("Off topic")
        if self.ruled_choice is None:
            return _("No choice") if self.poll.choices else _("On topic")
        return self.poll.choices[self.ruled_choice]


class Progress(Singleton):
    """The last changed entry that was looked at for replies."""

    revision = models.BigIntegerField(default=0)
    message_id = models.BigIntegerField(default=0)
