"""Fits each category's model from its keywords, its labels and the unlabelled messages."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lexicons.cores import in_background
from lexicons.corpus import Corpus
from lexicons.errors import InputError
from lexicons.keywords import Keyword, KeywordMatcher, WordIndex, index_words
from lexicons.normaliser import read_corpus
from lexicons.stems import Stemmer
from ranking.keyword_stats import KeywordStats
from ranking.labels import Labels
from ranking.learning import Learner, SharedSignal, fit_shared_signal
from ranking.model import METHODS, PRIOR_ODDS, WordModel
from ranking.signals import KeywordSignals
from ranking.space import WordSpace

POOL_WEIGHTS: dict[str, tuple[float, float] | str] = {"paper": (0.5, 0.5), "paper-auc": "auc"}


def read_for_ranking(
    texts: Sequence[str],
    languages: Sequence[str],
    keywords: Mapping[str, Sequence[Keyword]],
    correct: bool = True,
) -> Corpus:
    """Read a file's messages. Spelling correction prefers the keywords and never changes one."""
    domain_words = [keyword.text for listed in keywords.values() for keyword in listed]
    return read_corpus(texts, languages, domain_words, correct)


class CategoryFitter:
    """Fits any category to any labels. The work that all categories share is done only once.

    `method` is one of METHODS, or "paper-auc" for the published method with AUC-derived pool weights.
    `labels` may give every category's rows and answers. The default method then learns what accepted
    messages have in common, which helps the rare categories. Leave out any that you mean to test on.
    """

    def __init__(
        self,
        corpus: Corpus,
        stemmer: Stemmer,
        keywords: Mapping[str, Sequence[Keyword]],
        method: str = "default",
        labels: Mapping[str, tuple[ArrayLike, ArrayLike] | Labels] | None = None,
    ) -> None:
        if method not in (*METHODS, *POOL_WEIGHTS):
            raise InputError(f"The method is one of {', '.join(METHODS)}, not {method[:30]!r}.")
        self.corpus, self.stemmer, self.keywords, self.method = corpus, stemmer, keywords, method
        self._labels = {name: _as_labels(each[0], each[1]) for name, each in (labels or {}).items()}
        self._matchers: dict[str, KeywordMatcher] = {}
        self._stats: dict[str, KeywordStats] = {}
        self._learners: dict[str, Learner] = {}

    def fit(
        self, name: str, rows: ArrayLike, labels: ArrayLike, weights: np.ndarray | None = None
    ) -> WordModel:
        """`rows` index the corpus, and `labels` say yes or no for each. There may be none.

        In the default method, `weights` may say how many messages each stands for.
        """
        known = _as_labels(rows, labels)._replace(weights=weights)
        if not self._has_models:
            return WordModel.from_weights(np.zeros(0), PRIOR_ODDS)
        if self.method in POOL_WEIGHTS:
            return self._fit_as_published(name, known)
        if name not in self._learners:
            # Keep only one, since a category is usually refitted many times in a row.
            stats = self._keyword_stats(name)
            self._learners = {name: Learner(stats, self._keyword_signals, self._shared_signal)}
        return self._learners[name].fit(known)

    def prepare(self) -> None:
        """Do now the work that all categories share, so that processes forked later need not repeat it."""
        if not self._has_models or self.method != "default":
            return
        _ = self.space.subwords
        with in_background(lambda: self._shared_signal) as wait_for_signal, ThreadPoolExecutor(1) as thread:
            in_c = thread.submit(lambda: (self.space.topics, self.corpus.bag))  # These let go of the GIL.
            self._keyword_signals.prepare()
            in_c.result()
            self._shared_signal = wait_for_signal()

    def matches(self, name: str, messages: Corpus | None = None) -> np.ndarray:
        """Which messages of the corpus, or of a part of it, match one of the category's strong keywords."""
        messages = self.corpus if messages is None else messages
        return self.matcher(name).matches(messages.ids, messages.offsets)

    @cached_property
    def space(self) -> WordSpace:
        return WordSpace(self.corpus, self.stemmer)

    def matcher(self, name: str) -> KeywordMatcher:
        if name not in self._matchers:
            self._matchers[name] = KeywordMatcher(self.keywords.get(name, ()), self.stemmer, self._index)
        return self._matchers[name]

    @cached_property
    def _index(self) -> WordIndex:
        return index_words(self.corpus.words, self.stemmer)

    @property
    def _has_models(self) -> bool:
        return self.method != "keywords" and len(self.corpus.ids) > 0 and self.space.present.nnz > 0

    def _keyword_stats(self, name: str) -> KeywordStats:
        if name not in self._stats:
            self._stats[name] = KeywordStats(self.space, self.matcher(name))
        return self._stats[name]

    @cached_property
    def _keyword_signals(self) -> KeywordSignals:
        return KeywordSignals(self.space, [self._keyword_stats(name) for name in self.keywords])

    @cached_property
    def _shared_signal(self) -> SharedSignal | None:
        return fit_shared_signal(self.space, self._labels)

    def _fit_as_published(self, name: str, known: Labels) -> WordModel:
        from ranking.pooling import PooledMultinomials  # scikit-learn would cost every worker 70 MB.

        space, keywords = self.space, self._keyword_stats(name).stems
        if not len(keywords) and not len(known.rows):
            return WordModel.from_weights(np.zeros(0), [0, 0])
        pool = PooledMultinomials(keywords, weights=POOL_WEIGHTS[self.method])
        pool.fit(space.stems_in(self.corpus.take(known.rows)), known.answers)
        return WordModel.from_weights(pool.coef_[space.stem_of_word], [pool.intercept_] * 2, damped=False)


def _as_labels(rows: ArrayLike, answers: ArrayLike) -> Labels:
    return Labels(np.asarray(rows, dtype=np.int64), np.asarray(answers, dtype=bool))
