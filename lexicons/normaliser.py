"""Reads messages: spells out abbreviations, and corrects spelling where there is evidence for it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from math import inf
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from lexicons import context
from lexicons.candidates import Neighbourhood
from lexicons.cores import equal_parts, map_on_cores, parts_for_cores, usable_cores
from lexicons.corpus import Corpus, batched
from lexicons.dictionaries import DICTIONARY_LANGUAGES, dictionary_for
from lexicons.language_support import support_at
from lexicons.languages import language_codes
from lexicons.readings import Change, Reading, folded_words
from lexicons.shorthand import Rule, Shorthand, plain_rules
from lexicons.spelling import Proposal, Speller, speller_for
from lexicons.surroundings import Surroundings
from lexicons.vocabulary import Vocabulary

MOST_CACHED_WORDS = 60_000
_USAGE_MESSAGES = 50_000  # A larger file is sampled.
_BATCH = 5_000
# The least work that is worth a process, and the most that one does at a time.
_PART_MESSAGES = (10_000, 250_000)
_PART_WORDS = (4_000, 100_000)
_MESSAGES_PER_LOADING = 130_000  # Splitting this many takes as long as loading a dictionary.

# The ways in which one speller could change a word: abbreviation rules, a correction, and whether it may be
# half of a word. First is the speller's number, or None for the deployment's own abbreviations.
_Option = tuple[int | None, Sequence[Rule], Proposal | None, bool]
# A word that has options: its message's row and words, its place, its options, and each speller's support.
_Doubt = tuple[int, list[str], int, Sequence[_Option], list[float]]
# A change that holds: its message's row, its start, its stop, and its words as folded and as shown.
_Edit = tuple[int, int, int, Sequence[str], Sequence[str]]


class _Classes(NamedTuple):
    """What is known of each word of a corpus, by its id."""

    options: Sequence[Sequence[_Option]]
    has_options: np.ndarray
    evidence: np.ndarray  # [spellers, words]

    @classmethod
    def of(cls, classified: Iterable[tuple[Any, ...]]) -> "_Classes":
        options, *evidence = zip(*classified, strict=True)
        return cls(options, np.fromiter(map(bool, options), bool), np.array(evidence))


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
        self._seen: dict[str, tuple[Any, ...]] = {}  # What `_classify` gave.
        self._lock = Lock()

    def read(self, texts: Iterable[str]) -> list[Reading]:
        readings: list[Reading] = []
        for batch in batched(texts, _BATCH):
            written = Corpus.from_texts(batch)
            its_readings = [Reading(words, words, []) for words in written.sequences()]
            edits = self._edits(batch, written, self._cached_classes(written.words))
            for row, start, stop, folded, shown in reversed(edits):
                words, read, changes = its_readings[row]
                changes.insert(0, Change(start, stop, shown))
                if read is words:
                    its_readings[row] = Reading(words, read := words.copy(), changes)
                read[start:stop] = folded
            readings += its_readings
        return readings

    def with_corrections(self, texts: Sequence[str], written: Corpus) -> Corpus:
        """A whole file's corpus as `read` would give it, but on all cores and without a reading for each."""
        # Rare words take longest and come last, so the parts are dealt like cards.
        hands = len(parts_for_cores(len(written.words), *_PART_WORDS))
        if hands > 1:
            for speller in self._spellers:
                speller.build_indexes()
        classified: list[Any] = [None] * len(written.words)
        dealt = [written.words[first::hands] for first in range(hands)]
        with map_on_cores(lambda hand: [*map(self._classify, hand)], dealt) as results:
            for first, result in enumerate(results):
                classified[first::hands] = result
        classes = _Classes.of(classified)
        words: Any = np.array(written.words, dtype=object)  # Made once here, and not for each batch.
        written = Corpus(words, written.ids, written.offsets)

        def corrected(part: slice) -> Corpus:
            its_texts, corpus, edits = texts[part], written.take(part), []
            for first in range(0, len(corpus), _BATCH):
                batch = slice(first, first + _BATCH)
                found = self._edits(its_texts[batch], corpus.take(batch), classes)
                edits += [(first + row, start, stop, folded) for row, start, stop, folded, _ in found]
            return corpus.with_edits(edits).renumbered()

        with map_on_cores(corrected, parts_for_cores(len(texts), *_PART_MESSAGES)) as parts:
            return Corpus.joined(parts)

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

    def _cached_classes(self, words: Sequence[str]) -> _Classes:
        with self._lock:  # A worker's threads share one instance, and so its cache.
            seen = self._seen
            classified = [seen.get(word) or seen.setdefault(word, self._classify(word)) for word in words]
            if len(seen) > MOST_CACHED_WORDS:
                seen.clear()
        return _Classes.of(classified)

    def _edits(self, texts: Sequence[str], written: Corpus, classes: _Classes) -> list[_Edit]:
        edits: list[_Edit] = []
        last_row = -1
        for row, words, at, options, support in self._doubts(written, classes):
            if row != last_row:
                message, last_row, done = Surroundings(texts[row], words), row, 0
            if not (edit := self._edit_at(message, at, options, support)):
                continue
            start, stop, shown, folded, _ = edit
            if start < done:
                if words[at] not in self._own_rules:
                    continue
                # A later part shows that `hlth` was the start of the deployment's own `hlth/ctr`.
                while edits and edits[-1][0] == row and edits[-1][2] > start:
                    edits.pop()
            edits.append((row, start, stop, folded, shown))
            done = stop
        return edits

    def _doubts(self, written: Corpus, classes: _Classes) -> Iterator[_Doubt]:
        """The few words that have options, in order. All the others need no look at their messages."""
        positions = np.flatnonzero(classes.has_options.take(written.ids))
        if not len(positions):
            return iter(())
        rows = np.searchsorted(written.offsets, positions, side="right") - 1
        supports = support_at(written, rows, positions, self._spellers, classes.evidence)
        distinct_rows, numbers = np.unique(rows, return_inverse=True)
        sequences = written.take(distinct_rows).sequences()
        return zip(
            rows.tolist(),
            [sequences[number] for number in numbers.tolist()],
            (positions - written.offsets[rows]).tolist(),
            [classes.options[word] for word in written.ids[positions].tolist()],
            supports.T.tolist(),
            strict=True,
        )

    def _edit_at(
        self, message: Surroundings, at: int, options: Sequence[_Option], supports: list[float]
    ) -> context.Edit | None:
        for number, rules, proposal, is_half in options:
            speller, support = (None, inf) if number is None else (self._spellers[number], supports[number])
            if support < 0:  # No edit needs less.
                continue
            edit = None
            if rules:
                edit = context.spelt_out(
                    message, at, rules, speller.shorthand.labels if speller else frozenset()
                )
            elif is_half and speller:
                edit = context.joined(message, at, speller, self._protected)
            if proposal and not edit:
                edit = context.corrected(message, at, proposal)
            if edit and support >= edit[-1]:
                return edit
        return None

    def _is_unknown(self, word: str) -> bool:
        for speller in self._spellers:
            if word in speller.valid:
                return False
        return word not in self._protected and not word.isdigit()

    def _classify(self, word: str) -> tuple[Any, ...]:
        """A word's options, and then the evidence that it gives for each speller's language."""
        unknown = bool(word) and self._is_unknown(word)  # Every corpus lists the empty boundary.
        options: list[_Option] = []
        evidence = []
        if word in self._own_rules:
            options.append((None, self._own_rules[word], None, False))
        for number, speller in enumerate(self._spellers):
            proposal = None
            if word in speller.shorthand.rules:
                options.append((number, self._allowed(speller.shorthand.rules[word]), None, False))
            elif unknown:
                proposal, is_half = speller.propose(word), word in speller.joinable.halves
                if proposal or is_half:
                    options.append((number, (), proposal, is_half))
            evidence.append(speller.evidence(word, proposal))
        return tuple(options), *evidence

    def _allowed(self, rules: list[Rule]) -> list[Rule]:
        return [rule for rule in rules if self._protected.isdisjoint(rule.short)]


