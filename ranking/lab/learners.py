"""Selects features and fits a classifier on the training rows only."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from lexicons.keywords import Keyword
from lexicons.stems import Stemmer
from ranking.lab.extraction import Extracted
from ranking.lab.settings import Settings
from ranking.lab.tokens import words_in
from ranking.pooling import PooledMultinomials

UNSEEN_CLASS_SCORE = -1e4  # The score of a class that the training rows do not show.


def keyword_columns(names: list[str], settings: Settings) -> np.ndarray:
    """Whether each feature is one of the experts' keywords, in any of its forms."""
    if not settings.keywords:
        return np.zeros(len(names), bool)
    stemmer, keywords = Stemmer(settings.languages), [Keyword(text) for text in settings.keywords]
    stems = {tuple(stemmer.stems(keyword.words)) for keyword in keywords}
    prefixes = [keyword.words for keyword in keywords if keyword.is_prefix]

    def is_listed(words: list[str]) -> bool:
        return tuple(words if settings.stem else stemmer.stems(words)) in stems or any(
            words[:-1] == start and words[-1].startswith(last) for *start, last in prefixes
        )

    return np.array([bool(words) and is_listed(words) for words in map(words_in, names)], bool)


class Model:
    """`rows` index the extracted messages, and `actual` holds every message's class as a number."""

    def __init__(
        self,
        features: Extracted,
        actual: np.ndarray,
        rows: np.ndarray,
        is_keyword: np.ndarray,
        settings: Settings,
    ) -> None:
        self.features, self.settings, self.class_count = features, settings, int(actual.max()) + 1
        labels, counted = actual[rows], features.counted[rows]
        self.seen = np.unique(labels)
        self.columns = self._choose_columns(counted, labels, is_keyword)
        measures = np.ma.masked_invalid(features.measures[rows])
        self._minimum = np.ma.filled(measures.min(axis=0), 0)
        self._range = np.maximum(np.ma.filled(measures.max(axis=0), 0) - self._minimum, 1e-9)
        self._mean = np.ma.filled(measures.mean(axis=0), 0)
        self._prior = np.log(np.bincount(labels)[self.seen] / len(labels))
        inputs = self._inputs(features, rows)
        self._classifiers: list[Any] = []
        if len(self.seen) > 1 and inputs.shape[1]:
            self._classifiers = self._fit(inputs, labels, np.flatnonzero(is_keyword[self.columns]))

    def scores(self, rows: np.ndarray, new: Extracted | None = None) -> np.ndarray:
        """Scores of shape (rows, classes), of its own messages or of `new` ones. The highest wins."""
        scores = np.full((len(rows), self.class_count), UNSEEN_CLASS_SCORE)
        if not (self._classifiers and len(rows)):
            scores[:, self.seen] = self._prior
            return scores
        inputs, first = self._inputs(new or self.features, rows), self._classifiers[0]
        if self.settings.learner == "tree":
            scores[:, self.seen] = np.log(first.predict_proba(inputs) + 0.01)
        elif self.settings.learner == "naive_bayes":
            scores[:, self.seen] = first.predict_joint_log_proba(inputs)
        else:
            sides = np.column_stack([each.decision_function(inputs) for each in self._classifiers])
            scores[:, self.seen] = np.hstack([-sides, sides]) / 2 if len(self.seen) == 2 else sides
        return scores

    def weights(self) -> np.ndarray:
        """[classes, features], with the measures last. A tree gives every class the same importances."""
        features = self.features
        weights = np.full((self.class_count, len(features.names) + len(features.measure_names)), np.nan)
        if not self._classifiers:
            return weights
        if self.settings.learner == "tree":
            coef = self._classifiers[0].feature_importances_
        elif self.settings.learner == "naive_bayes":
            logs = self._classifiers[0].feature_log_prob_
            coef = logs - (logs.sum(axis=0) - logs) / (len(logs) - 1)
        else:
            coef = np.vstack([each.coef_ for each in self._classifiers])
            coef = np.vstack([-coef, coef]) if len(self.seen) == 2 else coef
        used = np.concatenate([self.columns, np.arange(len(features.names), weights.shape[1])])
        weights[np.ix_(self.seen, used)] = coef
        return weights

    def _choose_columns(
        self, counted: sparse.csr_matrix, labels: np.ndarray, is_keyword: np.ndarray
    ) -> np.ndarray:
        kept = np.flatnonzero(counted.getnnz(axis=0) >= self.settings.min_messages)
        if 0 < self.settings.best_features < len(kept) and len(self.seen) > 1:
            merit = chi2(counted[:, kept], labels)[0]
            kept = kept[np.argsort(-merit, kind="stable")[: self.settings.best_features]]
        # Keywords are always kept, since pooling can use them without any training message.
        return np.union1d(kept, np.flatnonzero(is_keyword))

    def _inputs(self, features: Extracted, rows: np.ndarray) -> sparse.csr_matrix:
        counted, measures = features.counted[rows][:, self.columns], features.measures[rows]
        if not measures.shape[1]:
            return counted
        scaled = (np.where(np.isnan(measures), self._mean, measures) - self._minimum) / self._range
        return sparse.hstack([counted, sparse.csr_matrix(scaled.clip(0, 1))], "csr", np.float32)

    def _fit(self, inputs: sparse.csr_matrix, labels: np.ndarray, keywords: np.ndarray) -> list[Any]:
        learner, seed = self.settings.learner, self.settings.seed
        if learner == "naive_bayes":
            return [MultinomialNB().fit(inputs, labels)]
        if learner == "tree":
            tree = DecisionTreeClassifier(max_depth=30, min_samples_leaf=3, random_state=seed)
            return [tree.fit(inputs, labels)]

        def one_against_the_rest(label: int) -> Any:
            if learner == "pooled":
                classifier = PooledMultinomials(keywords, background=np.ravel(inputs.sum(axis=0)) + 1)
            elif learner == "svm":
                classifier = LinearSVC(C=0.1, random_state=seed)
            else:
                classifier = LogisticRegression(solver="liblinear", random_state=seed)
            return classifier.fit(inputs, labels == label)

        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return [one_against_the_rest(label) for label in self.seen[1 if len(self.seen) == 2 else 0 :]]
