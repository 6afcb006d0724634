"""Logistic regression over stems and their character n-grams, which gives one weight for each stem."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from ranking.logistic import fit_logistic
from ranking.space import STEM_SCALE, WordSpace

INTERCEPT_PRIOR_STD = 4.0


def fit_stems(
    design: sparse.csr_matrix,
    y: np.ndarray,
    *,
    stem_std: np.ndarray,
    subwords: sparse.csr_matrix,
    dense: np.ndarray,
    offset: np.ndarray | float = 0.0,
    sample_weight: np.ndarray | float = 1.0,
    max_iter: int = 25,
) -> tuple[np.ndarray, np.ndarray]:
    """Fit the log-odds `offset + design @ (stem_std * a + subwords @ b) + dense @ c`.

    `design` is [messages, stems], `subwords` is [stems, n-grams], and `dense` is [messages, other features].
    `a`, `b` and `c` have standard normal priors. Return the whole weight of each stem, and `c`.
    """
    used = np.flatnonzero(design.getnnz(axis=0))
    used_ngrams = np.flatnonzero(subwords[used].getnnz(axis=0))
    design, stem_std, ngrams = design[:, used], stem_std[used], subwords[used][:, used_ngrams]
    design_t, ngrams_t, cuts = design.T, ngrams.T, [len(used), len(used) + len(used_ngrams)]
    # Smaller dense columns with a wider prior give the same model, and the solver needs far fewer steps.
    scale = 1 / np.sqrt(1 + 0.03 * np.einsum("ij,ij->j", dense, dense))
    prior_std = np.concatenate([np.ones(cuts[1]), 1 / scale])

    def matvec(coef: np.ndarray) -> np.ndarray:
        a, b, c = np.split(coef, cuts)
        return design @ (stem_std * a + ngrams @ b) + dense @ (scale * c)

    def rmatvec(errors: np.ndarray) -> np.ndarray:
        by_stem = design_t @ errors
        return np.concatenate([stem_std * by_stem, ngrams_t @ by_stem, scale * (errors @ dense)])

    # An operator avoids building `design @ ngrams`, which is many times larger than its factors.
    X = LinearOperator((len(y), len(prior_std)), matvec, rmatvec, dtype=float)
    coef = fit_logistic(
        X, y, offset=offset, sample_weight=sample_weight, prior_std=prior_std, max_iter=max_iter, tol=1e-5
    )
    a, b, c = np.split(coef, cuts)
    weights = subwords @ np.bincount(used_ngrams, b, subwords.shape[1])
    weights[used] += stem_std * a
    return weights, scale * c


def word_weights(space: WordSpace, design: sparse.csr_matrix, y: np.ndarray) -> np.ndarray:
    """Return each stem's weight from a quick fit that knows no keywords."""
    offset = np.log((y.sum() + 1) / ((~y).sum() + 1))
    std, intercept = STEM_SCALE * space.idf, np.full((len(y), 1), INTERCEPT_PRIOR_STD)
    weights, _ = fit_stems(
        design, y, stem_std=std, subwords=space.subwords, dense=intercept, offset=offset, max_iter=15
    )
    return weights
