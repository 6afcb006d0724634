"""Pooled multinomials: naive Bayes whose word distributions mix what experts say with what labels show."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from ranking.multinomials import expert_member, frequencies_of, learned_member, log_odds

AUC_FOLDS = 5


class PooledMultinomials(ClassifierMixin, BaseEstimator):
    """A yes/no classifier in which P(word | class) is a weighted mean of an expert and a learned model.

    The method is that of *Amplifying the Voice of Youth in Africa via Text Analytics* (KDD 2013).

    Parameters
    ----------
    keywords : sequence of int, default=()
        The columns that experts tie to the positive class. Without any, this is plain naive Bayes.
    weights : (float, float) or "auc", default=(0.5, 0.5)
        The expert's and the learned model's parts in the pool. With "auc", each part is in proportion to
        the log-odds of that member's cross-validated AUC.
    keyword_mass : float, default=0.5
        The share of a positive message's words that the expert expects to be keywords.
    polarity : float, default=100
        How many times likelier the expert thinks a keyword is in the positive class than outside it.
    alpha : float, default=1
        Pseudo-counts for each column, on average.
    background : array of shape (n_features,), default=None
        Word frequencies of all messages, labelled or not. Pseudo-counts and the expert's other words
        follow them, so that an unseen word says nothing. By default all words are equally frequent.

    Attributes
    ----------
    classes_ : array of shape (2,)
    weights_ : array of shape (2,)
    feature_log_prob_ : array of shape (2, n_features)
    coef_ : array of shape (n_features,)
        Each word's log-odds for the positive class.
    intercept_ : float

    Examples
    --------
    >>> model = PooledMultinomials(keywords=[0]).fit(np.zeros((0, 3)), [])
    >>> model.predict([[1, 0, 0], [0, 1, 1]]).tolist()
    [True, False]
    """

    def __init__(
        self,
        keywords: Sequence[int] | np.ndarray = (),
        *,
        weights: tuple[float, float] | str = (0.5, 0.5),
        keyword_mass: float = 0.5,
        polarity: float = 100.0,
        alpha: float = 1.0,
        background: np.ndarray | None = None,
    ) -> None:
        self.keywords = keywords
        self.weights = weights
        self.keyword_mass = keyword_mass
        self.polarity = polarity
        self.alpha = alpha
        self.background = background

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from counts (n_samples, n_features). With keywords, there may be no samples at all."""
        fewest = 0 if len(self.keywords) else 1
        X, y = validate_data(self, X, y, accept_sparse="csr", ensure_min_samples=fewest)
        self.classes_ = _two_classes(y)
        if len(y):
            check_non_negative(X, type(self).__name__)
        X, positive = sparse.csr_matrix(X), y == self.classes_[1]
        expert = expert_member(self.keywords, self._frequencies(), self.keyword_mass, self.polarity)
        self.weights_ = self._pool_weights(X, positive, expert)
        pooled = self.weights_[0] * expert + self.weights_[1] * self._learned(X, positive)
        self.feature_log_prob_ = np.log(pooled)
        self.coef_ = log_odds(pooled)
        self.intercept_ = float(logit((positive.sum() + 1) / (len(positive) + 2)))
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Log-odds of the positive class, of shape (n_samples,)."""
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", reset=False) @ self.coef_ + self.intercept_

    def predict_proba(self, X: Any) -> np.ndarray:
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.classifier_tags.poor_score = True
        tags.classifier_tags.multi_class = False
        return tags

    def _frequencies(self) -> np.ndarray:
        return frequencies_of(np.ones(self.n_features_in_) if self.background is None else self.background)

    def _learned(self, X: sparse.csr_matrix, positive: np.ndarray) -> np.ndarray:
        return learned_member(X, positive, self.alpha * self.n_features_in_ * self._frequencies())

    def _pool_weights(self, X: sparse.csr_matrix, positive: np.ndarray, expert: np.ndarray) -> np.ndarray:
        if not isinstance(self.weights, str):
            weights = np.asarray(self.weights, dtype=float)
            if weights.shape != (2,) or weights.min() < 0 or not weights.any():
                raise ValueError("weights must be two numbers, neither negative and not both zero.")
        elif self.weights == "auc":
            weights = self._auc_weights(X, positive, expert)
        else:
            raise ValueError(f'weights must be two numbers or "auc", not {self.weights!r}.')
        return weights / weights.sum() if len(self.keywords) else np.array([0.0, 1.0])

    def _auc_weights(self, X: sparse.csr_matrix, positive: np.ndarray, expert: np.ndarray) -> np.ndarray:
        folds = min(AUC_FOLDS, positive.sum(), (~positive).sum())
        if folds < 2:
            return np.ones(2)
        areas = []
        for seen, held in StratifiedKFold(folds).split(X, positive):
            members = expert, self._learned(X[seen], positive[seen])
            areas.append([roc_auc_score(positive[held], X[held] @ log_odds(p)) for p in members])
        # A member no better than chance keeps a tiny weight, and a perfect one gets a finite weight.
        return logit(np.clip(np.mean(areas, axis=0), 0.501, 0.999))


def _two_classes(y: np.ndarray) -> np.ndarray:
    """The negative and the positive class. Yes/no labels need not show both."""
    classes = np.unique(y)
    if len(classes) < 2 and set(classes.tolist()) <= {0, 1}:
        return np.array([False, True], dtype=y.dtype if len(y) else bool)
    check_classification_targets(y)
    if len(classes) != 2:
        found = "one class" if len(classes) == 1 else type_of_target(y)
        raise ValueError(f"Only binary classification is supported. The labels are {found}.")
    return classes
