"""Experts' keywords, and where they match."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
from lexicons.stems import ARABIC_ARTICLES, Stemmer, is_arabic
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
    a phrase inside which a match does not count.
    """

    text: str
    strength: str = "strong"
    language: str = ""

    def __post_init__(self) -> None:
        if len(self.text) > MAX_KEYWORD_LENGTH:
            raise InputError(
                f"The keyword {self.text[:30]!r}… is longer than {MAX_KEYWORD_LENGTH} characters."
            )
        if not self.words:
            raise InputError(f"The keyword {self.text!r} has no letter or digit.")
        if "*" in self.text.rstrip().removesuffix("*"):
            raise InputError(f"The keyword {self.text!r} may have a * only at its end.")
        if self.is_prefix and len(self.words[-1]) < SHORTEST_PREFIX:
            raise InputError(
                f"The keyword {self.text!r} needs {SHORTEST_PREFIX} letters or more before the *."
            )
        if self.strength not in STRENGTHS:
            raise InputError(
                f"A keyword's strength is strong, hint or exclusion, not {self.strength[:30]!r}."
            )

    @cached_property
    def words(self) -> list[str]:
        return split_words(self.text)

    @cached_property
    def is_prefix(self) -> bool:
        # In a script without spaces, a keyword matches inside longer words anyway.
        return self.text.rstrip().endswith("*") and len(split_words(self.words[-1] * 2)) == 1


class WordIndex(Protocol):
    """Finds the ids of stored words."""

    def with_stems(self, stems: Iterable[str]) -> dict[str, list[int]]: ...

    def with_prefix(self, prefix: str) -> list[int]: ...


class _ListIndex:
    def __init__(self, words: Sequence[str], stemmer: Stemmer) -> None:
        self._words = words
        self._by_stem = defaultdict(list)
        for number, stem in enumerate(stemmer.stems(words)):
            self._by_stem[stem].append(number)

    @cached_property
    def _alphabetical(self) -> list[int]:
        return sorted(range(len(self._words)), key=self._words.__getitem__)

    def with_stems(self, stems: Iterable[str]) -> dict[str, list[int]]:
        return {stem: self._by_stem[stem] for stem in stems if stem in self._by_stem}

    def with_prefix(self, prefix: str) -> list[int]:
        first, last = (
            bisect_left(self._alphabetical, bound, key=self._words.__getitem__)
            for bound in (prefix, prefix + "\U0010ffff")
        )
        return self._alphabetical[first:last]


def index_words(words: Sequence[str], stemmer: Stemmer) -> WordIndex:
    """An index of a list in which each word's place is its id."""
    return _ListIndex(words, stemmer)


class KeywordMatcher:
    """Matches one category's keywords against messages given as `ids` and `offsets`, as in a Corpus."""

    def __init__(self, keywords: Iterable[Keyword], stemmer: Stemmer, index: WordIndex) -> None:
        self.keywords = list(keywords)
        spellings = [_stemmed_spellings(keyword, stemmer.languages) for keyword in self.keywords]
        by_stem = index.with_stems(
            sorted({stem for each in spellings for _, stems in each for stem in stems})
        )
        phrases, owners = [], []
        self._own_slots: list[list[Sequence[int]]] = [[] for _ in self.keywords]
        for number, keyword in enumerate(self.keywords):
            for words, stems in spellings[number]:
                is_split = len(words) > len(keyword.words)
                if is_split and stems[0] not in by_stem:
                    continue
                slots = [by_stem.get(stem, []) for stem in stems]
                if keyword.is_prefix:
                    slots[-1] = _starting_with(words[-1], index) if all(slots[:-1]) else []
                if not is_split:  # The halves of a split word, such as `kid nap`, are not keywords.
                    self._own_slots[number] += slots
                if all(slots):
                    phrases.append(Phrase(slots, anchor=words.index(max(words, key=len))))
                    owners.append(number)
        self._finder = PhraseFinder(phrases)
        self._owners = np.array(owners, dtype=np.int32)
        strengths = np.array([self.keywords[owner].strength for owner in owners], dtype=str)
        self._is_strong, self._is_exclusion = strengths == "strong", strengths == "exclusion"

    @cached_property
    def word_ids(self) -> list[np.ndarray]:
        """For each keyword, the ids of the words that it is made of, in all their forms."""
        return [np.array(sorted(set().union(*slots)), dtype=np.int32) for slots in self._own_slots]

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

    def _occurrences(self, ids: np.ndarray, offsets: np.ndarray) -> Occurrences:
        found = self._finder.find(np.asarray(ids), np.asarray(offsets))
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
def _stemmed_spellings(keyword: Keyword, languages: tuple[str, ...]) -> list[tuple[list[str], list[str]]]:
    stemmer = Stemmer(languages)
    return [(words, stemmer.stems(words)) for words in _spellings(keyword)]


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
    articles = ("", "و", *ARABIC_ARTICLES) if is_arabic(prefix) else ("",)
    return [number for article in articles for number in index.with_prefix(article + prefix)]


def _blocks(offsets: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Runs of messages short enough for the working arrays to stay in the processor's cache."""
    for first in range(0, len(offsets) - 1, _BLOCK_MESSAGES):
        yield first, offsets[first : first + _BLOCK_MESSAGES + 1]
