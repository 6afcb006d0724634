"""This deployment's normaliser: its keywords, places, spelling rules and usage."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from django.db.models import F

from triage.categories.access.visibility import unrestricted_rows
from triage.categories.matrix.arrays import Matrix, written_words
from triage.categories.matrix.ledger import changing
from triage.categories.matrix.vocabulary import languages_at, texts_of
from triage.categories.models import Keyword, Ledger, Rereading, SpellingRule, Usage
from triage.core.wakeups import wake
from triage.gazetteer.models import PlaceName

if TYPE_CHECKING:
    from lexicons.normaliser import Normaliser

USAGE_MESSAGES = 100_000
USAGE_WORDS = 50_000


def spelling_changed(words: Iterable[str] = (), *, phrases: Iterable[str] = ()) -> None:
    """Call it when keywords, places or rules change, so that old messages are read again.

    `words` are those that a misspelling may now, or no longer, be corrected to. `phrases` are folded texts
    that now have, or no longer have, a rule. That changes only the messages in which they stand.
    """
    words, phrases = sorted(set(words)), sorted(set(phrases))
    with changing():
        Ledger.objects.update(spelling=F("spelling") + 1)
        if (words or phrases) and Ledger.load().entries:
            Rereading.objects.create(words=words, phrases=phrases)
            wake("categories.reread")


def normaliser_at(ledger: Ledger) -> "Normaliser":
    """For workers only: it loads dictionaries."""
    return _normaliser(languages_at(ledger), ledger.epoch, ledger.spelling)


@lru_cache(maxsize=1)
def _normaliser(languages: tuple[str, ...], *version: object) -> "Normaliser":
    from lexicons.normaliser import Normaliser
    from lexicons.urgency_cues import cue_words

    rules = dict(SpellingRule.objects.values_list("word", "reading"))
    protected = [word for word, reading in rules.items() if not reading]
    # A form that was taken out would come back if it were corrected to its keyword.
    protected += Keyword.objects.exclude(without="").values_list("without", flat=True)
    return Normaliser(
        languages,
        domain_words=[*Keyword.objects.values_list("text", flat=True), *cue_words(languages)],
        protected=[*protected, *PlaceName.objects.values_list("name", flat=True)],
        abbreviations={word: reading for word, reading in rules.items() if reading},
        usage=Usage.load().counts,
    )


def count_usage(matrix: Matrix) -> dict[str, int]:
    """How many different senders lately wrote each word. A message without a sender counts as its own."""
    rows = np.flatnonzero(unrestricted_rows(matrix))[-USAGE_MESSAGES:]
    ids, offsets = matrix.sequences(rows)
    lengths, is_written = np.diff(offsets), written_words(ids, offsets)
    writers = np.where(matrix.sender[rows] > 0, matrix.sender[rows], -1 - rows)
    pairs = np.unique((np.repeat(writers, lengths) * matrix.width + ids)[is_written])
    counts = np.bincount(pairs % matrix.width, minlength=matrix.width)
    common = np.argsort(-counts, kind="stable")[: min(USAGE_WORDS, np.count_nonzero(counts > 1))]
    return dict(zip(texts_of(common), counts[common].tolist(), strict=True))
