"""Signals: weights for every stem, made from the keywords and the messages without any label."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz, process
from scipy import sparse

from lexicons.keywords import KeywordMatcher
from ranking.labels import labels_from
from ranking.multinomials import expert_member, frequencies_of, learned_member, log_odds
from ranking.regression import word_weights
from ranking.space import WordSpace

# The prior mean of each signal's coefficient, for a message without a keyword match and for one with.
PRIOR_MEANS = {
    "keywords": (4.0, 1.8),
    "reliability": (0.8, 1.2),
    "topic": (0.0, 0.5),
    "pool": (0.13, 0.0),
    "co-occurrence": (0.15, 0.0),
    "neighbours": (0.18, 0.0),
    "n-gram overlap": (7.0, 0.0),
    "near spelling": (5.0, 0.0),
    "length": (0.28, 0.04),
    "several categories": (0.0, 0.07),
    "shared co-occurrence": (0.22, 0.0),
    "shared neighbours": (0.22, 0.0),
}
BACKGROUND_WORDS = 2000
EXPERT_SHARE = 0.1
HITS_FOR_HALF_WEIGHT = 3
SPELLINGS_AT_ONCE = 32


@dataclass(frozen=True)
class Signal:
    """A weight for each stem, and the prior of the coefficient that multiplies those weights."""

    weights: np.ndarray
    prior_mean: tuple[float, float]
    prior_std: float  # It is relative: the learner multiplies it by a common factor.


class KeywordStats:
    """Where one category's keywords hit in the sample. `hit` marks any hit, and `matched` a strong one."""

    def __init__(self, space: WordSpace, matcher: KeywordMatcher) -> None:
        self.space, self.matcher = space, matcher
        self.hits = matcher.hits(space.sample.ids, space.sample.offsets).astype(float)
        self.hit = self.hits.getnnz(axis=1) > 0
        strong = np.array([keyword.strength == "strong" for keyword in matcher.keywords], dtype=float)
        self.matched = self.hits @ strong > 0

    @cached_property
    def keyword_given_stem(self) -> sparse.csr_matrix:
        """[keywords, stems]: the share of messages with the stem that also have the whole keyword.

        It is 1 for a keyword of one word, and small for the `no` of `no water`.
        """
        space, together = self.space, self.hits.T.tocsr() @ self.space.present
        rows, columns, shares = [], [], []
        for number, keyword in enumerate(self.matcher.keywords):
            if keyword.strength != "exclusion":
                stems = np.unique(space.stem_of_word[self.matcher.word_ids[number]])
                hits = together[number][:, stems].toarray().ravel()
                shares += ((hits + (len(keyword.words) == 1)) / (space.doc_freq[stems] + 1)).tolist()
                rows += [number] * len(stems)
                columns += stems.tolist()
        return sparse.csr_matrix((shares, (rows, columns)), shape=(self.hits.shape[1], len(space)))

    @cached_property
    def keyword_share(self) -> np.ndarray:
        """For each stem, from 0 to 1, how surely a message with it has one of the keywords."""
        keyword_share = np.zeros(len(self.space))
        np.maximum.at(keyword_share, self.keyword_given_stem.indices, self.keyword_given_stem.data)
        return keyword_share

    @cached_property
    def stems(self) -> np.ndarray:
        return np.flatnonzero(self.keyword_share >= 0.5)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """The signal for stems whose word vectors are close to those of the keywords."""
        space, nearness = self.space, np.zeros(len(self.space))
        centre = (self.keyword_share * np.sqrt(space.doc_freq))[space.common] @ space.vectors
        nearness[space.common] = np.maximum(space.vectors @ centre / (np.linalg.norm(centre) + 1e-9), 0) ** 3
        return _standardised(space, nearness * (1 - self.keyword_share), self.hit)


def pooled_odds(space: WordSpace, rows: np.ndarray, keywords: Sequence[int] | np.ndarray = ()) -> np.ndarray:
    """Each stem's log-odds for some rows of the sample, smoothed towards the frequencies in all of it."""
    frequencies = frequencies_of(space.doc_freq)
    learned = learned_member(space.present, rows, BACKGROUND_WORDS * frequencies)
    pool = EXPERT_SHARE * expert_member(keywords, frequencies) + (1 - EXPERT_SHARE) * learned
    return np.where(space.doc_freq > 0, log_odds(pool), 0)


def common_signals(space: WordSpace, stats: list[KeywordStats], share: np.ndarray) -> dict[str, np.ndarray]:
    """Signals for all categories, since a message that hits any category is often a real request.

    `share` is each stem's highest `keyword_share` in any category.
    """
    counts = sum((each.hit for each in stats), np.zeros(len(space.sample)))
    some, several, overlap = counts > 0, counts > 1, _category_overlap(stats, counts)
    length, neighbours = np.ones(len(space)), sum((each.neighbours for each in stats), np.zeros(len(space)))
    cooccurrence = word_weights(space, space.design, some) * (1 - share)
    return {
        "length": length / max((space.design @ length).std(), 1),
        "several categories": _standardised(space, pooled_odds(space, several) * (1 - share), several),
        "shared co-occurrence": overlap * _standardised(space, cooccurrence, some),
        "shared neighbours": overlap * _standardised(space, neighbours, some),
    }


