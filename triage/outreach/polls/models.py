from django.db import models
from django.utils import timezone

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
    """Ties a message to the poll that it followed. It holds no text."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="poll_reply")
    poll = models.ForeignKey(Poll, on_delete=models.CASCADE, related_name="replies")
    score = models.FloatField(null=True)  # null until it is scored
    is_bare = models.BooleanField(default=False)
    off_topic = models.BooleanField(null=True)
    choice = models.PositiveSmallIntegerField(null=True)  # an index into the poll's choices
    # Once a person has ruled, scoring leaves `off_topic` and `choice` alone.
    ruled_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+", db_index=False)

    class Meta:
        indexes = [models.Index(fields=["poll", "message"], condition=models.Q(score=None), name="unscored")]

    @property
    def choice_name(self) -> str | None:
        return None if self.choice is None else self.poll.choices[self.choice]


class Progress(Singleton):
    """The last changed entry that was looked at for replies."""

    revision = models.BigIntegerField(default=0)
    message_id = models.BigIntegerField(default=0)
