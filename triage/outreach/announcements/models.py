from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.models import Outgoing, Sender
from triage.accounts.models import User
from triage.core.models import Singleton
from triage.gazetteer.models import MAX_NAME_LENGTH, Place


class Group(models.Model):
    """People whom staff write to together. With a place, they are that place's subscribers."""

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    place = models.OneToOneField(Place, null=True, on_delete=models.CASCADE, related_name="subscribers")
    members = models.ManyToManyField(Sender, through="Membership", related_name="groups")
    from_view = models.BooleanField(default=False)  # Some members were taken from the messages they wrote.

    class Meta:
        ordering = ["name", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["name"], condition=models.Q(place=None), name="group_once")
        ]

    def __str__(self) -> str:
        return self.name

    def shows_members_to(self, user: User) -> bool:
        """Adding or removing a number tells whether it is a member, and so perhaps what its owner wrote."""
        return user.may_see_numbers or not self.from_view


class Membership(models.Model):
    group = models.ForeignKey(Group, on_delete=models.CASCADE, related_name="memberships", db_index=False)
    sender = models.ForeignKey(Sender, on_delete=models.CASCADE, related_name="memberships")
    joined_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["group", "sender"], name="member_once")]

    @property
    def number_ending(self) -> str:
        """We never show the pseudonym, or adding a number would reveal which messages are that person's."""
        return self.sender.number[-3:]


class Policy(models.TextChoices):
    TAGS_ONLY = "tags-only", _("Text only what is tagged [sms]")
    CATCH_FORGOTTEN = "catch-forgotten", _("Also text what is clearly urgent")
    UNLESS_LOW = "unless-low", _("Text everything, unless it is clearly low priority")


class AnnouncementSettings(Singleton):
    policy = models.CharField(max_length=20, choices=Policy, default=Policy.CATCH_FORGOTTEN.value)
    # What the tags have taught. Until there are enough, "clearly low" shows no sign of urgency at all,
    # and "clearly urgent" shows about three.
    weights = models.BinaryField(null=True)
    clearly_low = models.FloatField(default=0.13)
    clearly_urgent = models.FloatField(default=0.3)


class Announcement(models.Model):
    group = models.ForeignKey(Group, null=True, on_delete=models.SET_NULL, related_name="announcements")
    audience = models.CharField(max_length=MAX_NAME_LENGTH)  # the group's name, which outlives it
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    key = models.CharField(max_length=64, unique=True)  # makes posting it twice harmless
    text = models.TextField()  # without its tag
    tag = models.BooleanField(null=True)  # True for [sms], False for [nosms]
    learnt = models.BooleanField(default=False)
    score = models.FloatField()
    by_sms = models.BooleanField()  # or else it waits for the next digest
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    recipients = models.PositiveIntegerField(default=0)  # people or digests, as the preview counted them

    class Meta:
        ordering = ["-pk"]

    @property
    def dispatches(self) -> "models.QuerySet[Dispatch]":
        return Dispatch.objects.filter(mailing__subject=subject_of(self))

    @property
    def queuing(self) -> bool:
        """A second try has a reason. It does not count, since it would reveal that a text had failed."""
        return self.dispatches.filter(state=Attempt.State.QUEUED, reason="").exists()

    @property
    def refused(self) -> int:
        return self.dispatches.filter(state=Attempt.State.SKIPPED).count()


class Mailing(models.Model):
    """One text to a group."""

    subject = models.CharField(max_length=40, unique=True)  # such as "poll 3"
    group = models.ForeignKey(Group, null=True, on_delete=models.SET_NULL, related_name="+")
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()  # of the texts that are queued next
    closes_at = models.DateTimeField()  # Nothing is tried again after this.

    @property
    def is_open(self) -> bool:
        return timezone.now() < self.closes_at


def subject_of(sent: models.Model) -> str:
    """How a mailing names its announcement or poll. It cannot point at them, as polls import this app."""
    return f"{sent._meta.model_name} {sent.pk}"


class Attempt(models.Model):
    """What became of a text or an e-mail to one person."""

    class State(models.TextChoices):
        QUEUED = "queued", _("Queued")  # It waits for a job, and has no text in the outbox.
        SENT = "sent", _("Sent")
        UNKNOWN = "unknown", _("Unknown")
        FAILED = "failed", _("Failed")
        SKIPPED = "skipped", _("Not sent")

    state = models.CharField(max_length=10, choices=State)
    reason = models.CharField(max_length=300, blank=True)
    outgoing = models.ForeignKey(Outgoing, null=True, on_delete=models.SET_NULL, related_name="+")
    # The outbox refuses an SMS to someone with a restricted case, so its answer is for cleared staff.
    is_confidential = models.BooleanField(default=False)

    class Meta:
        abstract = True

    @property
    def status(self) -> "Attempt | Outgoing":
        """For an SMS, the outbox has the latest state."""
        return self.outgoing or self


class Dispatch(Attempt):
    """One member's part of a mailing. It outlasts their erasure, so that the account still adds up."""

    mailing = models.ForeignKey(Mailing, on_delete=models.CASCADE, related_name="dispatches", db_index=False)
    sender = models.ForeignKey(Sender, null=True, on_delete=models.SET_NULL, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mailing", "sender"], name="dispatched_once")]
        indexes = [
            models.Index(fields=["mailing", "id"], condition=models.Q(state="queued"), name="to_queue")
        ]
