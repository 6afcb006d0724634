"""Where one category's keywords, and words that look like them, occur in a sample of messages."""

from functools import cached_property

import numpy as np
from rapidfuzz import fuzz, process

from lexicons.keywords import KeywordMatcher
from ranking.space import WordSpace

SPELLINGS_AT_ONCE = 32


class KeywordStats:
    """`hit` marks the messages with any of the keywords, and `matched` those with a strong one."""

    def __init__(self, space: WordSpace, matcher: KeywordMatcher) -> None:
        self.space, self.matcher = space, matcher
        self.hits = matcher.hits(space.sample.ids, space.sample.offsets).astype(float)
        self.hit = self.hits.getnnz(axis=1) > 0
        strong = np.array([keyword.strength == "strong" for keyword in matcher.keywords], dtype=float)
        self.matched = self.hits @ strong > 0

    @cached_property
    def keyword_share(self) -> np.ndarray:
        """For each stem, the share of its messages that have a whole keyword of which it is a word.

        It is 1 for a keyword of one word, and small for the `no` of `no water`.
        """
        space, together = self.space, self.hits.T.tocsr() @ self.space.present
        shares = np.zeros(len(space), np.float32)
        for number, keyword in enumerate(self.matcher.keywords):
            if keyword.strength != "exclusion":
                stems = np.unique(space.stem_of_word[self.matcher.word_ids[number]])
                hits = together[number][:, stems].toarray().ravel() + (len(keyword.words) == 1)
                shares[stems] = np.maximum(shares[stems], hits / (space.doc_freq[stems] + 1))
        return shares

    @cached_property
    def stems(self) -> np.ndarray:
        return np.flatnonzero(self.keyword_share >= 0.5)

    @cached_property
    def look_alikes(self) -> np.ndarray:
        """For each stem, how likely it is a form or a misspelling of a keyword.

        It must look like one, by its spelling or by shared runs of letters, and be rare beside it.
        """
        space = self.space
        written = [keyword.words for keyword in self.matcher.keywords if keyword.strength != "exclusion"]
        single_words = {words[0] for words in written if len(words) == 1}
        spellings = sorted(single_words | {space.stems[at] for at in self.stems})
        similarity = np.zeros(len(space), dtype=np.uint8)
        for first in range(0, len(spellings), SPELLINGS_AT_ONCE):
            some = spellings[first : first + SPELLINGS_AT_ONCE]
            rows = process.cdist(some, space.stems, scorer=fuzz.ratio, score_cutoff=70, dtype=np.uint8)
            np.maximum(similarity, rows.max(axis=0), out=similarity)
        overlap = np.zeros(len(space))
        pairs = space.char_ngrams @ space.char_ngrams[self.stems].T
        np.maximum.at(overlap, pairs.tocoo().row, pairs.data)
        likeness = 0.7 * np.clip((similarity - 70.0) / 20, 0, 1) + overlap**2 * (overlap > 0.3)
        rarity = 1 / np.maximum(1, space.doc_freq / (0.05 * self.hit.sum() + 2))
        return (likeness * rarity * (1 - self.keyword_share)).astype(np.float32)

    @cached_property
    def weak_labels(self) -> np.ndarray:
        """For each message, from 0 to 1, how surely it has a keyword or a look-alike."""
        nearly = self.space.present @ (self.keyword_share + self.look_alikes)
        return np.clip(nearly, self.hit, 1).astype(np.float32)
