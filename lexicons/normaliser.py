"""Reads messages: spells out abbreviations, and corrects spelling where there is evidence for it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from threading import Lock
from typing import NamedTuple

from lexicons import context
from lexicons.candidates import Neighbourhood
from lexicons.corpus import Corpus
from lexicons.dictionaries import DICTIONARY_LANGUAGES
from lexicons.languages import language_codes
from lexicons.readings import Change, Reading, folded_words
from lexicons.shorthand import Rule, Shorthand, plain_rules
from lexicons.spelling import Proposal, Speller, speller_for
from lexicons.surroundings import Surroundings
from lexicons.vocabulary import Vocabulary
from lexicons.words import split_words

MOST_CACHED_WORDS = 60_000
_USAGE_MESSAGES = 50_000  # A larger file is sampled.
_BATCH = 200
# A word's language is told from the words beside it and, at a lower weight, from those further off.
_NEAR, _FAR, _FAR_WEIGHT = 4, 20, 0.25


class _Doubt(NamedTuple):
    """What one language would make of a word that may need changing."""

    speller: Speller
    rules: Sequence[Rule]
    proposal: Proposal | None


class Normaliser:
    """Reads messages in some languages. Dictionaries are loaded at first use, and shared by all instances.

    `domain_words` (keywords' texts) are preferred as corrections. They and `protected` words never change.
    `abbreviations` come ahead of the built-in ones. `usage` counts the senders who wrote each folded word.
    """

    def __init__(
        self,
        languages: Iterable[str],
        *,
        domain_words: Iterable[str] = (),
        protected: Iterable[str] = (),
        abbreviations: Mapping[str, str] | None = None,
        usage: Mapping[str, int] | None = None,
    ) -> None:
        self.languages = language_codes(languages)
        self._vocabulary = Vocabulary(domain_words, usage or {})
        self._protected = self._vocabulary.domain_words.union(folded_words(list(protected)))
        self._own_rules = Shorthand(plain_rules((abbreviations or {}).items())).rules
        self._settled: set[str] = set()  # Words that no context changes.
        self._doubts: dict[str, list[_Doubt]] = {}
        self._lock = Lock()

    def read(self, texts: Iterable[str]) -> list[Reading]:
        with self._lock:  # A worker's threads share one instance, and so its caches.
            return [self._read(text) for text in texts]

    def affected_words(self, changed: Iterable[str], words: Iterable[str]) -> list[str]:
        """Those of `words` that may read differently since some texts were added, edited or removed.

        `changed` holds keywords, protected words or the short forms of abbreviations.
        """
        changed_words = set(folded_words(list(changed)))
        near = Neighbourhood(changed_words)
        return [word for word in words if word in changed_words or (self._is_unknown(word) and word in near)]

    @cached_property
    def _spellers(self) -> list[Speller]:
        spellers = [
            speller_for(code, self._vocabulary) for code in self.languages if code in DICTIONARY_LANGUAGES
        ]
        if len(spellers) < len(self.languages) and self._vocabulary.usage:
            spellers.append(Speller(self._vocabulary))
        return spellers

    @cached_property
    def _evidence(self) -> dict[Speller, dict[str, float]]:
        return {speller: {} for speller in self._spellers}

    def _read(self, text: str) -> Reading:
        written, settled, doubts = split_words(text), self._settled, self._doubts
        if settled.issuperset(written):
            return Reading(written, written, [])
        if len(settled) + len(doubts) > MOST_CACHED_WORDS:
            for cache in (settled, doubts, *self._evidence.values()):
                cache.clear()
        doubtful = [
            at
            for at, word in enumerate(written)
            if word not in settled and (word in doubts or self._learn(word))
        ]
        message = Surroundings(text, written)
        changes: list[Change] = []
        read: list[str] = []
        done = 0
        for at in doubtful:
            if (change := self._change_at(message, at)) and change.start >= done:
                changes.append(change)
                read += written[done : change.start]
                read += folded_words(change.words)
                done = change.stop
        return Reading(written, read + written[done:] if changes else written, changes)

    def _is_unknown(self, word: str) -> bool:
        for speller in self._spellers:
            if word in speller.valid:
                return False
        return word not in self._protected and not word.isdigit()

    def _learn(self, word: str) -> bool:
        """Files a new word as settled or in doubt, and says whether it is in doubt."""
        protected, unknown, doubts = word in self._protected, self._is_unknown(word), []
        for speller, evidence in self._evidence.items():
            rules = () if protected else speller.shorthand.rules.get(word, ())
            proposal = speller.propose(word) if unknown and not rules else None
            evidence[word] = speller.evidence(word, proposal)
            if rules or proposal or (unknown and speller.has_dictionary):
                doubts.append(_Doubt(speller, rules, proposal))
        if doubts or (word in self._own_rules and not protected):
            self._doubts[word] = doubts
            return True
        self._settled.add(word)
        return False

    def _change_at(self, message: Surroundings, at: int) -> Change | None:
        word, protected = message.words[at], self._protected
        if word in self._own_rules and (
            offer := context.spelt_out(message, at, self._own_rules[word], frozenset(), protected)
        ):
            return offer.change
        for speller, rules, proposal in self._doubts[word]:
            if rules:
                offer = context.spelt_out(message, at, rules, speller.shorthand.labels, protected)
            else:
                offer = context.joined(message, at, speller, protected)
                if proposal and not offer:
                    offer = context.corrected(message, at, speller, proposal)
            if offer and self._is_in_language(message.words, at, speller, offer.support):
                return offer.change
        return None

    def _is_in_language(self, words: list[str], at: int, speller: Speller, needed: float) -> bool:
        support = _support(self._evidence[speller], words, at)
        if speller.has_dictionary and support < needed:
            return False
        return len(self._evidence) == 1 or all(
            _support(evidence, words, at) <= support
            for other, evidence in self._evidence.items()
            if other is not speller
        )


def _support(evidence: dict[str, float], words: list[str], at: int) -> float:
    near = words[at - _NEAR if at > _NEAR else 0 : at + _NEAR + 1]
    far = words[at - _FAR if at > _FAR else 0 : at + _FAR + 1]
    return sum(map(evidence.__getitem__, near)) + _FAR_WEIGHT * sum(map(evidence.__getitem__, far))


def count_usage(texts: Iterable[str]) -> Counter[str]:
    """How many different messages hold each word. Copies count once, like one sender's repeats."""
    return Counter(chain.from_iterable(map(set, map(split_words, dict.fromkeys(texts)))))


def read_corpus(
    texts: Sequence[str], languages: Iterable[str], domain_words: Iterable[str] = (), correct: bool = True
) -> Corpus:
    """Learns usage from a file's messages, then reads them."""
    if not correct:
        return Corpus.from_sequences(map(split_words, texts))
    sample = texts[:: len(texts) // _USAGE_MESSAGES + 1]
    normaliser = Normaliser(languages, domain_words=domain_words, usage=count_usage(sample))
    batches = (normaliser.read(texts[first : first + _BATCH]) for first in range(0, len(texts), _BATCH))
    return Corpus.from_readings(chain.from_iterable(batches))
