"""The default method: a prior made of signals, and a regression on the labels that learns only its errors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from ranking.model import WordModel
from ranking.regression import fit_stems, word_weights
from ranking.signals import BACKGROUND_WORDS, KeywordUse, Signal
from ranking.space import FEWEST_USES, OWN_SHARE, WordSpace

PRIOR_ODDS = (-4.0, 0.3)  # Of a typical message without, and with, a keyword match.
SPREAD = {  # How far labels may move each part of the model: the standard deviation of its prior.
    "bias": 1.5,
    "words": 1.1,
    "keywords": 4.0,
    "other keywords": 0.8,
    "accepted words": 1.3,
    "vectors": 0.5,
    "signals": 0.05,
    "signals by group": 0.08,
}
SHARED_TRUST, SHARED_DOUBT, SHARED_FOLDS = 0.25, 5.0, 3
PRESUMED_ROWS, PRESUMED_IMPORTANCE = 300, 0.1
MOST_OF_EACH_ANSWER = 20_000


class Labels(NamedTuple):
    rows: np.ndarray
    answers: np.ndarray


@dataclass(frozen=True)
class SharedNeed:
    """What the messages that any category accepted have in common."""

    signal: Signal
    rows: np.ndarray  # Sorted.
    optimism: np.ndarray  # How much higher each of those rows scores for having been learnt from.

    def optimism_of(self, rows: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self.rows, rows).clip(max=len(self.rows) - 1)
        return np.where(self.rows[places] == rows, self.optimism[places], 0)


def shared_need(space: WordSpace, labels: Mapping[str, Labels]) -> SharedNeed | None:
    accepted = [rows[answers] for rows, answers in labels.values() if answers.any()]
    if len(accepted) < 2:
        return None
    rows = np.unique(np.concatenate([rows for rows, _ in labels.values()]))
    rows, wanted = _bounded(Labels(rows, np.isin(rows, np.concatenate(accepted))))[0]
    if min(wanted.sum(), (~wanted).sum()) < 10 * SHARED_FOLDS:
        return None
    design, fold = space.design_of(space.corpus.take(rows)), np.arange(len(rows)) % SHARED_FOLDS
    weights, held_out = np.zeros(len(space)), np.zeros(len(rows))
    for held in (fold == number for number in range(SHARED_FOLDS)):
        part = word_weights(space, design[~held], wanted[~held])
        held_out[held] = design[held] @ part
        weights += part / SHARED_FOLDS
    signal = Signal(weights.astype(np.float32), (SHARED_TRUST, SHARED_TRUST), SHARED_DOUBT)
    return SharedNeed(signal, rows, design @ weights - held_out)


class Learner:
    """One category's prior, worked out once, and its fit to any labels."""

    def __init__(
        self,
        use: KeywordUse,
        signals: Sequence[Signal],
        listed_anywhere: np.ndarray,
        shared: SharedNeed | None,
    ) -> None:
        self.use, self.space, self.listed_anywhere, self.shared = use, use.space, listed_anywhere, shared
        signals = [*signals, shared.signal] if shared else signals
        self.signals = np.column_stack([signal.weights for signal in signals])
        self.trust = np.array([signal.trust for signal in signals]).T
        self.doubt = np.array([signal.doubt for signal in signals])
        values = self.space.design @ self.signals
        self.centres = np.array(
            [values[g].sum(axis=0) / max(g.sum(), 1) for g in (~use.matched, use.matched)]
        )

    def fit(self, labels: Labels) -> WordModel:
        space, trust, biases = self.space, self.trust, np.array(PRIOR_ODDS)
        weights = np.zeros(len(space))
        if len(labels.rows):
            weights, more_trust, more_bias = self._corrections(labels)
            trust, biases = trust + more_trust, biases + more_bias
        weights = weights + trust @ self.signals.T
        biases = biases - (trust * self.centres).sum(axis=1)
        telling = self._telling(weights, biases)
        return WordModel.from_weights(weights[:, space.stem_of_word], biases, telling)

    def _corrections(self, labels: Labels) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What the labels add to the stems' weights, to the trust in each signal and to the biases."""
        space = self.space
        (rows, answers), importance = _bounded(labels)
        # A few unread messages count as what the prior takes them for. Without them, verdicts that are all
        # "yes" would teach that every message belongs.
        unread = np.setdiff1d(space.sample_rows[~self.use.matched], labels.rows)
        presumed = unread[:: max(1, len(unread) // PRESUMED_ROWS)]
        messages = space.corpus.take(np.concatenate([rows, presumed]))
        design = space.design_of(messages)
        group = self.use.matcher.matches(messages.ids, messages.offsets).astype(int)
        values = design @ self.signals - self.centres[group]
        if self.shared:
            values[: len(rows), -1] -= self.shared.optimism_of(rows)
        start = np.array(PRIOR_ODDS)[group] + (values * self.trust[group]).sum(axis=1)

        member = np.eye(2)[group]
        together, apart = SPREAD["signals"] * self.doubt, SPREAD["signals by group"] * self.doubt
        vectors = SPREAD["vectors"] * space.rarity[space.common, None] * space.vectors
        by_vector = design[:, space.common] @ vectors
        blocks = [SPREAD["bias"] * member, together * values, apart * values * member[:, :1]]
        blocks += [apart * values * member[:, 1:], by_vector - by_vector.mean(axis=0)]
        weights, extra = fit_stems(
            design,
            np.concatenate([answers, expit(start[len(rows) :])]),
            stem_std=self._freedom(design[: len(rows)][answers]),
            subwords=SPREAD["words"] * space.subwords,
            dense=np.hstack(blocks),
            offset=start,
            sample_weight=np.concatenate([importance, np.full(len(presumed), PRESUMED_IMPORTANCE)]),
        )
        bias, both, unmatched, matched, along = np.split(extra, np.cumsum([b.shape[1] for b in blocks[:-1]]))
        weights[space.common] += vectors @ along
        more_trust = together * both + apart * np.array([unmatched, matched])
        return weights, more_trust, SPREAD["bias"] * bias - by_vector.mean(axis=0) @ along

    def _freedom(self, accepted: sparse.csr_matrix) -> np.ndarray:
        """How far each stem's own weight may move: most for keywords and words of accepted messages."""
        background = (self.space.uses + 0.5) / (self.space.uses + 0.5).sum()
        counts = accepted.getnnz(axis=0) + BACKGROUND_WORDS / 2 * background
        spreads = [
            SPREAD["words"] * OWN_SHARE * self.space.rarity,
            SPREAD["keywords"] * self.use.listed,
            SPREAD["other keywords"] * self.listed_anywhere,
            SPREAD["accepted words"] * np.log(np.maximum(counts / counts.sum() / background, 1)),
        ]
        return np.linalg.norm(spreads, axis=0)

    def _telling(self, weights: np.ndarray, biases: np.ndarray) -> np.ndarray:
        """For each stem's usual form: its weight, times how much likelier its messages are to belong."""
        space, group = self.space, self.use.matched.astype(int)
        chances = expit(np.choose(group, (space.design @ weights.T + biases).T))
        lift = (space.present.T @ chances + 5 * chances.mean()) / (space.uses + 5) / chances.mean()
        excess = np.maximum(weights[0] - np.median(weights[0]), 0)
        by_stem = excess * np.log(np.maximum(lift, 1)) * np.log1p(space.uses) * (space.uses >= FEWEST_USES)
        telling = np.zeros(len(space.stem_of_word))
        telling[space.usual_forms] = by_stem * ~space.is_filler
        return telling


def _bounded(labels: Labels) -> tuple[Labels, np.ndarray]:
    """An even share of very many labels, and how many each stands for."""
    keep, importance = np.zeros(len(labels.rows), dtype=bool), np.ones(len(labels.rows))
    for places in (np.flatnonzero(labels.answers), np.flatnonzero(~labels.answers)):
        step = len(places) // (MOST_OF_EACH_ANSWER + 1) + 1
        keep[places[::step]], importance[places] = True, step
    return Labels(labels.rows[keep], labels.answers[keep]), importance[keep]
