"""The default method: signals give a prior score, and a logistic regression on the labels corrects it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from ranking.keyword_stats import KeywordStats
from ranking.labels import Labels
from ranking.model import PRIOR_ODDS, WordModel
from ranking.regression import fit_stems, word_weights
from ranking.signals import BACKGROUND_WORDS, KeywordSignals, Signal
from ranking.space import STEM_SCALE, WordSpace

PRIOR_STD = {  # A larger standard deviation lets the labels move that part of the model further.
    "bias": 1.5,
    "keywords": 3.0,
    "accepted words": 1.3,
    "signals": 0.1,
}
# That of any word, where messages have one subject and where they list many needs. In the first, every word
# says something of the subject. In the second, most words say nothing of a given category.
WORD_PRIOR_STD = (3.8, 0.8)
SHARED_PRIOR_MEAN, SHARED_PRIOR_STD, SHARED_FOLDS = 0.25, 5.0, 3
PSEUDO_LABELS, PSEUDO_LABEL_WEIGHT = 300, 0.05
MAX_LABELS_PER_CLASS = 20_000
FEWEST_MESSAGES_TO_SUGGEST = 3


@dataclass(frozen=True)
class SharedSignal:
    """A signal learnt from the labels of all categories: what accepted messages have in common."""

    signal: Signal
    rows: np.ndarray  # Sorted.
    optimism: np.ndarray  # How much higher each of those rows scores because it was in the training set.

    def optimism_of(self, rows: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self.rows, rows).clip(max=len(self.rows) - 1)
        return np.where(self.rows[places] == rows, self.optimism[places], 0)


def fit_shared_signal(space: WordSpace, labels: Mapping[str, Labels]) -> SharedSignal | None:
    accepted = [each.rows[each.answers] for each in labels.values() if each.answers.any()]
    if len(accepted) < 2:
        return None
    rows = np.unique(np.concatenate([each.rows for each in labels.values()]))
    rows, wanted, _ = _subsample(Labels(rows, np.isin(rows, np.concatenate(accepted))))
    if min(wanted.sum(), (~wanted).sum()) < 10 * SHARED_FOLDS:
        return None
    design, fold = space.design_at(rows), np.arange(len(rows)) % SHARED_FOLDS
    weights, held_out = np.zeros(len(space)), np.zeros(len(rows))
    for held in (fold == number for number in range(SHARED_FOLDS)):
        part = word_weights(space, design[~held], wanted[~held])
        held_out[held] = design[held] @ part
        weights += part / SHARED_FOLDS
    signal = Signal(weights.astype(np.float32), (SHARED_PRIOR_MEAN, SHARED_PRIOR_MEAN), SHARED_PRIOR_STD)
    return SharedSignal(signal, rows, design @ weights - held_out)


class Learner:
    """Computes one category's prior once, and then fits it to any set of labels."""

    def __init__(self, stats: KeywordStats, prior: KeywordSignals, shared: SharedSignal | None) -> None:
        self.stats, self.space, self.shared = stats, stats.space, shared
        self.word_std = np.interp(prior.overlap, (0, 1), WORD_PRIOR_STD)
        signals = prior.of(stats)
        signals = [*signals, shared.signal] if shared else signals
        self.signals = np.column_stack([signal.weights for signal in signals])
        self.prior_mean = np.array([signal.prior_mean for signal in signals]).T
        self.prior_std = np.array([signal.prior_std for signal in signals])
        values = self.space.design @ self.signals
        self.centres = np.array(
            [values[g].sum(axis=0) / max(g.sum(), 1) for g in (~stats.matched, stats.matched)]
        )

    def fit(self, labels: Labels) -> WordModel:
        space, coef, biases = self.space, self.prior_mean, np.array(PRIOR_ODDS)
        weights = np.zeros(len(space))
        if len(labels.rows):
            weights, coef_change, bias_change = self._corrections(labels)
            coef, biases = coef + coef_change, biases + bias_change
        weights = weights + coef @ self.signals.T
        biases = biases - (coef * self.centres).sum(axis=1)
        group = self.stats.matched.astype(int)
        probabilities = expit(np.choose(group, (space.design @ weights.T + biases).T))
        relevance, share = self._relevance(weights, probabilities), float(probabilities.mean())
        return WordModel.from_weights(weights[:, space.stem_of_word], biases, relevance, share=share)

    def _corrections(self, labels: Labels) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What the labels add to the stems' weights, to the signals' coefficients and to the biases."""
        space = self.space
        rows, answers, sample_weight = _subsample(labels)
        # A few unread messages take the prior's prediction as their label. Without them, verdicts that are
        # all "yes" would teach the model that every message belongs.
        unread = space.sample_rows[~self.stats.matched & ~np.isin(space.sample_rows, labels.rows)]
        pseudo_rows = unread[:: max(1, len(unread) // PSEUDO_LABELS)]
        all_rows = np.concatenate([rows, pseudo_rows])
        messages, design = space.corpus.take(all_rows), space.design_at(all_rows)
        group = self.stats.matcher.matches(messages.ids, messages.offsets).astype(int)
        values = design @ self.signals - self.centres[group]
        if self.shared:
            values[: len(rows), -1] -= self.shared.optimism_of(rows)
        offset = np.array(PRIOR_ODDS)[group] + (values * self.prior_mean[group]).sum(axis=1)

        one_hot = np.eye(2)[group]
        signal_std = PRIOR_STD["signals"] * self.prior_std
        groups = (1, one_hot[:, :1], one_hot[:, 1:])  # A coefficient moves in both groups, and in each.
        blocks = [PRIOR_STD["bias"] * one_hot, *(signal_std * values * in_group for in_group in groups)]
        weights, dense_coef = fit_stems(
            design,
            np.concatenate([answers, expit(offset[len(rows) :])]),
            stem_std=self._stem_prior_std(design[: len(rows)][answers]),
            subwords=self.word_std * space.subwords,
            dense=np.hstack(blocks),
            offset=offset,
            sample_weight=np.concatenate([sample_weight, np.full(len(pseudo_rows), PSEUDO_LABEL_WEIGHT)]),
        )
        cuts = np.cumsum([block.shape[1] for block in blocks[:-1]])
        bias, both, unmatched, matched = np.split(dense_coef, cuts)
        coef_change = signal_std * (both + np.array([unmatched, matched]))
        return weights, coef_change, PRIOR_STD["bias"] * bias

    def _stem_prior_std(self, accepted: sparse.csr_matrix) -> np.ndarray:
        """The prior of each stem's own weight is widest for keywords and words of accepted messages."""
        background = (self.space.doc_freq + 0.5) / (self.space.doc_freq + 0.5).sum()
        counts = accepted.getnnz(axis=0) + BACKGROUND_WORDS / 2 * background
        stds = [
            self.word_std * STEM_SCALE * self.space.idf,
            PRIOR_STD["keywords"] * self.stats.keyword_share,
            PRIOR_STD["accepted words"] * np.log(np.maximum(counts / counts.sum() / background, 1)),
        ]
        return np.linalg.norm(stds, axis=0)

    def _relevance(self, weights: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """For each stem's usual form: its weight, times how much likelier its messages are to belong."""
        space = self.space
        base_rate, doc_freq = probabilities.mean(), space.doc_freq
        lift = (space.present.T @ probabilities + 5 * base_rate) / (doc_freq + 5) / base_rate
        excess = np.maximum(weights[0] - np.median(weights[0]), 0)
        is_used = doc_freq >= FEWEST_MESSAGES_TO_SUGGEST
        by_stem = excess * np.log(np.maximum(lift, 1)) * np.log1p(doc_freq) * is_used
        relevance = np.zeros(len(space.stem_of_word))
        relevance[space.usual_forms] = by_stem * ~space.is_filler
        return relevance


def _subsample(labels: Labels) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Keep every n-th label of a class that has too many, and give it the sample weight n."""
    keep, sample_weight = np.zeros(len(labels.rows), dtype=bool), np.ones(len(labels.rows))
    for places in (np.flatnonzero(labels.answers), np.flatnonzero(~labels.answers)):
        step = len(places) // (MAX_LABELS_PER_CLASS + 1) + 1
        keep[places[::step]], sample_weight[places] = True, step
    if labels.weights is not None:
        sample_weight *= labels.weights
    return labels.rows[keep], labels.answers[keep], sample_weight[keep]
