import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from ranking.logistic import fit_logistic

RANDOM = np.random.default_rng(0)
X, WEIGHTS = RANDOM.normal(size=(80, 4)), RANDOM.uniform(0.2, 3, 80)
CLASSES = (X[:, :3] + RANDOM.normal(size=(80, 3))).argmax(axis=1)


def reference(labels, prior_std=1.0):
    return LogisticRegression(C=prior_std**2, fit_intercept=False, tol=1e-8).fit(X, labels, WEIGHTS).coef_


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_two_classes_agree_with_scikit_learn(form):
    coef = fit_logistic(form(X), CLASSES == 0, sample_weight=WEIGHTS, prior_std=0.5)
    assert coef == pytest.approx(reference(CLASSES == 0, 0.5)[0], abs=1e-3)


def test_many_classes_agree_with_scikit_learn_and_stay_in_float32():
    one_hot = np.eye(3, dtype=np.float32)[CLASSES]
    coef = fit_logistic(sparse.csr_matrix(X, dtype=np.float32), one_hot, sample_weight=WEIGHTS)
    assert coef.dtype == np.float32
    assert coef == pytest.approx(reference(CLASSES).T, abs=1e-2)


def test_an_offset_that_explains_the_labels_leaves_nothing_to_learn():
    assert fit_logistic(X, expit(X[:, 0]), offset=X[:, 0]) == pytest.approx(0)


def test_a_coefficient_stays_within_its_bounds():
    assert fit_logistic(X[:, :1], CLASSES == 0, bounds=[(None, 0.1)]) == pytest.approx([0.1])
