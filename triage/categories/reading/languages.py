"""Brings stored words and messages in line with the languages that the line now has."""

from django.db import connection
from django.db.models import Max, QuerySet

from ingest.languages import message_languages
from lexicons.stems import Stemmer
from triage.categories.matrix.ledger import changing, mark_stale, rebuild_matrices
from triage.categories.models import Category, Entry, Ledger, Word
from triage.categories.reading.rereading import reread_later
from triage.categories.reading.spelling import spelling_changed


def languages_have_changed(ledger: Ledger) -> bool:
    return ledger.languages not in ("", ",".join(message_languages(fresh=True)))


def follow_languages() -> int:
    """Stems and corrections depend on the languages, so a change reaches every stored word and message."""
    codes, ledger = message_languages(fresh=True), Ledger.load()
    if ledger.languages == ",".join(codes):
        return 0
    stemmer, newest = Stemmer(codes), Word.objects.aggregate(pk=Max("pk", default=0))["pk"]
    stems = _changed_stems(stemmer, Word.objects.filter(pk__lte=newest))
    # All stems change together. A keyword would miss words whose stems were made for other languages.
    with changing(), connection.cursor() as cursor:
        stems += _changed_stems(stemmer, Word.objects.filter(pk__gt=newest))
        cursor.executemany(f"UPDATE {Word._meta.db_table} SET stem = %s WHERE id = %s", stems)
        Ledger.objects.update(languages=",".join(codes))
        if ledger.languages or stems:
            spelling_changed()
            reread_later(list(Entry.objects.order_by("-pk").values_list("pk", flat=True)))
            mark_stale(Category.objects.values_list("pk", flat=True))
            rebuild_matrices()  # Remembered keyword matches went by the old stems.
    return 1


def _changed_stems(stemmer: Stemmer, words: QuerySet[Word]) -> list[tuple[str, int]]:
    stored = list(words.values_list("pk", "text", "stem"))
    return [(new, pk) for pk, text, old in stored if (new := stemmer.stem(text)) != old]
