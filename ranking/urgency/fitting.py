"""Learns urgency from labelled messages, and measures it on messages held out from the fit."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from ranking.logistic import fit_logistic
from ranking.urgency.model import UrgencyModel, distinct_stems, unit_length
from ranking.urgency.signs import PRIOR_BIAS, PRIOR_WEIGHTS, Evidence

# These are ridge penalties, and the share of the score that stays with the untrained model. They were chosen
# by cross-validation over unseen events.
STEM_PENALTY = 1.0
SIGN_PENALTY = 30.0
BIAS_PENALTY = 3.0
EVENT_PENALTY = 1.0
PRIOR_SHARE = 0.25
MARGINAL_WEIGHT = 4.0
MARGINAL_SMOOTHING = 3.0
FOLDS = 4
AGREEMENT_WEIGHT = 0.25  # The sample weight of an example that a person saw and did not correct.


class Scorer(Protocol):
    def score(self, evidence: Evidence) -> np.ndarray: ...


class Examples(NamedTuple):
    evidence: Evidence
    urgent: np.ndarray
    weights: np.ndarray
    events: np.ndarray  # A number for each message's crisis, or whatever else makes messages alike.

    @classmethod
    def of(
        cls,
        evidence: Evidence,
        urgent: Sequence[bool],
        *,
        weights: Sequence[float] = (),
        events: Sequence[str] = (),
    ) -> "Examples":
        return cls(
            evidence,
            np.array(urgent, dtype=bool),
            np.array(weights, dtype=float) if weights else np.ones(len(urgent)),
            np.unique(events, return_inverse=True)[1] if events else np.zeros(len(urgent), dtype=int),
        )

    def take(self, rows: np.ndarray) -> "Examples":
        return Examples(self.evidence.take(rows), self.urgent[rows], self.weights[rows], self.events[rows])


def fit_urgency(examples: Examples, languages: Sequence[str], *, keep_level: bool = False) -> UrgencyModel:
    """Start from the untrained score and learn its errors, so that a few labels do no harm.

    Each event gets an intercept that is dropped after the fit. It absorbs how often that event was labelled
    urgent, which the model would otherwise attribute to the event's place names.

    With `keep_level`, labels can lower particular words and signs, but not all scores together. Under a fixed
    threshold, a run of false alarms would otherwise silence the true ones.
    """
    count = len(examples.urgent)
    if not count:
        return UrgencyModel()
    rows, columns, stems = distinct_stems(examples.evidence.corpus, languages)
    # Ten extra messages smooth the idf when there are few real ones.
    idf = 1 + np.log((count + 10) / (1 + np.bincount(columns, minlength=len(stems) + 1)))
    signs = examples.evidence.signs
    prior = signs @ PRIOR_WEIGHTS
    events = sparse.csr_matrix((np.ones(count), (np.arange(count), examples.events)))
    tfidf = sparse.csr_matrix((unit_length(rows, idf[columns]), (rows, columns)), (count, len(stems)))
    blocks = [
        (tfidf, STEM_PENALTY),
        (signs, SIGN_PENALTY),
        (prior[:, None], SIGN_PENALTY),
        (np.ones((count, 1)), BIAS_PENALTY),
        (events * (np.ptp(examples.events) > 0), EVENT_PENALTY),
    ]
    # Scaling a feature down has the same effect as a larger penalty, and the solver converges sooner.
    features = sparse.hstack([sparse.csr_matrix(block) / penalty**0.5 for block, penalty in blocks], "csr")
    offset, widths = PRIOR_BIAS + prior, [block.shape[1] for block, _ in blocks]
    coef = fit_logistic(features, examples.urgent, offset=offset, sample_weight=examples.weights, tol=1e-6)
    solution = np.split(coef, np.cumsum(widths)[:-1])
    by_stem, by_sign, scale, bias, _ = (
        (1 - PRIOR_SHARE) * part / penalty**0.5 for part, (_, penalty) in zip(solution, blocks, strict=True)
    )
    if keep_level:
        scale, bias = scale.clip(0), bias.clip(0)
    return UrgencyModel(
        PRIOR_BIAS + bias[0],
        PRIOR_WEIGHTS * (1 + scale[0]) + by_sign,
        stems,
        np.append(by_stem + MARGINAL_WEIGHT * _marginal_effects(tfidf, examples), 0).astype(np.float32),
        idf.astype(np.float32),
        tuple(languages),
    )


def held_out_scores(examples: Examples, fit: Callable[[Examples], Scorer]) -> np.ndarray:
    """Each example's score from a model that did not see it, nor its event if there are enough events."""
    sizes = np.bincount(examples.events)
    if np.count_nonzero(sizes) >= FOLDS:
        folds = (np.argsort(np.argsort(-sizes, kind="stable")) % FOLDS)[examples.events]
    else:
        # Copies of one text share a fold, or the model would be tested on what it has learnt by heart.
        corpus = examples.evidence.corpus
        word_hashes = np.random.default_rng(0).integers(FOLDS, size=len(corpus.words))
        folds = (corpus.bag @ word_hashes).astype(int) % FOLDS
    scores = np.zeros(len(folds))
    for fold in np.unique(folds):
        inside, outside = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        scores[inside] = fit(examples.take(outside)).score(examples.evidence.take(inside))
    return scores


def _marginal_effects(tfidf: sparse.csr_matrix, examples: Examples) -> np.ndarray:
    """How much more often each stem's messages are urgent than the others of their event.

    The logistic fit divides the weight among words that occur together. In a new crisis they occur apart, so
    each needs more than its part.
    """
    weights, events = examples.weights, examples.events
    rates = np.bincount(events, weights * examples.urgent)[events] / np.bincount(events, weights)[events]
    return tfidf.T @ (weights * (examples.urgent - rates)) / (tfidf.T @ weights + MARGINAL_SMOOTHING)
