"""Experts' keywords, and where they match."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Protocol

import numpy as np
from scipy import sparse

from lexicons.corpus import Corpus
from lexicons.errors import InputError
from lexicons.phrases import Occurrences, Phrase, PhraseFinder
from lexicons.readings import Change, folded_words
from lexicons.stems import Stemmer, spelt, stemmer_for
from lexicons.translation import gettext
from lexicons.words import Span, split_words, word_spans

STRENGTHS = ("strong", "hint", "exclusion")
MAX_KEYWORD_LENGTH = 100
SHORTEST_PREFIX = 3
_SHORTEST_HALF = 3  # `borehole` matches `bore hole`, but `abuse` does not match `a bus`.
_BLOCK_MESSAGES = 16_384


@dataclass(frozen=True)
class Keyword:
    """A word or phrase. With a trailing `*`, its last word matches by its letters, not by its stem.

    A strong keyword lifts a message into the top group, a hint only informs the model, and an exclusion is
    a phrase inside which a match does not count. `without` has the forms that an expert took out, as folded
    words, with commas between the forms.
    """

    text: str
    strength: str = "strong"
    language: str = ""
    without: str = ""

    def __post_init__(self) -> None:
        if len(self.text) > MAX_KEYWORD_LENGTH:
            raise InputError(
                gettext("The keyword %(keyword)s… is longer than %(most)d characters.")
                % {"keyword": repr(self.text[:30]), "most": MAX_KEYWORD_LENGTH}
            )
        if not self.words:
            raise InputError(gettext("The keyword %s has no letter or digit.") % repr(self.text))
        if "*" in self.text.rstrip().removesuffix("*"):
            raise InputError(gettext("The keyword %s may have a * only at its end.") % repr(self.text))
        if self.is_prefix and len(self.words[-1]) < SHORTEST_PREFIX:
            raise InputError(
                gettext("The keyword %(keyword)s needs %(fewest)d letters or more before the *.")
                % {"keyword": repr(self.text), "fewest": SHORTEST_PREFIX}
            )
        if self.strength not in STRENGTHS:
            raise InputError(
                f"A keyword's strength is strong, hint or exclusion, not {self.strength[:30]!r}."
            )

    @cached_property
    def words(self) -> list[str]:
        return split_words(self.text)

    @property
    def forms_taken_out(self) -> list[str]:
        return self.without.split(",") if self.without else []

    def is_written_as(self, form: str) -> bool:
        return not self.is_prefix and form.split() == self.words

    @cached_property
    def is_prefix(self) -> bool:
        # In a script without spaces, a keyword matches inside longer words anyway.
        return self.text.rstrip().endswith("*") and len(split_words(self.words[-1] * 2)) == 1


class WordIndex(Protocol):
    """Finds the ids of stored words."""

    def with_bases(self, bases: Iterable[str]) -> dict[str, list[int]]:
        """For each, the words that have it as their stem or as another base."""

    def with_prefix(self, prefix: str) -> list[int]:
        """The words that start so, or that have another base that does."""

    def with_texts(self, texts: Collection[str]) -> dict[str, int]: ...


class _ListIndex:
    def __init__(self, words: Sequence[str], stemmer: Stemmer) -> None:
        self._words, self._stemmer = words, stemmer
        self._by_base = defaultdict(list)
        for number, word in enumerate(words):
            for base in (stemmer.stem(word), *stemmer.other_bases(word)):
                self._by_base[base].append(number)

    @cached_property
    def _alphabetical(self) -> list[tuple[str, int]]:
        bases = self._stemmer.other_bases
        return sorted(
            (text, number) for number, word in enumerate(self._words) for text in (word, *bases(word))
        )

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self._words)}

    def with_bases(self, bases: Iterable[str]) -> dict[str, list[int]]:
        return {base: self._by_base[base] for base in bases if base in self._by_base}

    def with_prefix(self, prefix: str) -> list[int]:
        first, last = (bisect_left(self._alphabetical, (bound,)) for bound in (prefix, prefix + "\U0010ffff"))
        return [number for _text, number in self._alphabetical[first:last]]

    def with_texts(self, texts: Collection[str]) -> dict[str, int]:
        return {text: self._ids[text] for text in texts if text in self._ids}


def index_words(words: Sequence[str], stemmer: Stemmer) -> WordIndex:
    """An index of a list in which each word's place is its id."""
    return _ListIndex(words, stemmer)


