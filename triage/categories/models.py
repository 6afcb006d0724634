import uuid
from functools import lru_cache

from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.models import Message, Sender
from lexicons import keywords as lexicon
from ranking.screen.budget import DEFAULT_BUDGET
from triage.accounts.models import User
from triage.core.models import Singleton
from triage.gazetteer.models import Place


class Category(models.Model):
    class Kind(models.TextChoices):
        CASES = "cases", _("Opens cases")
        COUNT = "count", _("Only counted")

    name = models.CharField(max_length=80)
    slug = models.SlugField(max_length=80, unique=True, allow_unicode=True)
    former_slugs = models.JSONField(default=list)  # of those that were merged into it
    parent = models.ForeignKey("self", null=True, on_delete=models.PROTECT, related_name="children")
    definition = models.TextField(blank=True)
    kind = models.CharField(max_length=5, choices=Kind.choices, default=Kind.CASES)
    archived = models.BooleanField(default=False)
    restricted = models.BooleanField(default=False)
    # A limited user works only these; for a restricted category, membership is the clearance.
    members = models.ManyToManyField(User, related_name="categories")
    # Its parent restricted it, so whoever is cleared for the parent is made a member here too.
    inherits_clearance = models.BooleanField(default=False)
    # The last message before it was merged into, or restricted by its parent. See `restrict_by_rule`.
    spares_through = models.BigIntegerField(default=0)
    due_hours = models.PositiveSmallIntegerField(default=48)
    # The model is stale while these two differ, or once many messages have come since the fit.
    changes = models.BigIntegerField(default=1)
    fitted_changes = models.BigIntegerField(default=0)
    edited_changes = models.BigIntegerField(default=0)  # `changes` at the last edit of its keywords
    fitted_entries = models.BigIntegerField(default=0)
    screen_kinds = models.JSONField(default=list)  # the kinds of report that the screen holds here
    screen_waits = models.BooleanField(default=False)  # after an upgrade, until someone is cleared for it

    # These are not stored. `scheme.py` sets them.
    linked_children: list["Category"]
    depth: int

    class Meta:
        ordering = [Lower("name")]

    def __str__(self) -> str:
        return self.name

    @property
    def colour(self) -> int:
        """One of the twelve colours in `base.css`. Neighbouring ids get colours that are far apart."""
        return self.pk * 5 % 12

    @property
    def is_counted(self) -> bool:
        return self.kind == self.Kind.COUNT

    def patterns(self) -> list[lexicon.Keyword]:
        listed = self.keywords.values_list("text", "strength", "language", "without")
        return [_pattern(*fields) for fields in listed]


class Strength(models.TextChoices):
    STRONG = "strong", _("Strong")
    HINT = "hint", _("Hint")
    EXCLUSION = "exclusion", _("Exclusion")


class Keyword(models.Model):
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="keywords")
    text = models.TextField()
    folded = models.TextField()
    strength = models.CharField(max_length=10, choices=Strength.choices, default=Strength.STRONG)
    language = models.CharField(max_length=8, blank=True)
    without = models.TextField(blank=True, db_default="")  # the forms that were taken out, between commas

    class Meta:
        ordering = ["folded"]
        constraints = [models.UniqueConstraint(fields=["category", "folded"], name="keyword_once")]

    def pattern(self) -> lexicon.Keyword:
        return _pattern(self.text, self.strength, self.language, self.without)


_pattern = lru_cache(maxsize=10_000)(lexicon.Keyword)


class KeywordEdit(models.Model):
    """One save of a list. Each step is `{"before": keyword or null, "after": keyword or null}`."""

    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="edits")
    user = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    steps = models.JSONField()

    class Meta:
        ordering = ["-id"]


class SpellingRule(models.Model):
    """An abbreviation and its reading or, without a reading, a word that is never corrected."""

    LONGEST_WORD = 100

    word = models.CharField(max_length=LONGEST_WORD, unique=True)  # folded, with spaces between its parts
    typed = models.CharField(max_length=LONGEST_WORD, blank=True, db_default="")  # if it has parts: `h/c`
    reading = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["word"]

    def __str__(self) -> str:
        return self.typed or self.word


