"""Logistic regression over stems and their letter runs, starting from a given score."""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from ranking.space import OWN_SHARE, WordSpace

INTERCEPT_SPREAD = 4.0


def regress(
    design: sparse.csr_matrix,
    targets: np.ndarray,
    *,
    own: np.ndarray,
    subwords: sparse.csr_matrix,
    extra: np.ndarray,
    start: np.ndarray | float = 0.0,
    importance: np.ndarray | float = 1.0,
    steps: int = 40,
) -> tuple[np.ndarray, np.ndarray]:
    """Fits the log-odds `start + design @ (own * a + subwords @ b) + extra @ c`.

    Every coefficient has a standard normal prior, so a feature's scale says how far it may move the score.
    Returns the weight of each stem, and `c`.
    """
    used = np.flatnonzero(design.getnnz(axis=0))
    design, own_used, runs = design[:, used], own[used], subwords[used]
    used_runs = np.flatnonzero(runs.getnnz(axis=0))
    runs = runs[:, used_runs]
    # Dense columns curve the loss far more than words do. Evening that out saves most of the steps.
    step_size = 1 / np.sqrt(1 + 0.03 * np.einsum("ij,ij->j", extra, extra))
    cuts = [len(used), len(used) + len(used_runs)]
    stiffness = np.concatenate([np.ones(cuts[1]), step_size**2])
    design_t, runs_t = design.T, runs.T

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        a, b, c = np.split(point, cuts)
        odds = start + design @ (own_used * a + runs @ b) + extra @ (step_size * c)
        errors = importance * (expit(odds) - targets)
        by_stem, pull = design_t @ errors, stiffness * point
        slope = np.concatenate([own_used * by_stem, runs_t @ by_stem, step_size * (errors @ extra)])
        return np.sum(importance * (np.logaddexp(0, odds) - targets * odds)) + pull @ point / 2, slope + pull

    options = {"maxiter": steps, "maxcor": 5, "ftol": 1e-5}
    best = minimize(loss, np.zeros(len(stiffness)), jac=True, method="L-BFGS-B", options=options).x
    a, b, c = np.split(best, cuts)
    by_run = np.zeros(subwords.shape[1])
    by_run[used_runs] = b
    weights = subwords @ by_run
    weights[used] += own_used * a
    return weights, step_size * c


def word_weights(space: WordSpace, design: sparse.csr_matrix, targets: np.ndarray) -> np.ndarray:
    """A quick fit from nothing: how each stem bears on the targets."""
    start = np.log((targets.sum() + 1) / (len(targets) - targets.sum() + 1))
    own, intercept = OWN_SHARE * space.rarity, np.full((len(targets), 1), INTERCEPT_SPREAD)
    weights, _ = regress(
        design, targets, own=own, subwords=space.subwords, extra=intercept, start=start, steps=15
    )
    return weights
