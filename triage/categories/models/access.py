"""What keeps a message from some staff."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.models import Message, Sender
from triage.accounts.models import User
from triage.categories.models.scheme import Category
from triage.core.queries import built_once


class Cause(models.TextChoices):
    KEYWORD = "keyword", _("a keyword")
    PERSON = "person", _("a person")
    SENDER = "sender", _("the sender's open case")
    MODEL = "model", _("the model")
    UNREADABLE = "unreadable", _("a failure to read it")
    SCREEN = "screen", _("the screen")
    SPELLING = "spelling", _("a misspelt keyword")


class Restriction(models.Model):
    """Holds a message in a restricted category. A released row is kept, so that no rule holds it again."""

    message = models.ForeignKey(
        Message, on_delete=models.CASCADE, related_name="restrictions", db_index=False
    )
    category = models.ForeignKey(Category, on_delete=models.PROTECT, related_name="restrictions")
    cause = models.CharField(max_length=10, choices=Cause.choices)
    at = models.DateTimeField(default=timezone.now)
    released = models.BooleanField(default=False)
    closed = models.BooleanField(default=False)  # still secret, but the sender's new messages are not held
    score = models.FloatField(null=True)  # the screen's, when it held the message

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "category"], name="restriction_once")]


@built_once
def deciding_holds() -> models.QuerySet[Restriction]:
    """The holds whose categories' staff may read the message.

    A follow-up's hold does not count while the message has a hold of its own. Otherwise staff who
    work a person's complaint of fraud could read the report of abuse that the person sends later.
    """
    holds = Restriction.objects.filter(released=False)
    own = holds.filter(message=models.OuterRef("message")).exclude(cause=Cause.SENDER)
    return holds.filter(~models.Q(cause=Cause.SENDER) | ~models.Exists(own))


class Bar(models.Model):
    """Keeps one staff member from a message and from everything else that its sender writes."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="bars")
    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="bars")
    sender = models.ForeignKey(Sender, null=True, on_delete=models.SET_NULL, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "message"], name="bar_once")]
