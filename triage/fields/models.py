from functools import cached_property
from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _

from ingest.models import Message
from triage.core.request_cache import once_per_request
from triage.fields import reading
from triage.fields.ready_made import label_of

LONGEST_NAME = 60


class Group(NamedTuple):
    """A choice or a band. `value` is what the API and files give, and `label` is what pages show."""

    value: str
    label: str


def unknown_group() -> Group:
    return Group("", str(_("Unknown")))


class Field(models.Model):
    class About(models.TextChoices):
        PERSON = "person", _("Of the person")
        MESSAGE = "message", _("Of the message")

    class Kind(models.TextChoices):
        CHOICE = "choice", _("One of a list")
        NUMBER = "number", _("A number, shown in bands")
        AGE = "age", _("An age, shown in bands")

    name = models.CharField(max_length=LONGEST_NAME)
    slug = models.SlugField(max_length=LONGEST_NAME, unique=True, allow_unicode=True)
    other_names = models.JSONField(default=list)  # what files and gateways may call it
    about = models.CharField(max_length=7, choices=About.choices, default=About.PERSON)
    kind = models.CharField(max_length=6, choices=Kind.choices, default=Kind.CHOICE)
    choices = models.JSONField(default=list)  # for each, its value and then its other spellings
    bands = models.JSONField(default=list)  # the first number of each, from 0

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return label_of(self.name)

    @property
    def keys(self) -> list[str]:
        """Its folded names, best first."""
        return [reading.fold(name) for name in (self.slug, self.name, *self.other_names)]

    @cached_property
    def groups(self) -> list[Group]:
        if self.kind == self.Kind.CHOICE:
            return [Group(value, label_of(value, self.slug)) for value, *_spellings in self.choices]
        return [Group(name, name) for name in reading.band_names(self.bands)]

    @property
    def filters(self) -> list[tuple[str, str]]:
        """What the inbox's `field` filter takes for each group, with its label."""
        return [(f"{self.slug}:{value}", label) for value, label in (*self.groups, unknown_group())]

    def read(self, written: str) -> str:
        """What to store for a value as someone wrote it. It is empty if the value cannot be read."""
        if self.kind == self.Kind.CHOICE:
            return self._spellings.get(reading.fold(written), "")
        span = reading.read_span(written, is_age=self.kind == self.Kind.AGE)
        return str(span) if span else ""

    def group_of(self, written: str) -> Group | None:
        """Stored values are read again, so they follow a change of the choices or the bands."""
        if self.kind == self.Kind.CHOICE:
            value = self.read(written)
            return next((group for group in self.groups if group.value == value), None)
        span = reading.read_span(written, is_age=self.kind == self.Kind.AGE)
        band = span and span.band_among(self.bands)
        return None if band is None else self.groups[band]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {reading.fold(spelling): choice[0] for choice in self.choices for spelling in choice}


class Value(models.Model):
    """It belongs to the message that it came with or was set on, even if the field is of the person.

    So it is hidden, erased and merged with that message, and needs no rules of its own for those.
    """

    message = models.ForeignKey(Message, models.CASCADE, related_name="+", db_index=False)
    field = models.ForeignKey(Field, models.CASCADE, related_name="+", db_index=False)
    value = models.CharField(max_length=LONGEST_NAME, blank=True)  # empty if staff cleared it
    # A gateway that repeats a mistake must not undo a correction.
    by_staff = models.BooleanField(default=False)
    at = models.DateTimeField()

    class Meta:
        ordering = ["by_staff", "at", "message_id"]  # Of one person's values, the last one counts.
        constraints = [models.UniqueConstraint(fields=["message", "field"], name="value_once")]
        indexes = [
            models.Index(fields=["field", "by_staff", "at", "message", "value"], name="values_in_order")
        ]


@once_per_request
def all_fields() -> list[Field]:
    return list(Field.objects.all())
