"""Fits each category's model from its keywords, its labels and the unlabelled messages."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from lexicons.corpus import Corpus
from lexicons.keywords import Keyword, KeywordMatcher, index_words
from lexicons.stems import Stemmer
from ranking.model import WordModel
from ranking.pooling import PooledMultinomials


class CategoryFitter:
    def __init__(
        self,
        corpus: Corpus,
        stemmer: Stemmer,
        keywords: Mapping[str, Sequence[Keyword]],
        method: str = "default",
    ) -> None:
        self.corpus, self.stemmer, self.keywords, self.method = corpus, stemmer, keywords, method
        self.index = index_words(corpus.words, stemmer)

    def fit(self, name: str, rows: np.ndarray, labels: np.ndarray) -> WordModel:
        rows, labels = np.asarray(rows, dtype=int), np.asarray(labels, dtype=bool)
        bag = self.corpus.bag
        if self.method == "keywords" or not bag.nnz:
            return WordModel.from_weights(np.zeros(0), bias=-3.5, match_bonus=3)
        matcher = KeywordMatcher(self.keywords.get(name, ()), self.stemmer, self.index)
        matches = matcher.matches(self.corpus.ids, self.corpus.offsets)
        pairs = zip(matcher.keywords, matcher.word_ids, strict=True)
        listed = [word for keyword, ids in pairs if keyword.strength != "exclusion" for word in ids]
        if self.method == "paper":
            pool = PooledMultinomials(listed or [0]).fit(bag[rows], labels)
            return WordModel.from_weights(pool.coef_, bias=pool.intercept_)
        counts = bag.getnnz(axis=0)
        pool = PooledMultinomials(listed, keyword_mass=0.1, polarity=10, background=counts).fit(bag, matches)
        rarity = np.log((len(self.corpus) + 1) / (counts + 1)) + 1
        masses = rarity**2 / 50
        scaled = sparse.diags(1 / np.sqrt(1 + bag[rows] @ masses)) @ bag[rows]
        prior = 0.5 * pool.coef_
        start = scaled @ prior + 2 * matches[rows] - 4
        design = sparse.hstack([scaled @ sparse.diags(rarity / 5), np.full((len(rows), 1), 2)]).tocsr()

        def loss(shift: np.ndarray) -> tuple[float, np.ndarray]:
            odds = start + design @ shift
            value = np.logaddexp(0, odds).sum() - odds @ labels + shift @ shift / 2
            return value, design.T @ (expit(odds) - labels) + shift

        shift = minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x
        return WordModel.from_weights(prior + shift[:-1] * rarity / 5, masses, None, 2 * shift[-1] - 4, 2)
