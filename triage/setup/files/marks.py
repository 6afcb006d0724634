"""Gives triaged messages what a file said of them. Nobody is alerted for it."""

from django.db.models import Exists, OuterRef

from triage.categories.matrix.ledger import changing
from triage.categories.models import Entry
from triage.categories.reading.rereading import reread_later
from triage.categories.screen.holds import current_rules, find_holds, hold_translation, stored_entries
from triage.categories.screen.screening import screened_categories
from triage.categories.screen.sweeps import sweep_later
from triage.detection.alerts.scoring import import_marks, score_translation
from triage.setup.files.models import WaitingMark

MARKS_AT_ONCE = 500
TRANSLATIONS_AT_ONCE = 50


def apply_marks() -> int:
    # Given a join, SQLite starts from the entries and reads them all.
    ready = WaitingMark.objects.filter(Exists(Entry.objects.filter(pk=OuterRef("message"))))
    if translations := dict(
        ready.exclude(translation="").values_list("message", "translation")[:TRANSLATIONS_AT_ONCE]
    ):
        _translate(translations)
    ids = list(ready.filter(translation="").values_list("pk", flat=True)[:MARKS_AT_ONCE])
    if ids:
        with changing():  # An undo may have taken some back.
            marks = WaitingMark.objects.filter(pk__in=ids)
            if urgent := {
                pk: mark for pk, mark in marks.values_list("message", "urgent") if mark is not None
            }:
                import_marks(urgent)
            marks.delete()
    return len(ids)


def _translate(translations: dict[int, str]) -> None:
    """Each is screened before anyone sees it, like one that staff type."""
    entries = stored_entries(translations)
    for entry in entries:
        entry.translation = translations[entry.pk]
    findings = find_holds(current_rules(with_screen=True), entries)
    with changing():
        waiting = WaitingMark.objects.filter(message__in=translations)
        untranslated = Entry.objects.filter(pk__in=waiting.values("message"), translation="")
        done = [
            each for each in entries if untranslated.filter(pk=each.pk).update(translation=each.translation)
        ]
        for entry in done:
            hold_translation(entry, [each for each in findings if each.message_id == entry.pk])
            score_translation(entry)
            if screened_categories():
                sweep_later(first_id=entry.pk, last_id=entry.pk)
        reread_later([entry.pk for entry in done])
        waiting.update(translation="")
