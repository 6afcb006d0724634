"""A multinomial logistic model that gives each kind of report, and ORDINARY, a probability."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import softmax

from lexicons.screening import ORDINARY
from ranking.screen.features import COLUMNS, GRAVE_CUES, Features

# Every coefficient has a standard normal prior, so a feature's scale says how far it may move the score.
RUN_SCALE, WORD_SCALE, PAIR_SCALE = 3.8, 1.9, 3.0
PART_SCALE, PART_PAIR_SCALE, BIAS_SCALE = 1.6, 0.8, 3.0
CUE_LOG_ODDS = 3.0  # It is added after the fit, so that the words still learn to speak for themselves.
FEWEST_USES = 2
SHRINKING = 0.0005


@dataclass(frozen=True, eq=False)
class ScreenModel:
    labels: list[str]  # ORDINARY comes first.
    columns: np.ndarray  # the hashed columns that have weights
    uses: np.ndarray  # how many examples had each of those
    example_count: int
    weights: np.ndarray  # float32 [features, labels]

    def probabilities(self, features: Features, more_odds: np.ndarray | float = 0) -> np.ndarray:
        """[messages, labels]. `more_odds` is other evidence that each message is a report of some kind."""
        # The same as the product with `design`, which takes longer to put together than to multiply.
        by_terms, others = np.split(self.weights, [len(self.columns)])
        odds = sum(block @ by_terms for block in self._terms(features)) + _other_blocks(features) @ others
        odds = odds + _cue_odds(features, self.labels)
        odds[:, 0] -= more_odds
        return softmax(odds, axis=1)

    def design(self, features: Features) -> sparse.csr_matrix:
        """A column for each row of `weights`."""
        runs, words, pairs = self._terms(features)
        return sparse.hstack([runs + words + pairs, _other_blocks(features)], format="csr", dtype=np.float32)

    def _terms(self, features: Features) -> list[sparse.csr_matrix]:
        """Runs, words and pairs, which share their columns."""
        scaled = zip(features, (RUN_SCALE, WORD_SCALE, PAIR_SCALE), strict=False)
        return [self._by_rarity(block, scale) for block, scale in scaled]

    def _by_rarity(self, block: sparse.csr_matrix, scale: float) -> sparse.csr_matrix:
        """TF-IDF at one length. Unknown words count in that length, so a foreign text is faint evidence."""
        places, sizes = self._places.take(block.indices), np.diff(block.indptr)
        values, is_used = self._rarity.take(places), sizes > 0
        lengths = np.sqrt(np.add.reduceat(values**2, block.indptr[:-1][is_used]))
        values *= np.repeat(scale / lengths, sizes[is_used])
        values *= places >= 0  # A zero in the first column is quicker than leaving an unknown one out.
        return sparse.csr_matrix(
            (values, np.maximum(places, 0), block.indptr.copy()), (block.shape[0], len(self.columns))
        )

    @cached_property
    def _places(self) -> np.ndarray:
        places = np.full(COLUMNS, -1, np.int32)
        places[self.columns] = np.arange(len(self.columns))
        return places

    @cached_property
    def _rarity(self) -> np.ndarray:
        """The last is that of every unknown column."""
        return np.log((self.example_count + 2) / (1 + np.append(self.uses, 1)), dtype=np.float32)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, **{name: getattr(self, name) for name in self.__dataclass_fields__})
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "ScreenModel":
        with np.load(io.BytesIO(data)) as saved:
            labels, count = saved["labels"].tolist(), int(saved["example_count"])
            return cls(labels, saved["columns"], saved["uses"], count, saved["weights"])


def _other_blocks(features: Features) -> sparse.csr_matrix:
    bias = sparse.csr_matrix(np.full((features.parts.shape[0], 1), BIAS_SCALE))
    blocks = [PART_SCALE * features.parts, PART_PAIR_SCALE * features.part_pairs, bias]
    return sparse.hstack(blocks, format="csr", dtype=np.float32)


def _cue_odds(features: Features, labels: list[str]) -> np.ndarray:
    return CUE_LOG_ODDS * (
        features.grave_cues @ np.array([np.isin(labels, kinds) for kinds in GRAVE_CUES.values()])
    )


def fit_screen(features: Features, labels: Sequence[str], importance: np.ndarray) -> ScreenModel:
    """`importance` says how many examples each one counts for."""
    from ranking.logistic import fit_logistic  # Only fitting needs scipy.optimize.

    names = [ORDINARY, *sorted(set(labels) - {ORDINARY})]
    truth = (np.array(labels)[:, None] == names).astype(np.float32)
    hashed = features.runs + features.words + features.pairs
    uses = np.bincount(hashed.indices, minlength=COLUMNS)
    columns = np.flatnonzero(hashed.sign().T @ importance >= FEWEST_USES).astype(np.int32)
    blank = ScreenModel(names, columns, uses[columns].astype(np.int32), len(labels), np.empty(0))
    design, importance = blank.design(features), importance.astype(np.float32)
    # Smaller columns with a wider prior give the same model, and the solver needs fewer steps.
    scale = 1 / np.sqrt(1 + SHRINKING * (design.power(2).T @ importance))
    weights = fit_logistic(
        design @ sparse.diags(scale),
        truth,
        sample_weight=importance,
        prior_std=np.repeat(1 / scale, len(names)),
    )
    return ScreenModel(names, columns, blank.uses, len(labels), weights * scale[:, None])
