"""What one deployment writes: its keywords, and the words that its senders use."""

import heapq
from collections.abc import Iterable, Mapping
from functools import cached_property
from math import log10

from lexicons.candidates import Targets
from lexicons.readings import folded_words

_SEVERAL_SENDERS = 5
_MANY_SENDERS = 50
_MOST_LEARNT_WORDS = 5_000
# The total of words is taken to be at least this, so that a few messages have little effect.
_FEWEST_WORDS = 20_000
_KEYWORD_ZIPF = 5.8  # A keyword is expected about as often as `need` or `help` is in ordinary English.


class Vocabulary:
    def __init__(self, domain_words: Iterable[str], usage: Mapping[str, int]) -> None:
        self.domain_words = frozenset(folded_words(list(domain_words)))
        self.usage = usage

    def zipf(self, word: str) -> float:
        """A word's Zipf frequency in this deployment, not counting the current sender."""
        others = self.usage.get(word, 0) - 1
        return log10(others) + self._zipf_of_one_use if others > 0 else -9.0

    def is_common(self, word: str) -> bool:
        return self.usage.get(word, 0) >= _MANY_SENDERS

    def is_established(self, word: str, correction: str) -> bool:
        """Whether many senders use a word, or several do and are 2% of those who use its correction."""
        senders = self.usage.get(word, 0)
        return senders >= _SEVERAL_SENDERS and senders >= min(
            _MANY_SENDERS, self.usage.get(correction, 0) / 50
        )

    @cached_property
    def targets(self) -> Targets:
        common = (
            word for word, senders in self.usage.items() if senders >= _SEVERAL_SENDERS and word.isalpha()
        )
        learnt = heapq.nlargest(_MOST_LEARNT_WORDS, common, key=lambda word: (self.usage[word], word))
        zipfs = {word: self.zipf(word) for word in learnt}
        for word in sorted(filter(str.isalpha, self.domain_words)):
            zipfs[word] = max(self.zipf(word), _KEYWORD_ZIPF) + 0.5
        return Targets(zipfs)

    @cached_property
    def _zipf_of_one_use(self) -> float:
        return 9 - log10(max(sum(self.usage.values()), _FEWEST_WORDS))
