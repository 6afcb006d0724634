"""Applies an experiment's model to messages that have no labels."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ranking.lab.examples import YES_OR_NO, Examples
from ranking.lab.experiment import fit_model, numbered_labels
from ranking.lab.extraction import extract
from ranking.lab.settings import Settings

ROWS_AT_ONCE = 2000


class Predicted(NamedTuple):
    label: str
    score: float  # From 0 to 1. With yes-or-no labels it is for yes, and otherwise for `label`.


def predict(examples: Examples, unlabelled: Examples, settings: Settings) -> list[Predicted]:
    """The model learns from all the examples. A message's answer does not depend on the other new ones."""
    classes, actual = numbered_labels(examples, settings)
    known = extract(examples, settings)
    model = fit_model(known, actual, np.arange(len(actual)), settings)
    predicted: list[Predicted] = []
    for start in range(0, len(unlabelled.texts), ROWS_AT_ONCE):
        window = slice(start, start + ROWS_AT_ONCE)
        columns = {name: cells[window] for name, cells in unlabelled.columns.items()}
        features = extract(Examples(unlabelled.texts[window], columns=columns), settings, known)
        shares = softmax(model.scores(np.arange(len(features.measures)), features), axis=1)
        scores = shares[:, 1] if tuple(classes) == YES_OR_NO else shares.max(axis=1)
        predicted += map(Predicted, [classes[at] for at in shares.argmax(axis=1)], scores.round(6).tolist())
    return predicted
