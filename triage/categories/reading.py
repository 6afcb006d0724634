"""From a message's text to its entry's words and restrictions. New and re-read messages share this."""

import hashlib
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from lexicons.corpus import Corpus
from lexicons.fillers import COURTESIES
from lexicons.readings import Reading
from triage.categories.masking import mask_numbers
from triage.categories.models import Category, Cause, Entry
from triage.categories.restrictions import restrict
from triage.categories.scores import rankers_for
from triage.categories.vocabulary import intern, matcher_for

if TYPE_CHECKING:
    from lexicons.normaliser import Normaliser


class Batch:
    """Reads entries' messages, outside any lock. Phone numbers never become searchable words."""

    def __init__(self, entries: Sequence[Entry], normaliser: "Normaliser") -> None:
        self.entries = entries
        self.readings = normaliser.read([mask_numbers(entry.message.text) for entry in entries])
        translations = iter(normaliser.read([mask_numbers(e.translation) for e in entries if e.translation]))
        stored = [reading.sequence() for reading in self.readings]
        for index, (entry, reading) in enumerate(zip(entries, self.readings, strict=True)):
            entry.corrections = json.dumps(reading.changes) if reading.changes else "[]"
            entry.fold = _fold_key(reading, entry.message.place)
            entry.unreadable = False
            if entry.translation:
                stored[index] = [*stored[index], "", *next(translations).sequence()]
        self.corpus = Corpus.from_sequences(stored)

    def number_words(self) -> None:
        """Fill in each entry's `words`. Call it inside `changing()`."""
        stored_ids = intern(self.corpus.words)
        self.ids = np.array([stored_ids[word] for word in self.corpus.words], "<i4")[self.corpus.ids]
        blob, ends = self.ids.tobytes(), (self.corpus.offsets * self.ids.itemsize).tolist()
        for entry, start, end in zip(self.entries, ends, ends[1:], strict=False):
            entry.words = blob[start:end]

    def restrict(self) -> None:
        """Hold what restricted categories ask for. Inside `changing()`, so no keyword can slip in between."""
        message_ids, offsets = np.array([entry.pk for entry in self.entries]), self.corpus.offsets
        for ranker in rankers_for(Category.objects.filter(restricted=True).prefetch_related("keywords")):
            keywords = [keyword.pattern() for keyword in ranker.category.keywords.all()]
            matches = matcher_for(keywords).matches(self.ids, offsets)
            restrict(ranker.category, message_ids[matches].tolist(), Cause.KEYWORD)
            restrict(
                ranker.category, message_ids[ranker.guesses(self.ids, offsets, matches)].tolist(), Cause.MODEL
            )


def _fold_key(reading: Reading, place: str) -> int:
    """Two messages that differ only in courtesies say the same."""
    words = " ".join([word for word in reading.read if word not in COURTESIES] or reading.read)
    if not words:
        return 0
    return int.from_bytes(hashlib.blake2b(f"{words}\n{place}".encode(), digest_size=8).digest(), signed=True)