def _category_overlap(stats: list[KeywordStats], counts: np.ndarray) -> float:
    """1 if categories share messages twice as often as by chance, and 0 if no more than by chance."""
    sizes = np.array([each.hit.sum() for each in stats], dtype=float)
    pairs, by_chance = counts @ (counts - 1), (sizes.sum() ** 2 - sizes @ sizes) / len(counts)
    return float(np.clip((pairs + 15) / (by_chance + 10) - 1, 0, 1))


def keyword_signals(stats: KeywordStats, common: dict[str, np.ndarray], most_noes: int) -> list[Signal]:
    """`most_noes` limits the messages without a hit that a regression reads."""
    direct, indirect = {"keywords": stats.keyword_share, **_spelling_signals(stats)}, dict(common)
    if stats.hit.any():
        indirect |= _cooccurrence_signals(stats, most_noes)
        typical = stats.space.design @ (common["several categories"] + stats.neighbours / 2)
        direct["reliability"] = _reliability(stats, typical)
    return [
        Signal(weights.astype(np.float32), PRIOR_MEANS[name], prior_std)
        for signals, prior_std in ((direct, 6.0), (indirect, 1.0))
        for name, weights in signals.items()
    ]


def _standardised(space: WordSpace, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Scale weights so that the messages' scores have a standard deviation of 1.

    The weights were learnt from `rows` against the rest, so they shrink if either side is small. The lower
    limit keeps them finite when all messages are alike.
    """
    fewer = min(rows.sum(), (~rows).sum())
    std = max((space.design @ weights).std(), 0.02 * np.abs(weights).max(), 1e-6)
    return weights / std * fewer / (fewer + HITS_FOR_HALF_WEIGHT)


def _cooccurrence_signals(stats: KeywordStats, most_noes: int) -> dict[str, np.ndarray]:
    """Four measures of which words occur with the keywords. Each hit serves as a weak positive label."""
    space, unlisted = stats.space, 1 - stats.keyword_share
    mean_difference = space.design.T @ (stats.hit / stats.hit.sum() - 1 / len(stats.hit))
    hits, others = np.flatnonzero(stats.hit), np.flatnonzero(~stats.hit)
    rows, answers, weights = labels_from(hits, hits[:0], others, stats.hit, most_noes)
    signals = {
        "topic": space.topics @ (mean_difference @ space.topics),
        "pool": np.maximum(pooled_odds(space, stats.hit, stats.stems), 0) * unlisted,
        "co-occurrence": word_weights(space, space.design[rows], answers, weights) * unlisted,
    }
    scaled = {name: _standardised(space, weights, stats.hit) for name, weights in signals.items()}
    return {"neighbours": stats.neighbours} | scaled


def _spelling_signals(stats: KeywordStats) -> dict[str, np.ndarray]:
    """Stems that look like a keyword, and are rare enough beside it to be a form or a misspelling of it."""
    space = stats.space
    written = [keyword.words for keyword in stats.matcher.keywords if keyword.strength != "exclusion"]
    single_words = {words[0] for words in written if len(words) == 1}
    spellings = sorted(single_words | {space.stems[at] for at in stats.stems})
    similarity = np.zeros(len(space), dtype=np.uint8)
    for first in range(0, len(spellings), SPELLINGS_AT_ONCE):
        some = spellings[first : first + SPELLINGS_AT_ONCE]
        rows = process.cdist(some, space.stems, scorer=fuzz.ratio, score_cutoff=70, dtype=np.uint8)
        np.maximum(similarity, rows.max(axis=0), out=similarity)
    overlap = np.zeros(len(space))
    pairs = space.char_ngrams @ space.char_ngrams[stats.stems].T
    np.maximum.at(overlap, pairs.tocoo().row, pairs.data)
    plausible = (1 - stats.keyword_share) / np.maximum(1, space.doc_freq / (0.05 * stats.hit.sum() + 2))
    return {
        "n-gram overlap": plausible * overlap**2 * (overlap > 0.3),
        "near spelling": plausible * np.clip((similarity - 70.0) / 20, 0, 1),
    }


def _reliability(stats: KeywordStats, typical: np.ndarray) -> np.ndarray:
    """Lower the weight of a keyword whose messages are less `typical` than others, or else raise it."""
    counts = stats.hits.getnnz(axis=0)
    advantage = stats.hits.T @ (typical - typical[stats.hit].mean()) / (counts + 5)
    advantage -= advantage @ counts / counts.sum()
    return stats.keyword_given_stem.T @ advantage / np.maximum(stats.keyword_given_stem.getnnz(axis=0), 1)
