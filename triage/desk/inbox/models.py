from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.models import Message
from triage.accounts.models import Team, User
from triage.categories.models import Category


class Outcome(models.TextChoices):
    OPEN = "open", _("Accepted")
    NEEDS_REPLY = "needs_reply", _("Needs a reply")
    NEEDS_ACTION = "needs_action", _("Needs action")
    REFERRED = "referred", _("Referred")
    RESOLVED = "resolved", _("Resolved")


class Case(models.Model):
    """What becomes of a message in one category, once staff have accepted it there."""

    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="cases", db_index=False)
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="cases")
    outcome = models.CharField(max_length=12, choices=Outcome.choices, default=Outcome.OPEN)
    opened_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True, db_index=True)  # none once there is nothing left to do

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "category"], name="case_once")]

    @property
    def is_overdue(self) -> bool:
        return self.due_at is not None and self.due_at < timezone.now()


class Claim(models.Model):
    """Says who has a message open. It warns colleagues, and locks nothing."""

    message = models.OneToOneField(Message, primary_key=True, on_delete=models.CASCADE, related_name="claim")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="claims")
    until = models.DateTimeField()


class Assignment(models.Model):
    message = models.OneToOneField(
        Message, primary_key=True, on_delete=models.CASCADE, related_name="assignment"
    )
    user = models.ForeignKey(User, null=True, on_delete=models.CASCADE, related_name="assignments")
    team = models.ForeignKey(Team, null=True, on_delete=models.CASCADE, related_name="assignments")

    def __str__(self) -> str:
        return str(self.user or self.team)


class Event(models.Model):
    """One line of a message's timeline. With a restricted category, only cleared staff see it."""

    class Kind(models.TextChoices):
        NOTE = "note", _("noted")
        YES = "yes", _("accepted it")
        NO = "no", _("said it does not belong")
        UNSURE = "unsure", _("was unsure")
        RESTRICT = "restrict", _("restricted it")
        DISMISS = "dismiss", _("found nothing to do")
        SPAM = "spam", _("set it aside as spam")
        REOPEN = "reopen", _("reopened it")
        URGENT = "urgent", _("marked it urgent")
        NOT_URGENT = "not_urgent", _("marked it not urgent")
        UNDO = "undo", _("undid a decision")
        OUTCOME = "outcome", _("set the outcome")
        ASSIGN = "assign", _("assigned it")
        TAKE_OVER = "take_over", _("took it over")
        TRANSLATE = "translate", _("translated it")
        TYPE_IN = "type_in", _("typed it in")
        PASS_ON = "pass_on", _("passed on the need alone")
        REDACT = "redact", _("redacted it")
        PLACE = "place", _("set the place")
        REFER = "refer", _("referred it")
        TAKE_REFERRAL = "take_referral", _("accepted the referral")
        DECLINE_REFERRAL = "decline_referral", _("declined the referral")
        WITHDRAW_REFERRAL = "withdraw_referral", _("withdrew the referral")

    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="events")
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind.choices)
    category = models.ForeignKey(Category, null=True, on_delete=models.CASCADE, related_name="+")
    text = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    @property
    def detail(self) -> str:
        return str(Outcome(self.text).label) if self.kind == self.Kind.OUTCOME else self.text


class Decision(models.Model):
    """One key press, with what it replaced. Its key makes a retry harmless, and names it for undo."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    steps = models.JSONField(default=list)
    undone = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="decision_once")]


class SavedView(models.Model):
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="saved_views")
    name = models.CharField(max_length=60)
    query = models.TextField()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="saved_view_once")]
