"""Experts' keywords, and where they match."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Protocol

import numpy as np
from scipy import sparse

from lexicons.corpus import BOUNDARY, Corpus
from lexicons.errors import InputError
from lexicons.phrases import Occurrences, Phrase, PhraseFinder
from lexicons.readings import Change, Reading, folded_words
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

    @property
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
    """Matches one category's keywords against messages given as `ids` and `offsets`, as in a Corpus.

    `word_ids` holds, for each keyword, the ids of the words that it is made of, in all their forms.
    """

    def __init__(self, keywords: Iterable[Keyword], stemmer: Stemmer, index: WordIndex) -> None:
        self.keywords = list(keywords)
        spellings = [list(_spellings(keyword)) for keyword in self.keywords]
        stems = {word: stemmer.stem(word) for each in spellings for words in each for word in words}
        by_stem = index.with_stems(sorted(set(stems.values())))
        phrases, owners, self.word_ids = [], [], []
        for number, keyword in enumerate(self.keywords):
            own_ids: set[int] = set()
            for words in spellings[number]:
                slots = [by_stem.get(stems[word], []) for word in words]
                if keyword.is_prefix:
                    slots[-1] = _starting_with(words[-1], index) if all(slots[:-1]) else []
                if len(words) <= len(keyword.words):  # The halves of `kidnap` say nothing by themselves.
                    own_ids.update(*slots)
                if all(slots):
                    phrases.append(Phrase(slots, anchor=words.index(max(words, key=len))))
                    owners.append(number)
            self.word_ids.append(np.array(sorted(own_ids - {BOUNDARY}), dtype=np.int32))
        self._finder = PhraseFinder(phrases)
        self._owners = np.array(owners, dtype=np.int32)
        strengths = np.array([self.keywords[owner].strength for owner in owners], dtype=str)
        self._is_strong, self._is_exclusion = strengths == "strong", strengths == "exclusion"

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

    def places(self, ids: np.ndarray) -> list[tuple[int, int, Keyword]]:
        """Each hit in one message, as the start and stop of its words."""
        found = self._occurrences(ids, np.array([0, len(ids)]))
        keywords = [self.keywords[owner] for owner in self._owners[found.phrase]]
        return list(zip(found.start.tolist(), found.stop.tolist(), keywords, strict=True))

    def _occurrences(self, ids: np.ndarray, offsets: np.ndarray) -> Occurrences:
        found = self._finder.find(np.asarray(ids), np.asarray(offsets))
        excluding = self._is_exclusion[found.phrase]
        if not excluding.any():
            return found
        starts, stops = found.start[excluding], found.stop[excluding]
        order = np.argsort(starts)
        furthest_stop = np.maximum.accumulate(np.concatenate([[0], stops[order]]))
        # Each exclusion covers itself, so this drops them as well.
        return found.where(furthest_stop[np.searchsorted(starts[order], found.start, "right")] < found.stop)


def match_spans(
    text: str, changes: Iterable[Change], keywords: Iterable[Keyword], stemmer: Stemmer
) -> list[tuple[int, int, Keyword]]:
    """Where strong and hint keywords hit in a text as sent, in order. Spans may overlap."""
    written = word_spans(text)
    read, changes = list(written), list(changes)
    for start, stop, words in reversed(changes):
        read[start:stop] = [
            Span(word, written[start].start, written[stop - 1].end) for word in folded_words(words)
        ]
    reading = Reading([span.word for span in written], [span.word for span in read], changes)
    corpus = Corpus.from_readings([reading])
    spans = [*written, Span("", 0, 0), *read]
    places = KeywordMatcher(keywords, stemmer, index_words(corpus.words, stemmer)).places(corpus.ids)
    found = dict.fromkeys(
        (spans[start].start, spans[stop - 1].end, keyword) for start, stop, keyword in places
    )
    return sorted(found, key=lambda hit: (hit[0], -hit[1]))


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
