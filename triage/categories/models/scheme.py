"""Categories and their keywords."""

from functools import lru_cache

from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from lexicons import keywords as lexicon
from triage.accounts.models import User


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
        return [cached_pattern(*fields) for fields in listed]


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
        return cached_pattern(self.text, self.strength, self.language, self.without)


cached_pattern = lru_cache(maxsize=10_000)(lexicon.Keyword)


class KeywordEdit(models.Model):
    """One save of a list. Each step is `{"before": keyword or null, "after": keyword or null}`."""

    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="edits")
    user = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    steps = models.JSONField()

    class Meta:
        ordering = ["-id"]
