"""From a message's text to its entry's words. New and re-read messages share this."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import compress, filterfalse, pairwise
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np
from django.db.models import F
from numpy.typing import NDArray

from ingest.bulk import insert_rows
from ingest.intake import mark_done
from lexicons.corpus import BOUNDARY, Corpus
from lexicons.fillers import COURTESIES
from lexicons.readings import Reading
from triage.categories.matrix.ledger import changing
from triage.categories.matrix.vocabulary import ids_of, intern
from triage.categories.models import Entry, Ledger
from triage.categories.screen.holds import Finding, masked_texts

if TYPE_CHECKING:
    from lexicons.normaliser import Normaliser

COLUMNS = [field.attname for field in Entry._meta.concrete_fields]


class Batch:
    """Reads entries' messages, outside any lock. Phone numbers never become searchable words."""

    def __init__(self, entries: Sequence[Entry], normaliser: "Normaliser") -> None:
        self.entries = entries
        self.texts = masked_texts(entries)
        self.readings = normaliser.read(self.texts[: len(entries)])
        self.translations = normaliser.read(self.texts[len(entries) :])
        for entry, reading in zip(entries, self.readings, strict=True):
            entry.corrections = json.dumps(reading.changes) if reading.changes else "[]"
            entry.fold = 0 if entry.message.attached else _fold_key(reading, entry.message.place)
            entry.unreadable = False
        self.findings: list[Finding] = []
        self.corpus = self._stored_corpus()

    def keep(self, is_kept: Sequence[bool]) -> None:
        """Drops the other entries, and their words. Call it before any step."""
        translated = [kept for kept, entry in zip(is_kept, self.entries, strict=True) if entry.translation]
        self.entries, self.readings = [*compress(self.entries, is_kept)], [*compress(self.readings, is_kept)]
        self.texts = [*compress(self.texts, [*is_kept, *translated])]
        self.translations = [*compress(self.translations, translated)]
        self.corpus = self._stored_corpus()

    def _stored_corpus(self) -> Corpus:
        stored, translations = [reading.sequence() for reading in self.readings], iter(self.translations)
        for index, entry in enumerate(self.entries):
            if entry.translation:
                stored[index] = [*stored[index], "", *next(translations).sequence()]
        return Corpus.from_sequences(stored)

    @cached_property
    def text_corpus(self) -> Corpus:
        """A row for each of `texts`, so that a translation stands apart from its message."""
        return (
            Corpus.from_readings([*self.readings, *self.translations]) if self.translations else self.corpus
        )

    def number_words(self) -> None:
        """Fill in each entry's `words`. Call it inside `changing()`."""
        self.ids = self._numbered(intern(self.corpus.words))
        for entry, words in zip(self.entries, self._by_entry(self.ids), strict=True):
            entry.words = words

    def words_so_far(self) -> list[bytes]:
        """What each entry's `words` would be, with -1 for any that is not stored yet. It needs no lock."""
        return self._by_entry(self._numbered({"": BOUNDARY, **ids_of(self.corpus.words)}))

    def save(self) -> None:
        """Store the entries of new messages."""
        with changing():
            self.number_words()
            save_entries(self.entries)

    def _numbered(self, stored_ids: Mapping[str, int]) -> NDArray[np.int32]:
        return np.array([stored_ids.get(word, -1) for word in self.corpus.words], "<i4")[self.corpus.ids]

    def _by_entry(self, ids: NDArray[np.int32]) -> list[bytes]:
        blob = ids.tobytes()
        return [blob[start:end] for start, end in pairwise((self.corpus.offsets * ids.itemsize).tolist())]


def save_entries(entries: Sequence[Entry]) -> None:
    with changing() as revision:
        for entry in entries:
            entry.revision = revision
        insert_rows(Entry, COLUMNS, map(attrgetter(*COLUMNS), entries))
        mark_done([entry.pk for entry in entries])
        Ledger.objects.update(entries=F("entries") + len(entries))


def _fold_key(reading: Reading, place: str) -> int:
    """Two messages that differ only in courtesies say the same."""
    words = " ".join([*filterfalse(COURTESIES.__contains__, reading.read)] or reading.read)
    if not words:
        return 0
    return int.from_bytes(hashlib.blake2b(f"{words}\n{place}".encode(), digest_size=8).digest(), signed=True)