class Word(models.Model):
    """A folded word. Messages, the matrix and the models know it by its id."""

    id = models.AutoField(primary_key=True)
    text = models.CharField(max_length=100, unique=True)
    stem = models.CharField(max_length=100, db_index=True)


class WordBase(models.Model):
    """Beside its stem, a word that this one may be a form of: `ruwa` for `ruwan`."""

    word = models.ForeignKey(Word, on_delete=models.CASCADE, related_name="bases")
    text = models.CharField(max_length=100, db_index=True)


class Usage(Singleton):
    """How many different senders wrote each common word, which guides spelling correction."""

    counts = models.JSONField(default=dict)
    entries = models.BigIntegerField(default=0)  # how many messages there were when we counted


class Ledger(Singleton):
    """The revision counter. Every change to an entry gets a number, so that each matrix can catch up."""

    epoch = models.UUIDField(default=uuid.uuid4)  # a new one makes every machine rebuild its matrix
    revision = models.BigIntegerField(default=0)
    entries = models.BigIntegerField(default=0)
    spelling = models.BigIntegerField(default=0)  # rises when workers must rebuild their normaliser
    languages = models.CharField(max_length=200, blank=True)  # those that the stored stems were made for
    forms = models.CharField(max_length=100, blank=True, db_default="")  # the version of the rules for them
    reworded = models.BigIntegerField(
        default=0, db_default=0
    )  # by re-reading, since that last caused a refit


class Closure(models.Model):
    """Entries that were closed as not reviewed. A matrix follows this row, and need not load each of them."""

    revision = models.BigIntegerField(db_index=True)
    messages = models.BinaryField()  # packed by `matrix/id_sets.py`


class State(models.IntegerChoices):
    OPEN = 0, _("Open")
    DISMISSED = 1, _("Nothing to do")
    SPAM = 2, _("Spam")
    NOT_REVIEWED = 3, _("Closed, not reviewed")
    ERASED = 4, _("Erased")


class LanguageSource(models.IntegerChoices):
    DETECTED = 0
    ASSUMED = 1  # The text says too little, so it follows its sender's other messages.
    GIVEN = 2  # by staff, the API or a file, and never overwritten


class LanguageSweep(Singleton):
    """How far stored messages have had their language detected again, since `basis` last changed."""

    basis = models.CharField(max_length=300, blank=True)
    done_id = models.BigIntegerField(default=0)
    last_id = models.BigIntegerField(default=0)


class Entry(models.Model):
    """What triage knows of a message. Staff see a message only once it has one."""

    message = models.OneToOneField(Message, primary_key=True, on_delete=models.CASCADE, related_name="entry")
    revision = models.BigIntegerField(db_index=True)
    words = models.BinaryField(default=b"")  # ids, as little-endian int32
    corrections = models.TextField(default="[]")  # JSON: [start, stop, words] for each
    fold = models.BigIntegerField(default=0)  # a key that duplicates and near-copies share, or 0
    unreadable = models.BooleanField(default=False)
    state = models.PositiveSmallIntegerField(choices=State.choices, default=State.OPEN)
    translation = models.TextField(blank=True)
    place = models.ForeignKey(Place, null=True, on_delete=models.SET_NULL, related_name="entries")
    urgency = models.FloatField(default=0)
    urgent = models.BooleanField(default=False)
    urgent_marked = models.BooleanField(null=True)  # a person's mark, which `urgent` then follows
    language = models.CharField(max_length=8, blank=True)
    language_source = models.PositiveSmallIntegerField(default=LanguageSource.DETECTED.value)
    case = models.BigIntegerField(null=True)  # the id of its case, which the inbox keeps
    unread = models.BooleanField(default=False)  # by the owner of that case

    class Meta:
        indexes = [
            models.Index(fields=["case"], condition=models.Q(case__isnull=False), name="entry_case"),
            models.Index(fields=["message"], condition=models.Q(unreadable=True), name="entry_unreadable"),
            models.Index(
                fields=["message"], condition=models.Q(urgent_marked__isnull=False), name="entry_marked"
            ),
            models.Index(
                fields=["language"],
                condition=models.Q(language_source=LanguageSource.GIVEN.value),
                name="entry_language_given",
            ),
        ]


