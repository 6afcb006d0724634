"""From a message's text to its entry's words and restrictions. New and re-read messages share this."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from lexicons.corpus import BOUNDARY, Corpus
from lexicons.fillers import COURTESIES
from lexicons.readings import Reading
from triage.categories.holds import Finding, current_rules, find_holds
from triage.categories.masking import mask_numbers
from triage.categories.models import Cause, Entry, all_categories
from triage.categories.restrictions import restrict
from triage.categories.scores import rankers_for
from triage.categories.vocabulary import ids_of, intern, matcher_for

if TYPE_CHECKING:
    from lexicons.normaliser import Normaliser


class Batch:
    """Reads entries' messages, outside any lock. Phone numbers never become searchable words."""

    def __init__(self, entries: Sequence[Entry], normaliser: "Normaliser") -> None:
        self.entries = entries
        self.readings = normaliser.read([mask_numbers(entry.message.text) for entry in entries])
        self._translations = normaliser.read([mask_numbers(e.translation) for e in entries if e.translation])
        translations = iter(self._translations)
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
        self.ids = self._numbered(intern(self.corpus.words))
        for entry, words in zip(self.entries, self._by_entry(self.ids), strict=True):
            entry.words = words

    def words_so_far(self) -> list[bytes]:
        """What each entry's `words` would be, with -1 for any that is not stored yet. It needs no lock."""
        return self._by_entry(self._numbered({"": BOUNDARY, **ids_of(self.corpus.words)}))

    def find_holds(self, *, with_screen: bool) -> list[Finding]:
        rules = current_rules(with_screen=with_screen, with_encoder=True)
        return find_holds(rules, self.entries, [*self.readings, *self._translations])

    def restrict_by_models(self) -> None:
        """Hold what the restricted categories' own models have earned the right to. Inside `changing()`."""
        message_ids, offsets = np.array([entry.pk for entry in self.entries]), self.corpus.offsets
        rankers = rankers_for(category for category in all_categories() if category.restricted)
        for ranker in (each for each in rankers if each.version and each.version.trusted):
            matches = matcher_for(ranker.category.patterns()).matches(self.ids, offsets)
            restrict(
                ranker.category, message_ids[ranker.guesses(self.ids, offsets, matches)].tolist(), Cause.MODEL
            )

    def _numbered(self, stored_ids: Mapping[str, int]) -> NDArray[np.int32]:
        return np.array([stored_ids.get(word, -1) for word in self.corpus.words], "<i4")[self.corpus.ids]

    def _by_entry(self, ids: NDArray[np.int32]) -> list[bytes]:
        blob = ids.tobytes()
        return [blob[start:end] for start, end in pairwise((self.corpus.offsets * ids.itemsize).tolist())]


def _fold_key(reading: Reading, place: str) -> int:
    """Two messages that differ only in courtesies say the same."""
    words = " ".join([word for word in reading.read if word not in COURTESIES] or reading.read)
    if not words:
        return 0
    return int.from_bytes(hashlib.blake2b(f"{words}\n{place}".encode(), digest_size=8).digest(), signed=True)
