"""Logistic regression with a normal prior on the coefficients.

scikit-learn's LogisticRegression takes no offset and no soft labels, and it would cost each worker 70 MB.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator
from scipy.special import expit, softmax


def fit_logistic(
    X: np.ndarray | sparse.spmatrix | LinearOperator,
    y: np.ndarray,
    *,
    offset: np.ndarray | float = 0.0,
    sample_weight: np.ndarray | float = 1.0,
    prior_std: np.ndarray | float = 1.0,
    bounds: Sequence[tuple[float | None, float | None]] | None = None,
    max_iter: int = 150,
    tol: float = 1e-9,
) -> np.ndarray:
    """Return the most probable `coef` for the log-odds `offset + X @ coef`, in the float type of `X`.

    `X` is [samples, features], and no intercept is added to it. `y` holds labels or probabilities. If it is
    [samples], `coef` is [features]. If it is [samples, classes], `coef` is [features, classes].
    With one class, `bounds` apply, and the fit stops when the loss falls by less than the fraction `tol`.

    >>> fit_logistic(np.eye(2), np.array([True, False])).round(1).tolist()
    [0.4, -0.4]
    """
    shape, transposed = (X.shape[1], *y.shape[1:]), X.T

    def product(coef: np.ndarray) -> np.ndarray:
        return X @ coef.reshape(shape).astype(X.dtype, copy=False)

    def gradient(errors: np.ndarray, coef: np.ndarray) -> np.ndarray:
        # `.T` puts the samples on the last axis, where the weights apply to one class or to many.
        return (transposed @ (sample_weight * errors.T).T).ravel() + coef / prior_std**2

    def loss_and_gradient(coef: np.ndarray) -> tuple[float, np.ndarray]:
        scores = offset + product(coef)
        if y.ndim == 1:
            predicted, losses = expit(scores), np.logaddexp(0, scores) - y * scores
        else:
            predicted = softmax(scores, axis=1)
            losses = -y * np.log(predicted + 1e-30)
        loss = np.sum(sample_weight * losses.T, dtype=float) + (coef / prior_std**2) @ coef / 2
        return loss, gradient(predicted - y, coef)

    def hessian(coef: np.ndarray) -> LinearOperator:
        predicted = softmax(offset + product(coef), axis=1)

        def times(step: np.ndarray) -> np.ndarray:
            change = predicted * product(step)
            return gradient(change - predicted * change.sum(axis=1, keepdims=True), step)

        return LinearOperator((len(coef), len(coef)), times, dtype=float)

    fit = partial(minimize, loss_and_gradient, np.zeros(shape).ravel(), jac=True)
    if y.ndim == 1:
        result = fit(
            method="L-BFGS-B", bounds=bounds, options={"maxiter": max_iter, "ftol": tol, "maxcor": 5}
        )
    else:  # With this many coefficients, L-BFGS spends most of its time on its own history.
        result = fit(method="Newton-CG", hess=hessian, options={"maxiter": max_iter, "xtol": 3e-5})
    return result.x.reshape(shape).astype(X.dtype)
