from datetime import datetime

from django.db import models
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from ingest.models import Message, Sender
from triage.accounts.models import Team, User
from triage.categories.models import Category
from triage.gazetteer.models import Place

NOBODY = "nobody"


class Outcome(models.TextChoices):
    OPEN = "open", _("Open")
    NEEDS_REPLY = "needs_reply", _("Needs a reply")
    NEEDS_ACTION = "needs_action", _("Needs action")
    REFERRED = "referred", _("Referred")
    RESOLVED = "resolved", _("Resolved")


class Case(models.Model):
    """One person's conversation about one matter. `Entry.case` says which messages are in it.

    They all have the same holds, so whoever sees one of them sees the whole case.
    """

    id = models.BigIntegerField(primary_key=True)  # its first message's, so that ids count no hidden cases
    sender = models.ForeignKey(Sender, null=True, on_delete=models.SET_NULL, related_name="cases")
    user = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="cases")
    team = models.ForeignKey(Team, null=True, on_delete=models.SET_NULL, related_name="cases")
    resolved_at = models.DateTimeField(null=True, db_index=True)

    @property
    def owner(self) -> User | Team | None:
        return self.user or self.team

    @property
    def owner_key(self) -> str:
        """As filters and assignments take it."""
        return f"user-{self.user_id}" if self.user_id else f"team-{self.team_id}" if self.team_id else NOBODY

    def belongs_to(self, user: User) -> bool:
        return self.owner_key in (f"user-{user.pk}", f"team-{user.team_id}")


class Need(models.Model):
    """What becomes of a message in one category, once staff have accepted it there."""

    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="needs", db_index=False)
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="needs")
    outcome = models.CharField(max_length=12, choices=Outcome.choices, default=Outcome.OPEN)
    opened_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True, db_index=True)  # none once we have nothing left to do
    chase_at = models.DateTimeField(null=True, db_index=True)  # only while it is referred

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "category"], name="case_once")]


class AssignmentRule(models.Model):
    """Gives new cases an owner. The first rule that fits applies, and an empty condition fits all."""

    position = models.PositiveIntegerField()
    category = models.ForeignKey(Category, null=True, on_delete=models.CASCADE, related_name="+")
    place = models.ForeignKey(Place, null=True, on_delete=models.CASCADE, related_name="+")
    language = models.CharField(max_length=8, blank=True)
    user = models.ForeignKey(User, null=True, on_delete=models.CASCADE, related_name="+")
    team = models.ForeignKey(Team, null=True, on_delete=models.CASCADE, related_name="+")
    turns = models.JSONField(default=dict)  # who had the last open case, and who the last restricted one

    class Meta:
        ordering = ["position", "id"]

    @property
    def assignee(self) -> str:
        return f"user-{self.user_id}" if self.user_id else f"team-{self.team_id}"


class Claim(models.Model):
    """Says who has a message open. It warns colleagues, and locks nothing."""

    message = models.OneToOneField(Message, primary_key=True, on_delete=models.CASCADE, related_name="claim")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="claims")
    until = models.DateTimeField()


class Event(models.Model):
    """One line of a message's timeline. With a restricted category, only cleared staff see it."""

    class Kind(models.TextChoices):
        NOTE = "note", _("noted")
        YES = "yes", _("accepted it")
        NO = "no", _("said it does not belong")
        UNSURE = "unsure", _("was unsure")
        CODE = "code", _("read it and chose no category")
        RESTRICT = "restrict", _("restricted it")
        DISMISS = "dismiss", _("found nothing to do")
        SPAM = "spam", _("set it aside as spam")
        REOPEN = "reopen", _("reopened it")
        URGENT = "urgent", _("marked it urgent")
        NOT_URGENT = "not_urgent", _("marked it not urgent")
        UNDO = "undo", _("undid a decision")
        OUTCOME = "outcome", _("set the outcome")
        DUE = "due", _("set the due time")
        DONE = "done", _("recorded what was done")
        ASSIGN = "assign", _("assigned it")
        ROUTE = "route", _("A rule assigned it")
        FOLLOW_UP = "follow_up", _("The sender wrote again")
        REPLY = "reply", _("replied")
        SPLIT = "split", _("split the case")
        MERGE = "merge", _("merged two cases")
        LANGUAGE = "language", _("set the language")
        FIELD = "field", _("set a field")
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
        PROGRESS = "progress", _("reported progress")
        QUESTION = "question", _("asked a question")
        FINISH_REFERRAL = "finish_referral", _("finished the referral")
        ANSWER = "answer", _("wrote to the partner")
        SHARE = "share", _("changed what the partner sees")

    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="events")
    user = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind.choices)
    category = models.ForeignKey(Category, null=True, on_delete=models.CASCADE, related_name="+")
    text = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    @property
    def detail(self) -> str:
        if self.kind == self.Kind.DUE:
            return date_format(timezone.localtime(datetime.fromisoformat(self.text)), "j M, H:i")
        return str(Outcome(self.text).label) if self.kind == self.Kind.OUTCOME else self.text

    @property
    def headline(self) -> str:
        deed = str(self.Kind(self.kind).label)
        return f"{self.user.name} {deed}" if self.user else deed

    @property
    def is_written(self) -> bool:
        return self.kind in WRITTEN_EVENTS and bool(self.text)


# Their text is someone's own words.
WRITTEN_EVENTS = [
    *(Event.Kind.NOTE, Event.Kind.PASS_ON, Event.Kind.DONE),
    *(Event.Kind.PROGRESS, Event.Kind.QUESTION, Event.Kind.FINISH_REFERRAL, Event.Kind.ANSWER),
]


class Decision(models.Model):
    """One action, with what it replaced. Its key makes a retry harmless, and names it for undo."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    action = models.CharField(max_length=20, blank=True)
    detail = models.CharField(max_length=200, blank=True)  # a category's name, an owner or an outcome
    messages = models.JSONField(default=list)  # ids
    steps = models.JSONField(default=list)  # verdicts and marks
    cases = models.JSONField(default=list)  # for each message whose case changed: its id, before and after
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
