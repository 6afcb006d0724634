"""Brings stored words and messages in line with the languages that the line now has."""

from django.conf import settings

from triage.categories.ledger import changing, mark_stale, rebuild_matrices
from triage.categories.models import Category, Entry, Ledger, Word
from triage.categories.rereading import reread_later
from triage.categories.vocabulary import stemmer


def follow_languages() -> int:
    """Stems and corrections depend on TRIAGE_LANGUAGES, so a change there reaches every stored word."""
    languages, ledger = ",".join(settings.MESSAGE_LANGUAGES), Ledger.load()
    if ledger.languages == languages:
        return 0
    if ledger.languages:
        for pk, text, stem in list(Word.objects.values_list("pk", "text", "stem")):
            if stemmer().stem(text) != stem:
                Word.objects.filter(pk=pk).update(stem=stemmer().stem(text))
    with changing():
        if ledger.languages:
            reread_later(list(Entry.objects.order_by("-pk").values_list("pk", flat=True)))
            mark_stale(Category.objects.values_list("pk", flat=True))
            rebuild_matrices()  # Remembered keyword matches went by the old stems.
        Ledger.objects.update(languages=languages)
    return 1