def count_usage(texts: Iterable[str]) -> Counter[str]:
    """How many different messages hold each word. Copies count once, like one sender's repeats."""
    return _usage_in(Corpus.from_texts(dict.fromkeys(texts)))


def _usage_in(corpus: Corpus) -> Counter[str]:
    counts = corpus.bag.getnnz(axis=0).tolist()
    return Counter({word: count for word, count in zip(corpus.words, counts, strict=True) if count})


def read_corpus(
    texts: Sequence[str], languages: Iterable[str], domain_words: Iterable[str] = (), correct: bool = True
) -> Corpus:
    """Learns usage from a file's messages, then reads them."""
    if not correct:
        return Corpus.from_texts(texts)
    languages = language_codes(languages)
    written = _split_while_loading(texts, [code for code in languages if code in DICTIONARY_LANGUAGES])
    sample = {texts[row]: row for row in range(0, len(texts), len(texts) // _USAGE_MESSAGES + 1)}
    usage = _usage_in(written.take(np.fromiter(sample.values(), int)))
    return Normaliser(languages, domain_words=domain_words, usage=usage).with_corrections(texts, written)


def _split_while_loading(texts: Sequence[str], dictionaries: Sequence[str]) -> Corpus:
    """This process loads the dictionaries, for all later ones to inherit, and so splits fewer texts."""
    cores = usable_cores() if len(texts) > _PART_MESSAGES[0] else 1
    if cores == 1:
        return Corpus.from_texts(texts)
    own = max((len(texts) - (cores - 1) * len(dictionaries) * _MESSAGES_PER_LOADING) // cores, 0)
    rest = texts[own:]

    def split(number: int) -> Corpus:
        if number:
            return Corpus.from_texts(rest[equal_parts(len(rest), cores - 1)[number - 1]])
        for code in dictionaries:
            dictionary_for(code).targets.build_indexes()
        return Corpus.from_texts(texts[:own])

    with map_on_cores(split, range(cores)) as parts:
        return Corpus.joined(parts)
