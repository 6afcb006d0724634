"""Vectors learnt from the texts at hand, with nothing downloaded."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.utils.extmath import randomized_svd

from lexicons.corpus import Corpus
from lexicons.fillers import FUNCTION_WORDS
from lexicons.stems import Stemmer
from ranking.encoder import MAX_CHARACTERS, unit_rows

TOPICS = 64
_TOPIC_SAMPLE = 10_000
_NGRAM = 4


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> np.ndarray: ...


def evenly(count: int, limit: int) -> np.ndarray:
    """At most `limit` of `range(count)`, evenly spread."""
    return np.linspace(0, count - 1, min(count, limit)).round().astype(int)


class LearntVectors:
    """Two vectors for each text, in rows of unit length.

    `terms` is TF-IDF over stems and character 4-grams, which survive misspelling. `topics` is its latent
    semantic analysis, which brings together words that occur in similar texts.
    """

    def __init__(self, texts: Sequence[str], stemmer: Stemmer) -> None:
        self.corpus = Corpus.from_texts(text[:MAX_CHARACTERS] for text in texts)

        def terms_of(word: str) -> list[str]:
            if word in FUNCTION_WORDS:
                return [word]
            padded = f" {word} "
            return [stemmer.stem(word), *(f"#{padded[at : at + _NGRAM]}" for at in range(len(word) - 1))]

        vectorizer = CountVectorizer(analyzer=terms_of, dtype=np.float32)
        self.word_terms = vectorizer.fit_transform(self.corpus.words)
        self.terms = TfidfTransformer().fit_transform((self.corpus.bag @ self.word_terms).sign())
        sample = self.terms[evenly(len(texts), _TOPIC_SAMPLE)]
        self.axes = randomized_svd(sample, min(TOPICS, *sample.shape), n_iter=2, random_state=0)[2].T
        self.topics = unit_rows(self.terms @ self.axes)
