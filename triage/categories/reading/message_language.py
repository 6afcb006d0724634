"""Gives each message one of the line's languages, unless a person or a program gave it one."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Exists, Max, OuterRef, QuerySet, Subquery

from ingest.languages import message_languages
from ingest.models import Message, Sender
from lexicons.language_detection import FEWEST_EXAMPLES, Detector, to_be_learnt
from lexicons.languages import language_codes
from triage.categories.access.visibility import held_among, holds_on
from triage.categories.matrix.ledger import changing, touch
from triage.categories.matrix.vocabulary import languages_at
from triage.categories.models import Entry, LanguageSource, LanguageSweep, Ledger, State
from triage.categories.reading.batch import Batch

logger = logging.getLogger(__name__)

SWEEP_STEP = 500
MOST_EXAMPLES = 320  # of each language


class Basis(NamedTuple):
    """All that detection depends on. When it changes, every stored message is looked at again."""

    languages: tuple[str, ...]
    progress: tuple[int, ...]  # It rises each time that the examples to learn from have doubled.

    @classmethod
    def at(cls, ledger: Ledger) -> "Basis":
        languages = language_codes(languages_at(ledger))
        counts = [examples_of(code)[:MOST_EXAMPLES].count() for code in to_be_learnt(languages)]
        if any(count >= FEWEST_EXAMPLES for count in counts):
            counts.append(min(ledger.entries, 4 * MOST_EXAMPLES))
        return cls(languages, tuple((count // FEWEST_EXAMPLES).bit_length() for count in counts))

    @property
    def text(self) -> str:
        return ",".join(map(str, [*self.languages, *self.progress]))


def telling_entries() -> QuerySet[Entry]:
    """Those whose language says something of their sender."""
    return Entry.objects.exclude(language="").exclude(language_source=LanguageSource.ASSUMED)


def examples_of(language: str) -> QuerySet[Entry]:
    """What a language is learnt from, if the detector lacks it. Restricted messages teach nothing."""
    return _given().filter(~Exists(holds_on("pk")), language=language)


def _open_telling_entries() -> QuerySet[Entry]:
    return telling_entries().filter(~Exists(holds_on("pk")))


def _given() -> QuerySet[Entry]:
    return Entry.objects.filter(language_source=LanguageSource.GIVEN)


@lru_cache(maxsize=1)
def detector_for(basis: Basis) -> Detector:
    """For workers only: it loads the model."""
    examples = {}
    if any(basis.progress):
        for code in basis.languages:
            known = _open_telling_entries().filter(language=code)
            entries = examples_of(code) if code in to_be_learnt(basis.languages) else known
            texts = entries.order_by("-pk").values_list("message__text", flat=True)
            examples[code] = list(texts[:MOST_EXAMPLES])
    return Detector(basis.languages, examples)


def detect_languages(batch: Batch) -> None:
    try:
        _detect(batch.entries, Basis.at(Ledger.load()))
    except OSError:
        # The model is unpacked in the temporary folder, which may be full. No message waits for that.
        logger.exception("The language detector could not be loaded")
        LanguageSweep.objects.update(basis="")


def assume_languages(batch: Batch) -> None:
    """It comes after the holds, since a restricted message must not show in another's language."""
    _store(_follow_senders(batch.entries, message_languages()))


def _detect(entries: Sequence[Entry], basis: Basis) -> None:
    detector = detector_for(basis)
    for entry in entries:
        if entry.language_source != LanguageSource.GIVEN:
            entry.language, is_weak = detector.guess(entry.message.text)
            entry.language_source = (LanguageSource.ASSUMED if is_weak else LanguageSource.DETECTED).value


def _follow_senders(entries: Sequence[Entry], languages: Sequence[str]) -> list[Entry]:
    """A text that says too little takes the language that its sender last wrote in. Gives those changed."""
    assumed = (each.message for each in entries if each.language_source == LanguageSource.ASSUMED)
    senders = {message.sender_id for message in assumed if message.sender_id}
    if not senders or (len(languages) == 1 and not _given().exists()):
        return []
    ids = [entry.pk for entry in entries]
    earlier = _open_telling_entries().filter(pk__lt=max(ids)).exclude(pk__in=ids)
    theirs = Message.objects.filter(Exists(earlier.filter(pk=OuterRef("pk"))), sender=OuterRef("pk"))
    last = Subquery(theirs.order_by("-pk").values("entry__language")[:1])
    known = dict(Sender.objects.filter(pk__in=senders).values_list("pk", last))
    held, changed = held_among(ids), []
    for entry in sorted(entries, key=lambda each: each.pk):
        if (sender := entry.message.sender_id) not in known:
            continue
        if entry.language_source != LanguageSource.ASSUMED:
            if entry.language and entry.pk not in held:
                known[sender] = entry.language
        elif known[sender] not in (None, entry.language):
            entry.language = known[sender]
            changed.append(entry)
    return changed


def _store(entries: Sequence[Entry]) -> None:
    alike = defaultdict(list)
    for entry in entries:
        alike[entry.language, entry.language_source].append(entry.pk)
    for (language, source), ids in alike.items():
        touch(ids, language=language, language_source=source)


def sweep_is_due(ledger: Ledger) -> bool:
    sweep = LanguageSweep.load()
    return sweep.done_id < sweep.last_id or (ledger.entries > 0 and sweep.basis != Basis.at(ledger).text)


def sweep_step() -> int:
    """Oldest first, since a short text follows those before it."""
    sweep, basis = LanguageSweep.load(), Basis.at(Ledger.load())
    if sweep.basis != basis.text:
        with changing():
            newest = Entry.objects.aggregate(pk=Max("pk", default=0))["pk"]
            sweep = LanguageSweep(pk=1, basis=basis.text, last_id=newest)
            sweep.save()
    if sweep.done_id >= sweep.last_id:
        return 0
    live = Entry.objects.filter(state__lt=State.ERASED)
    waiting = live.filter(pk__gt=sweep.done_id, pk__lte=sweep.last_id).select_related("message")
    needed = ("language", "language_source", "message__text", "message__sender")
    entries = list(waiting.only(*needed).order_by("pk")[:SWEEP_STEP])
    _detect(entries, basis)
    with changing():
        # Staff may have set a language meanwhile, or erased a message.
        now = live.filter(pk__in=[entry.pk for entry in entries])
        stored = {row[0]: row[1:] for row in now.values_list("pk", "language", "language_source")}
        kept = [entry for entry in entries if entry.pk in stored]
        for entry in kept:
            if stored[entry.pk][1] == LanguageSource.GIVEN:
                entry.language, entry.language_source = stored[entry.pk]
        _follow_senders(kept, basis.languages)
        _store([entry for entry in kept if (entry.language, entry.language_source) != stored[entry.pk]])
        LanguageSweep.objects.update(done_id=entries[-1].pk if len(entries) == SWEEP_STEP else sweep.last_id)
    return 1
