"""Reads messages: spells out abbreviations, and corrects spelling where there is evidence for it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, filterfalse, islice
from threading import Lock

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
_DECISIVE = 4.0  # If the near words give this much evidence either way, the far words are ignored.


# The ways in which one speller could change a word: abbreviation rules, a correction, and whether it may be
# half of a word. The speller is None for the deployment's own abbreviations.
_Option = tuple[Speller | None, Sequence[Rule], Proposal | None, bool]


class Normaliser:
    """Reads messages in some languages. Dictionaries are loaded at first use, and shared by all instances.

    `domain_words` (keywords' texts) are preferred as corrections. They and `protected` words change only
    by `abbreviations`, which come first of all. `usage` counts the senders who wrote each folded word.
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
        self._own_words = {
            word for rules in self._own_rules.values() for rule in rules for word in rule.short
        }
        self._settled: set[str] = set()  # Words that no context changes.
        self._options: dict[str, list[_Option]] = {}
        self._lock = Lock()

    def read(self, texts: Iterable[str]) -> list[Reading]:
        readings: list[Reading] = []
        texts = iter(texts)
        while batch := list(islice(texts, _BATCH)):
            with self._lock:  # A worker's threads share one instance, and so its caches.
                readings += self._read_batch(batch)
        return readings

    def affected_words(self, changed: Iterable[str], words: Iterable[str]) -> list[str]:
        """Those of `words` that may read differently since some texts were added, edited or removed.

        `changed` holds keywords, protected words or the short forms of abbreviations.
        """
        changed_words = set(folded_words(list(changed)))
        near = Neighbourhood(changed_words)
        return [word for word in words if word in changed_words or (self._is_unknown(word) and word in near)]

    def leaves_alone(self, word: str) -> bool:
        return word in self._protected and word not in self._own_words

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

    def _read_batch(self, texts: list[str]) -> list[Reading]:
        """One step at a time for all the texts, which keeps each step's tables in the processor's cache."""
        written = [*map(split_words, texts)]
        is_settled = self._settled.__contains__
        unsettled = [[*filterfalse(is_settled, words)] for words in written]
        for word in set().union(*unsettled).difference(self._options):
            self._classify(word)
        readings = [
            self._read(text, words, unsure) if unsure else Reading(words, words, [])
            for text, words, unsure in zip(texts, written, unsettled, strict=True)
        ]
        if len(self._settled) + len(self._options) > MOST_CACHED_WORDS:
            self._settled.clear()
            self._options.clear()
            for evidence in self._evidence.values():
                evidence.clear()
        return readings

    def _read(self, text: str, written: list[str], unsettled: list[str]) -> Reading:
        message, options = Surroundings(text, written), self._options
        changes: list[Change] = []
        read: list[str] = []
        at, done = -1, 0
        for word in unsettled:
            at = written.index(word, at + 1)
            if word in options and (edit := self._edit_at(message, at, options[word])):
                start, stop, shown, folded, _ = edit
                if start < done:
                    if word not in self._own_rules:
                        continue
                    # A later part shows that `hlth` was the start of the deployment's own `hlth/ctr`.
                    changes = [change for change in changes if change.stop <= start]
                    read, done = Reading.of(written[:start], changes).read, start
                changes.append(Change(start, stop, shown))
                read += written[done:start]
                read += folded
                done = stop
        return Reading(written, read + written[done:] if changes else written, changes)

    def _is_unknown(self, word: str) -> bool:
        for speller in self._spellers:
            if word in speller.valid:
                return False
        return word not in self._protected and not word.isdigit()

    def _classify(self, word: str) -> None:
        """Cache the options for changing a new word, or mark it as settled if there are none."""
        unknown = self._is_unknown(word)
        options: list[_Option] = []
        if word in self._own_rules:
            options.append((None, self._own_rules[word], None, False))
        for speller, evidence in self._evidence.items():
            proposal = None
            if word in speller.shorthand.rules:
                options.append((speller, self._allowed(speller.shorthand.rules[word]), None, False))
            elif unknown:
                proposal, is_half = speller.propose(word), word in speller.joinable.halves
                if proposal or is_half:
                    options.append((speller, (), proposal, is_half))
            evidence[word] = speller.evidence(word, proposal)
        if options:
            self._options[word] = options
        else:
            self._settled.add(word)

    def _allowed(self, rules: list[Rule]) -> list[Rule]:
        return [rule for rule in rules if self._protected.isdisjoint(rule.short)]

    def _edit_at(self, message: Surroundings, at: int, options: list[_Option]) -> context.Edit | None:
        for speller, rules, proposal, is_half in options:
            edit = None
            if rules:
                edit = context.spelt_out(
                    message, at, rules, speller.shorthand.labels if speller else frozenset()
                )
            elif is_half and speller:
                edit = context.joined(message, at, speller, self._protected)
            if proposal and not edit:
                edit = context.corrected(message, at, proposal)
            if edit and (not speller or self._is_in_language(message.words, at, speller, needed=edit[-1])):
                return edit
        return None

    def _is_in_language(self, words: list[str], at: int, speller: Speller, needed: float) -> bool:
        support = _support(self._evidence[speller], words, at)
        if support < needed and speller.has_dictionary:
            return False
        for other, evidence in self._evidence.items():
            if other is not speller and _support(evidence, words, at) > support:
                return False
        return True


def _support(evidence: dict[str, float], words: list[str], at: int) -> float:
    near = sum(map(evidence.__getitem__, words[at - _NEAR if at > _NEAR else 0 : at + _NEAR + 1]))
    if abs(near) > _DECISIVE:
        return near
    return near + _FAR_WEIGHT * sum(map(evidence.__getitem__, words[max(at - _FAR, 0) : at + _FAR + 1]))


def count_usage(texts: Iterable[str]) -> Counter[str]:
    """How many different messages hold each word. Copies count once, like one sender's repeats."""
    return Counter(chain.from_iterable(map(set, map(split_words, dict.fromkeys(texts)))))


def read_corpus(
    texts: Sequence[str], languages: Iterable[str], domain_words: Iterable[str] = (), correct: bool = True
) -> Corpus:
    """Learns usage from a file's messages, then reads them."""
    if not correct:
        return Corpus.from_texts(texts)
    sample = texts[:: len(texts) // _USAGE_MESSAGES + 1]
    normaliser = Normaliser(languages, domain_words=domain_words, usage=count_usage(sample))
    batches = (normaliser.read(texts[first : first + _BATCH]) for first in range(0, len(texts), _BATCH))
    return Corpus.from_readings(chain.from_iterable(batches))
