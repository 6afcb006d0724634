"""How well predictions, or single features, agree with the labels."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ranking.lab.examples import YES_OR_NO
from ranking.lab.results import Features, Predictions
from ranking.metrics import quality_of
from ranking.proportions import share_interval

ORDERS = ("kappa", "weight", "against", "frequency", "precision", "recall")


class ClassScores(NamedTuple):
    label: str
    messages: int
    precision: float
    recall: float
    f1: float


class Scores(NamedTuple):
    messages: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    kappa: float
    average_precision: float | None  # For yes-or-no labels, as is `auc`.
    auc: float | None
    classes: list[ClassScores]
    confusion: list[list[int]]  # A row for each actual class, a column for each predicted one.


class FeatureRow(NamedTuple):
    """A feature taken as a rule by itself: a message that has it belongs to the class."""

    id: int
    name: str
    frequency: int
    hits: int
    precision: float
    recall: float
    kappa: float
    weight: float | None

    @property
    def kind(self) -> str:
        return self.name.partition(":")[0]

    @property
    def text(self) -> str:
        return self.name.partition(":")[2]


def cross_table(down: np.ndarray, across: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(down.astype(int) * size + across, minlength=size * size).reshape(size, size)


def kappa_of(tables: np.ndarray) -> np.ndarray:
    """Cohen's kappa of a confusion matrix, or of each in a stack."""
    tables = tables.astype(float)
    total, agreed = tables.sum(axis=(-2, -1)), np.trace(tables, axis1=-2, axis2=-1)
    chance = (tables.sum(axis=-1) * tables.sum(axis=-2)).sum(axis=-1)
    return (total * agreed - chance) / np.maximum(total**2 - chance, 1)


def scores_of(predictions: Predictions, rows: np.ndarray, classes: list[str]) -> Scores | None:
    if not len(rows):
        return None
    actual, predicted = predictions.actual[rows], predictions.predicted[rows]
    table = cross_table(actual, predicted, len(classes))
    right, labelled, chosen = table.diagonal(), table.sum(axis=1), table.sum(axis=0)
    shares = [
        (right / np.maximum(whole, 0.5)).tolist() for whole in (chosen, labelled, (chosen + labelled) / 2)
    ]
    quality = None
    if tuple(classes) == YES_OR_NO and labelled.all():
        # Ties are broken at random, or a file sorted by label would make a tree look better than it is.
        ties = np.random.default_rng(0).random(len(rows))
        quality = quality_of(actual[np.lexsort((ties, predictions.margin[rows] * (1 - 2 * predicted)))] == 1)
    return Scores(
        len(rows),
        float(right.sum() / len(rows)),
        share_interval(int(right.sum()), len(rows)),
        float(kappa_of(table)),
        quality.average_precision if quality else None,
        quality.auc if quality else None,
        [ClassScores(*fields) for fields in zip(classes, labelled.tolist(), *shares, strict=True)],
        table.tolist(),
    )


def feature_figures(hits: sparse.spmatrix, belongs: np.ndarray) -> dict[str, np.ndarray]:
    """`hits` has a row for each entry of `belongs`."""
    frequency, right, members = hits.getnnz(axis=0), belongs.astype(np.int32) @ hits, belongs.sum()
    cells = [right, frequency - right, members - right, len(belongs) - members - frequency + right]
    return {
        "frequency": frequency,
        "hits": right,
        "precision": right / np.maximum(frequency, 1),
        "recall": right / max(members, 1),
        "kappa": kappa_of(np.stack(cells, axis=1).reshape(-1, 2, 2)),
    }


def feature_table(
    features: Features, actual: np.ndarray, rows: np.ndarray, target: int, order: str, least: int
) -> list[FeatureRow]:
    """The features in at least `least` of the rows, sorted by one of ORDERS for the class `target`."""
    figures = feature_figures(features.hits[rows], actual[rows] == target)
    weights = features.weights[target]
    merit = np.nan_to_num({**figures, "weight": weights, "against": -weights}[order], nan=-np.inf)
    ranked = np.lexsort((-figures["frequency"], -merit))
    ranked = ranked[figures["frequency"][ranked] >= least]
    columns = [ranked, *(values[ranked] for values in figures.values())]
    known = np.where(np.isnan(weights), None, weights)[ranked]
    return [
        FeatureRow(number, features.names[number], *fields)
        for number, *fields in zip(*(column.tolist() for column in [*columns, known]), strict=True)
    ]
