"""What triage knows of each message, and the revisions that the matrix follows."""

import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _

from ingest.models import Message
from triage.core.models import Singleton
from triage.gazetteer.models import Place

# For an entry. The message's `received_at` is then only the time of the import.
IS_UNDATED = models.Q(message__source=Message.Source.IMPORT, message__sent_at=None)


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
            models.Index(fields=["case"], condition=models.Q(unread=True), name="entry_unread"),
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
