"""Words, spelling rules, and how far old messages have been read again."""

from django.db import models

from triage.core.models import Singleton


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


class LanguageSweep(Singleton):
    """How far stored messages have had their language detected again, since `basis` last changed."""

    basis = models.CharField(max_length=300, blank=True)
    done_id = models.BigIntegerField(default=0)
    last_id = models.BigIntegerField(default=0)


class Rereading(models.Model):
    """Old messages that may read differently now."""

    words = models.JSONField(default=list)  # Those with one of these, or with a misspelling of it.
    phrases = models.JSONField(default=list)  # Those with all the words of one of these.
    message_ids = models.BinaryField(null=True)  # int64; the first step finds them from the two lists
    done = models.BigIntegerField(default=0)
