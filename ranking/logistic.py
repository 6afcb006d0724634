"""Logistic regression with a normal prior on the coefficients, fitted by L-BFGS.

scikit-learn's LogisticRegression takes no offset and no soft labels, and it would cost each worker 70 MB.
"""

from collections.abc import Sequence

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
    history: int = 5,
) -> np.ndarray:
    """Return the most probable `coef` for the log-odds `offset + X @ coef`, in the float type of `X`.

    `X` is [samples, features], and no intercept is added to it. `y` holds labels or probabilities. If it is
    [samples], `coef` is [features]. If it is [samples, classes], `coef` is [features, classes].
    The fit stops when a step lowers the loss by less than the fraction `tol`. L-BFGS stores `history` steps.

    >>> fit_logistic(np.eye(2), np.array([True, False])).round(1).tolist()
    [0.4, -0.4]
    """
    shape, transposed = (X.shape[1], *y.shape[1:]), X.T

    def loss_and_gradient(coef: np.ndarray) -> tuple[float, np.ndarray]:
        scores = offset + X @ coef.reshape(shape).astype(X.dtype, copy=False)
        if y.ndim == 1:
            predicted, losses = expit(scores), np.logaddexp(0, scores) - y * scores
        else:
            predicted = softmax(scores, axis=1)
            losses = -y * np.log(predicted + 1e-30)
        # `.T` puts the samples on the last axis, where the weights apply to one class or to many.
        errors, penalty = (sample_weight * (predicted - y).T).T, coef / prior_std**2
        loss = np.sum(sample_weight * losses.T, dtype=float) + penalty @ coef / 2
        return loss, (transposed @ errors).ravel() + penalty

    start, options = np.zeros(shape).ravel(), {"maxiter": max_iter, "ftol": tol, "maxcor": history}
    result = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return result.x.reshape(shape).astype(X.dtype)
