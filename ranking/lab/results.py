"""An experiment's results as plain arrays. Each table is computed from them when it is shown."""

import io
import json
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

PARTS = ("cross_validation", "development", "test")
CROSS_VALIDATION, DEVELOPMENT, TEST = range(3)


class CurvePoint(NamedTuple):
    messages: int  # How many the model learnt from.
    kappa: float


@dataclass(frozen=True)
class Predictions:
    """One entry for each message, made by a model that had not seen it. Classes are given by number."""

    part: np.ndarray
    group: np.ndarray
    actual: np.ndarray
    predicted: np.ndarray
    margin: np.ndarray  # How far the predicted class was ahead of the next.

    def to_bytes(self) -> bytes:
        return _packed(vars(self))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**np.load(io.BytesIO(data), allow_pickle=False))

    def likely_wrong(self, rows: np.ndarray) -> np.ndarray:
        """The rows where the model disagrees with the label, most confident first."""
        return self.surest_first(rows[self.actual[rows] != self.predicted[rows]])

    def surest_first(self, rows: np.ndarray) -> np.ndarray:
        return rows[np.argsort(-self.margin[rows], kind="stable")]


@dataclass(frozen=True)
class Features:
    names: list[str]
    hits: sparse.csc_matrix  # Whether each message has each feature. For a quantity: is above the median.
    weights: np.ndarray  # Of shape (classes, features); NaN where the model left a feature out.

    def to_bytes(self) -> bytes:
        names = np.frombuffer(json.dumps(self.names).encode(), np.uint8)
        hits = {"rows": self.hits.indices, "starts": self.hits.indptr, "shape": np.array(self.hits.shape)}
        return _packed({"names": names, "weights": self.weights, **hits})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        saved = dict(np.load(io.BytesIO(data), allow_pickle=False))
        layout = np.ones(len(saved["rows"]), bool), saved["rows"], saved["starts"]
        hits = sparse.csc_matrix(layout, shape=tuple(saved["shape"]))
        return cls(json.loads(saved["names"].tobytes()), hits, saved["weights"])

    def rows_with(self, feature: int) -> np.ndarray:
        return self.hits[:, feature].indices


@dataclass(frozen=True)
class Result:
    classes: list[str]
    predictions: Predictions
    features: Features
    curve: list[CurvePoint]


def _packed(arrays: dict[str, np.ndarray]) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()
