"""Brings stored words and messages in line with the languages that the line now has."""

from ingest.languages import message_languages
from lexicons.stems import Stemmer, forms_version
from triage.categories.matrix.ledger import changing, mark_stale, rebuild_matrices
from triage.categories.models import Category, Entry, Ledger
from triage.categories.reading.rereading import reread_later
from triage.categories.reading.restemming import Restemming
from triage.categories.reading.spelling import spelling_changed
from triage.categories.signals import forms_changed


def languages_have_changed(ledger: Ledger) -> bool:
    """Or the rules for their word forms, as after an upgrade."""
    wanted = ",".join(message_languages(fresh=True)), forms_version()
    return bool(ledger.languages) and (ledger.languages, ledger.forms) != wanted


def follow_languages() -> int:
    """Stems and corrections depend on the languages, so a change reaches every stored word and message."""
    codes, ledger = message_languages(fresh=True), Ledger.load()
    if (ledger.languages, ledger.forms) == (",".join(codes), forms_version()):
        return 0
    restemming = Restemming(Stemmer(codes))
    # All stems change together. A keyword would miss words whose stems were made for other languages.
    with changing():
        has_changed = restemming.save()
        Ledger.objects.update(languages=",".join(codes), forms=forms_version())
        if ledger.forms != forms_version():
            forms_changed.send(Ledger)
        if ledger.languages or has_changed:
            spelling_changed()
            reread_later(list(Entry.objects.order_by("-pk").values_list("pk", flat=True)))
            mark_stale(Category.objects.values_list("pk", flat=True))
            rebuild_matrices()  # Remembered keyword matches went by the old stems.
    return 1