class Rereading(models.Model):
    """Old messages that may read differently now."""

    words = models.JSONField(default=list)  # Those with one of these, or with a misspelling of it.
    phrases = models.JSONField(default=list)  # Those with all the words of one of these.
    message_ids = models.BinaryField(null=True)  # int64; the first step finds them from the two lists
    done = models.BigIntegerField(default=0)


class Answer(models.TextChoices):
    YES = "yes", _("Yes")
    NO = "no", _("No")
    UNSURE = "unsure", _("Unsure")


class Verdict(models.Model):
    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="verdicts", db_index=False)
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="verdicts", db_index=False)
    answer = models.CharField(max_length=6, choices=Answer.choices)
    user = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "category"], name="verdict_once")]


class Coding(models.Model):
    """One person's reading of a message for all their categories at once.

    It is an implied no in each of `categories` that has no verdict.
    """

    message = models.ForeignKey(Message, on_delete=models.CASCADE, related_name="codings", db_index=False)
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+", db_index=False)
    categories = models.JSONField()  # ids
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "user"], name="coding_once")]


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


class ModelVersion(models.Model):
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="versions")
    created_at = models.DateTimeField(default=timezone.now)
    paged_at = models.DateTimeField(null=True)  # a version is kept while someone pages through it
    keywords = models.JSONField()  # the fields of each, as they were at the fit
    yes_count = models.PositiveIntegerField()
    no_count = models.PositiveIntegerField()
    trusted = models.BooleanField(default=False)  # whether it may take messages that match no keyword
    weights = models.BinaryField()

    def patterns(self) -> list[lexicon.Keyword]:
        return [_pattern(*fields) for fields in self.keywords]


class TrainingSet(models.Model):
    """The messages that a model was fitted on, so that an erasure refits only the models that saw it."""

    version = models.OneToOneField(
        ModelVersion, primary_key=True, on_delete=models.CASCADE, related_name="training_set"
    )
    messages = models.BinaryField()  # packed by `matrix/id_sets.py`


class ScreenSettings(Singleton):
    budget = models.FloatField(default=DEFAULT_BUDGET)  # the share of ordinary messages that may be held


class ScreenExample(models.Model):
    """A sentence that a restricted category should hold or, if it does not belong, should leave alone."""

    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="examples")
    text = models.TextField()
    belongs = models.BooleanField(default=True)
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]


class ScreenFit(Singleton):
    """What the screen has learnt here. Until it is taught, each process fits it on the shipped examples."""

    inputs = models.CharField(max_length=64)  # a hash that changes whenever its lessons may have
    lessons = models.CharField(max_length=64, db_default="")  # a hash of all that it was fitted on
    shipped = models.CharField(max_length=64)  # the version of the shipped examples and cues
    by_words = models.BinaryField(default=b"")
    by_meaning = models.BinaryField(default=b"")
    encoder = models.CharField(max_length=64, blank=True)  # the version that `by_meaning` needs
    encoder_fails = models.BooleanField(default=False)


class ScreenSweep(models.Model):
    """Stored messages that the screen is still to read, for one category or for all."""

    category = models.ForeignKey(Category, null=True, on_delete=models.CASCADE, related_name="+")
    first_id = models.BigIntegerField(default=0)
    last_id = models.BigIntegerField()
    has_begun = models.BooleanField(default=False)
    is_offer = models.BooleanField(default=False)  # An upgrade asks before it hides old messages.
