"""Signals: weights for every stem, made from the keywords and the messages without any label."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ranking.keyword_stats import KeywordStats
from ranking.multinomials import expert_member, frequencies_of, learned_member, log_odds
from ranking.regression import word_weights
from ranking.space import STEM_SCALE, WordSpace

# The prior mean of each signal's coefficient, for a message without a keyword match and for one with.
# The first pair is for lines whose messages have one subject, and the second for those that list many needs.
PRIOR_MEANS = {
    "keywords": ((4.0, 1.0), (5.0, 1.0)),
    "related words": ((0.6, 0.0), (0.1, 0.0)),
    "pool": ((0.25, 0.0), (0.2, 0.0)),
    "topic": ((0.0, 0.42), (0.0, 0.42)),
    "rival categories": ((0.45, 0.3), (0.45, 0.3)),
    "any category": ((0.0, 0.0), (0.55, 0.0)),
    "several categories": ((0.0, 0.0), (0.0, 0.3)),
    "length": ((0.0, 0.0), (0.35, 0.0)),
}
PRIOR_STDS = {"keywords": 6.0}  # The other signals are standardised, and have 1.
LOOK_ALIKE_WEIGHT = 1.25
RIVAL_KEYWORD_WEIGHT = 8
BACKGROUND_WORDS = 2000
EXPERT_SHARE = 0.1
HITS_FOR_HALF_WEIGHT = 3
PRIOR_MEETINGS = 10


@dataclass(frozen=True)
class Signal:
    """A weight for each stem, and the prior of the coefficient that multiplies those weights."""

    weights: np.ndarray
    prior_mean: tuple[float, float] | np.ndarray
    prior_std: float  # It is relative: the learner multiplies it by a common factor.


class KeywordSignals:
    """The signals of any category, from the keywords of them all."""

    def __init__(self, space: WordSpace, stats: Sequence[KeywordStats]) -> None:
        self.space, self.stats = space, stats
        rows = [sparse.csr_matrix(each.weak_labels) for each in stats]
        self._labels = sparse.vstack([sparse.csr_matrix((0, len(space.sample))), *rows], format="csr")
        sizes = np.array([each.weak_labels.sum() for each in stats], dtype=float)
        meetings = (self._labels @ self._labels.T).toarray()
        by_chance = np.outer(sizes, sizes) / len(space.sample)
        self._lift = (meetings.sum() - meetings.trace() + PRIOR_MEETINGS) / (
            by_chance.sum() - by_chance.trace() + PRIOR_MEETINGS
        )

    @property
    def overlap(self) -> float:
        """0 if categories meet in a message no more often than by chance, and 1 if two thirds more often."""
        return float(np.clip(1.5 * (self._lift - 1), 0, 1))

    def prepare(self) -> None:
        """Compute now what `of` needs for every category."""
        _ = self._common

    def of(self, stats: KeywordStats) -> list[Signal]:
        space, unlisted = self.space, 1 - stats.keyword_share
        signals = self._common | {
            "keywords": _listed(stats),
            "related words": _related_words(stats),
            "pool": _standardised(space, np.maximum(_pooled_odds(stats), 0) * unlisted, stats.hit),
            "topic": _topic(space, stats.weak_labels),
            "rival categories": self._rivals(stats) * unlisted,
        }
        blend = np.array([1 - self.overlap, self.overlap])
        return [
            Signal(signals[name].astype(np.float32), blend @ means, PRIOR_STDS.get(name, 1.0))
            for name, means in PRIOR_MEANS.items()
        ]

    @cached_property
    def _common(self) -> dict[str, np.ndarray]:
        """Where categories overlap, a message that reads like any request may belong to each of them."""
        space, length = self.space, np.ones(len(self.space))
        counts, unlisted = np.zeros(len(space.sample)), np.ones(len(space))
        for each in self.stats:
            counts += each.hit
            np.minimum(unlisted, 1 - each.keyword_share, out=unlisted)
        other_words = (space.design @ sparse.diags(unlisted)).tocsr()
        any_category = word_weights(space, other_words, counts > 0) * unlisted
        return {
            "any category": _standardised(space, any_category, counts),
            "several categories": _topic(space, counts**2),
            "length": length / max((space.design @ length).std(), 1),
        }

    @cached_property
    def _subjects(self) -> np.ndarray:
        """[categories, stems]: each category's keywords and their related words."""
        subjects = np.zeros((len(self.stats), len(self.space)), np.float32)
        for row, each in zip(subjects, self.stats, strict=True):
            weights = _related_words(each) + RIVAL_KEYWORD_WEIGHT * _listed(each)
            row[:] = _standardised(self.space, weights, each.weak_labels)
        return subjects

    def _rivals(self, stats: KeywordStats) -> np.ndarray:
        """The words of other categories count against this one, as far as its messages avoid them."""
        labels = stats.weak_labels
        by_chance = self._labels @ np.full(len(labels), labels.mean())
        # A pair with few meetings is taken to be like the other pairs.
        lift = (self._labels @ labels + PRIOR_MEETINGS * self._lift) / (by_chance + PRIOR_MEETINGS)
        rivalry = np.clip(2 * (1 - lift), 0, 1) * [each is not stats for each in self.stats]
        if not rivalry.any():
            return np.zeros(len(self.space))
        return -rivalry.astype(np.float32) @ self._subjects / np.sqrt(max(len(self.stats) - 1, 1))


def _listed(stats: KeywordStats) -> np.ndarray:
    return stats.keyword_share + LOOK_ALIKE_WEIGHT * stats.look_alikes


def _pooled_odds(stats: KeywordStats) -> np.ndarray:
    """Each stem's log-odds in pooled multinomials, for which the keyword hits serve as labels."""
    space = stats.space
    frequencies = frequencies_of(space.doc_freq)
    learned = learned_member(space.present, stats.hit, BACKGROUND_WORDS * frequencies)
    pool = EXPERT_SHARE * expert_member(stats.stems, frequencies) + (1 - EXPERT_SHARE) * learned
    return np.where(space.doc_freq > 0, log_odds(pool), 0)


def _mean_difference(space: WordSpace, labels: np.ndarray) -> np.ndarray:
    """How the mean of the labelled messages differs from that of all messages (Rocchio's direction)."""
    return space.design.T @ (labels - labels.mean()) / max(labels.sum(), 1e-6)


def _related_words(stats: KeywordStats) -> np.ndarray:
    """Words that occur with the keywords. Each shares its weight with words that are spelt like it."""
    space = stats.space
    direction = _mean_difference(space, stats.weak_labels)
    weights = (STEM_SCALE * space.idf) ** 2 * direction + space.subwords @ (space.subwords.T @ direction)
    return _standardised(space, weights * (1 - stats.keyword_share), stats.weak_labels)


def _topic(space: WordSpace, labels: np.ndarray) -> np.ndarray:
    return _standardised(space, space.topics @ (_mean_difference(space, labels) @ space.topics), labels)


def _standardised(space: WordSpace, weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Scale weights so that the messages' scores have a standard deviation of 1.

    The weights were learnt from the labelled messages against the rest, so they shrink if either side is
    small. The lower limit keeps them finite when all messages are alike.
    """
    labelled = np.minimum(labels, 1).sum()
    fewer = min(labelled, len(labels) - labelled)
    std = max((space.design @ weights).std(), 0.02 * np.abs(weights).max(), 1e-6)
    return weights / std * fewer / (fewer + HITS_FOR_HALF_WEIGHT)
