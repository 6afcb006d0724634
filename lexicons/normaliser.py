"""Reads messages: folded words, with abbreviations spelt out."""

from collections.abc import Iterable, Mapping, Sequence

from lexicons.corpus import Corpus
from lexicons.languages import language_codes
from lexicons.readings import Change, Reading, folded_words
from lexicons.words import split_words

_ENGLISH = {"b4": "before", "ppl": "people", "pls": "please", "watr": "water", "wata": "water"}


class Normaliser:
    def __init__(
        self,
        languages: Iterable[str],
        *,
        domain_words: Iterable[str] = (),
        protected: Iterable[str] = (),
        abbreviations: Mapping[str, str] | None = None,
        usage: Mapping[str, int] | None = None,
    ) -> None:
        table = (_ENGLISH if "en" in language_codes(languages) else {}) | dict(abbreviations or {})
        kept = set(folded_words([*domain_words, *protected]))
        self._table = {short: full.split() for short, full in table.items() if short not in kept}

    def read(self, texts: Iterable[str]) -> list[Reading]:
        return [self._read(split_words(text)) for text in texts]

    def _read(self, written: list[str]) -> Reading:
        changes = [
            Change(at, at + 1, self._table[word]) for at, word in enumerate(written) if word in self._table
        ]
        read = list(written)
        for start, stop, words in reversed(changes):
            read[start:stop] = folded_words(words)
        return Reading(written, read, changes)


def read_corpus(
    texts: Sequence[str], languages: Iterable[str], domain_words: Iterable[str] = (), correct: bool = True
) -> Corpus:
    """Reads a file's messages."""
    if not correct:
        return Corpus.from_readings(Reading(words, words, []) for words in map(split_words, texts))
    return Corpus.from_readings(Normaliser(languages, domain_words=domain_words).read(texts))