class KeywordMatcher:
    """Matches one category's keywords against messages given as `ids` and `offsets`, as in a Corpus."""

    def __init__(self, keywords: Iterable[Keyword], stemmer: Stemmer, index: WordIndex) -> None:
        self.keywords = list(keywords)
        spellings = [_keyed_spellings(keyword, stemmer.languages) for keyword in self.keywords]
        by_base = index.with_bases(
            sorted({key for each in spellings for _, slots in each for keys in slots for key in keys})
        )
        phrases, owners = [], []
        self._own_slots: list[list[Sequence[int]]] = [[] for _ in self.keywords]
        for number, keyword in enumerate(self.keywords):
            for words, keys in spellings[number]:
                is_split = len(words) > len(keyword.words)
                if is_split and by_base.keys().isdisjoint(keys[0]):
                    continue
                slots = [[word for key in each for word in by_base.get(key, ())] for each in keys]
                if keyword.is_prefix:
                    slots[-1] = _starting_with(words[-1], index) if all(slots[:-1]) else []
                if not is_split:  # The halves of a split word, such as `kid nap`, are not keywords.
                    self._own_slots[number] += slots
                if all(slots):
                    phrases.append(Phrase(slots, anchor=words.index(max(words, key=len))))
                    owners.append(number)
        self.strong_phrases = [
            phrase.slots
            for phrase, owner in zip(phrases, owners, strict=True)
            if self.keywords[owner].strength == "strong"
        ]
        self._first_taken_out = len(phrases)  # The forms that were taken out are found as phrases too.
        self._taken_out = _taken_out(self.keywords, index)
        for number, word_ids in self._taken_out:
            phrases.append(Phrase([[word] for word in word_ids], anchor=0))
            owners.append(number)
        self._finder = PhraseFinder.of(phrases)
        self._owners = np.array(owners, dtype=np.int32)
        strengths = np.array([self.keywords[owner].strength for owner in owners], dtype=str)
        self._is_strong, self._is_exclusion = strengths == "strong", strengths == "exclusion"

    @cached_property
    def word_ids(self) -> list[np.ndarray]:
        """For each keyword, the ids of the words that it is made of, in all their forms."""
        own: list[set[int]] = [set().union(*slots) for slots in self._own_slots]
        for number, word_ids in self._taken_out:
            if len(word_ids) == 1:
                own[number].discard(*word_ids)
        return [np.array(sorted(each), dtype=np.int32) for each in own]

    def hits(self, ids: np.ndarray, offsets: np.ndarray) -> sparse.csr_matrix:
        """A boolean matrix [messages, keywords] of the strong and hint hits outside exclusions."""
        blocks = [sparse.csr_matrix((0, len(self.keywords)), dtype=bool)]
        for _, block in _blocks(offsets):
            found = self._occurrences(ids, block)
            cells = (np.ones(len(found.row), dtype=bool), (found.row, self._owners[found.phrase]))
            blocks.append(sparse.csr_matrix(cells, shape=(len(block) - 1, len(self.keywords))))
        return sparse.vstack(blocks, format="csr")

    def matches(self, ids: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """For each message, whether a strong keyword hits."""
        matched = np.zeros(len(offsets) - 1, dtype=bool)
        for first, block in _blocks(offsets):
            found = self._occurrences(ids, block)
            matched[first + found.row[self._is_strong[found.phrase]]] = True
        return matched

    def places(self, ids: np.ndarray, offsets: np.ndarray) -> Iterator[tuple[int, int, int, Keyword]]:
        """Each hit: its message, the start and stop of its words in that message, and its keyword."""
        found = self._occurrences(ids, offsets)
        first = offsets[found.row]
        keywords = [self.keywords[owner] for owner in self._owners[found.phrase]]
        starts, stops = (found.start - first).tolist(), (found.stop - first).tolist()
        return zip(found.row.tolist(), starts, stops, keywords, strict=True)

    def count_forms(
        self, ids: np.ndarray, offsets: np.ndarray, counted: np.ndarray
    ) -> Counter[tuple[int, tuple[int, ...]]]:
        """For each keyword's number and the words that it hit as, in how many of the `counted` messages."""
        counts: Counter[tuple[int, tuple[int, ...]]] = Counter()
        for first, block in _blocks(offsets):
            found = self._occurrences(ids, block)
            found = found.where(counted[first + found.row])
            owners = self._owners[found.phrase]
            forms = owners.astype(np.int64)  # Hits get the same number while their words agree.
            for step in range((found.stop - found.start).max(initial=0)):
                words = np.where(
                    found.start + step < found.stop, ids.take(found.start + step, mode="clip"), 0
                )
                forms = np.unique(forms << 32 | words, return_inverse=True)[1]
            messages = np.bincount(np.unique(forms << 32 | found.row) >> 32).tolist()
            for at, count in zip(np.unique(forms, return_index=True)[1], messages, strict=True):
                counts[int(owners[at]), tuple(ids[found.start[at] : found.stop[at]].tolist())] += count
        return counts

    def _occurrences(self, ids: np.ndarray, offsets: np.ndarray) -> Occurrences:
        found = self._finder.find(np.asarray(ids), np.asarray(offsets))
        if (is_out := found.phrase >= self._first_taken_out).any():
            owner = self._owners[found.phrase].astype(np.int64)
            places = (found.start * len(self.keywords) + owner) << 8 | (found.stop - found.start)
            found = found.where(~np.isin(places, places[is_out]))
        return found.outside(self._is_exclusion[found.phrase])


def match_spans(
    texts: Iterable[str], changes: Iterable[Sequence[Change]], keywords: Iterable[Keyword], stemmer: Stemmer
) -> list[list[tuple[int, int, Keyword]]]:
    """For each text as sent, with its changes: where strong and hint keywords hit. Spans may overlap."""
    spans = [_sequence_spans(text, its_changes) for text, its_changes in zip(texts, changes, strict=True)]
    corpus = Corpus.from_sequences([span.word for span in sequence] for sequence in spans)
    matcher = KeywordMatcher(keywords, stemmer, index_words(corpus.words, stemmer))
    found: list[list[tuple[int, int, Keyword]]] = [[] for _ in spans]
    for row, start, stop, keyword in matcher.places(corpus.ids, corpus.offsets):
        found[row].append((spans[row][start].start, spans[row][stop - 1].end, keyword))
    return [sorted(dict.fromkeys(hits), key=lambda hit: (hit[0], -hit[1])) for hits in found]


def _sequence_spans(text: str, changes: Sequence[Change]) -> list[Span]:
    """The words of `Reading.sequence`, each pointing at what was typed for it."""
    written = word_spans(text)
    read = list(written)
    for start, stop, words in reversed(changes):
        typed = (written[start].start, written[stop - 1].end)
        read[start:stop] = [Span(word, *typed) for word in folded_words(words)]
    return [*written, Span("", 0, 0), *read] if changes else written


@lru_cache(maxsize=10_000)
def _keyed_spellings(keyword: Keyword, languages: tuple[str, ...]) -> list[tuple[list[str], list[list[str]]]]:
    return [(words, [*map(stemmer_for(languages).keys, words)]) for words in _spellings(keyword)]


def _spellings(keyword: Keyword) -> Iterator[list[str]]:
    """The keyword's words, then the same with one space left out or put in."""
    words = keyword.words
    yield words
    for place, pair in enumerate(pairwise(words)):
        if (joined := "".join(pair)).isalpha():
            yield [*words[:place], joined, *words[place + 2 :]]
    for place, word in enumerate(words[:-1] if keyword.is_prefix else words):
        if word.isalpha():
            for cut in range(_SHORTEST_HALF, len(word) - _SHORTEST_HALF + 1):
                yield [*words[:place], word[:cut], word[cut:], *words[place + 1 :]]


def _starting_with(prefix: str, index: WordIndex) -> list[int]:
    return [number for each in {prefix, spelt(prefix)} for number in index.with_prefix(each)]


def _taken_out(keywords: Sequence[Keyword], index: WordIndex) -> list[tuple[int, list[int]]]:
    """For each form that was taken out and that a message could have: its keyword's number and its words."""
    forms = [(number, form.split()) for number, each in enumerate(keywords) for form in each.forms_taken_out]
    ids = index.with_texts({word for _, words in forms for word in words})
    return [(number, [ids[word] for word in words]) for number, words in forms if ids.keys() >= {*words}]


def _blocks(offsets: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Runs of messages short enough for the working arrays to stay in the processor's cache."""
    for first in range(0, len(offsets) - 1, _BLOCK_MESSAGES):
        yield first, offsets[first : first + _BLOCK_MESSAGES + 1]
