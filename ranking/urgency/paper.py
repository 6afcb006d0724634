"""The naive Bayes likelihood ratio of Clement, Baldwin, Vassell and Amin (2005), kept for comparison."""

from typing import NamedTuple

import numpy as np

from ranking.urgency.fitting import Examples
from ranking.urgency.signs import Evidence


class IndicativeWord(NamedTuple):
    word: str
    urgent: bool
    ratio: float  # How many times likelier the word is on its side than on the other.


class LikelihoodRatio:
    """The product over a message's words of P(word | urgent) / P(word | not urgent), with equal priors.

    The paper writes the ratio the other way up; here higher is more urgent, as in our own model.
    Words count as written, or a message with a correction would count twice.
    """

    def __init__(self, examples: Examples) -> None:
        corpus = examples.evidence.corpus.as_written()
        in_urgent = np.repeat(examples.urgent, np.diff(corpus.offsets))
        counts = np.array(
            [np.bincount(corpus.ids[side], minlength=len(corpus.words)) for side in (in_urgent, ~in_urgent)]
        )
        seen = 1 + np.flatnonzero(counts[:, 1:].any(axis=0))
        smoothed = counts[:, seen] + 1
        urgent, other = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        self.log_ratios = dict(
            zip((corpus.words[word] for word in seen.tolist()), (urgent - other).tolist(), strict=True)
        )

    def score(self, evidence: Evidence) -> np.ndarray:
        """The logarithm of the ratio: above 0, the words speak for urgency."""
        corpus = evidence.corpus.as_written()
        by_word = np.array([self.log_ratios.get(word, 0.0) for word in corpus.words])
        rows = np.repeat(np.arange(len(corpus)), np.diff(corpus.offsets))
        return np.bincount(rows, by_word[corpus.ids], len(corpus))


def indicative_words(examples: Examples, limit: int, fewest_messages: int = 3) -> list[IndicativeWord]:
    """The paper's most indicative words, up to `limit` for each side. Rare words and figures are left out."""
    corpus = examples.evidence.corpus.as_written()
    common = {
        corpus.words[word] for word in np.flatnonzero(corpus.bag.getnnz(axis=0) >= fewest_messages).tolist()
    }
    ratios = LikelihoodRatio(examples).log_ratios
    ranked = sorted((ratios[word], word) for word in common if word.isalpha())
    urgent = [(ratio, word) for ratio, word in ranked[::-1][:limit] if ratio > 0]
    other = [(ratio, word) for ratio, word in ranked[:limit] if ratio < 0]
    return [IndicativeWord(word, ratio > 0, float(np.exp(abs(ratio)))) for ratio, word in urgent + other]
