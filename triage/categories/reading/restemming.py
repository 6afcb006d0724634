"""Makes the stored words' stems and bases again, for other languages or for a new release's rules."""

from collections import defaultdict
from typing import NamedTuple

from django.db import connection
from django.db.models import Max, Q

from ingest.bulk import insert_rows
from lexicons.stems import Stemmer
from triage.categories.models import Word, WordBase

STEP = 5000


class _Restemmed(NamedTuple):
    stem: str
    word_id: int
    bases: tuple[str, ...]


class Restemming:
    """Does the slow part when it is made, which needs no lock."""

    def __init__(self, stemmer: Stemmer) -> None:
        self._stemmer = stemmer
        self._newest = Word.objects.aggregate(pk=Max("pk", default=0))["pk"]
        self._changes = self._changes_among(Q(pk__lte=self._newest))

    def save(self) -> bool:
        """Call it inside `changing()`. Returns whether any word changed."""
        changes = self._changes + self._changes_among(Q(pk__gt=self._newest))
        for start in range(0, len(changes), STEP):
            step = {each.word_id: each for each in changes[start : start + STEP]}
            # An erasure may have taken some meanwhile.
            words = [step[pk] for pk in Word.objects.filter(pk__in=list(step)).values_list("pk", flat=True)]
            with connection.cursor() as cursor:
                query = f"UPDATE {Word._meta.db_table} SET stem = %s WHERE id = %s"
                cursor.executemany(query, [(each.stem, each.word_id) for each in words])
            WordBase.objects.filter(word__in=list(step)).delete()
            bases = [(each.word_id, base) for each in words for base in each.bases]
            insert_rows(WordBase, ["word_id", "text"], bases)
        return bool(changes)

    def _changes_among(self, which: Q) -> list[_Restemmed]:
        words, stored_bases = Word.objects.filter(which), defaultdict(set)
        for word_id, base in WordBase.objects.filter(word__in=words).values_list("word", "text"):
            stored_bases[word_id].add(base)
        changes = []
        for word_id, text, stored_stem in words.values_list("pk", "text", "stem"):
            stem, bases = self._stemmer.stem(text), self._stemmer.other_bases(text)
            if stem != stored_stem or set(bases) != stored_bases.get(word_id, set()):
                changes.append(_Restemmed(stem, word_id, bases))
        return changes
