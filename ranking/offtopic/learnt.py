"""Vectors learnt from the texts at hand, with nothing downloaded."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.utils.extmath import randomized_svd

from lexicons.corpus import Corpus
from lexicons.fillers import FUNCTION_WORDS
from lexicons.stems import Stemmer
from ranking.encoder import MAX_CHARACTERS, unit_rows

TOPICS = 64
_TOPIC_SAMPLE = 10_000
_GRAM = 4


def evenly(count: int, limit: int) -> np.ndarray:
    """At most `limit` of `range(count)`, evenly spread."""
    return np.linspace(0, count - 1, min(count, limit)).round().astype(int)


class LearntVectors:
    """Two views of each text, in rows of unit length.

    `terms` is tf-idf over stems and runs of four letters, which survive misspelling. `topics` is its
    latent semantic analysis, in which words that keep the same company fall together.
    """

    def __init__(self, texts: Sequence[str], stemmer: Stemmer) -> None:
        self.corpus = Corpus.from_texts(text[:MAX_CHARACTERS] for text in texts)

        def pieces(word: str) -> list[str]:
            if word in FUNCTION_WORDS:
                return [word]
            padded = f" {word} "
            return [stemmer.stem(word), *(f"#{padded[at : at + _GRAM]}" for at in range(len(word) - 1))]

        self._pieces = CountVectorizer(analyzer=pieces, dtype=np.float32).fit_transform(self.corpus.words)
        self.terms: sparse.csr_matrix = TfidfTransformer().fit_transform(
            (self.corpus.bag @ self._pieces).sign()
        )
        sample = self.terms[evenly(len(texts), _TOPIC_SAMPLE)]
        self._axes = randomized_svd(sample, min(TOPICS, *sample.shape), n_iter=2, random_state=0)[2].T
        self.topics = unit_rows(self.terms @ self._axes)

    def word_vectors(self) -> np.ndarray:
        """A unit vector among the topics for each of `corpus.words`."""
        return unit_rows(self._pieces @ self._axes)
