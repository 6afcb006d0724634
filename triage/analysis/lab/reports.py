"""An experiment as one user may see it now.

Scores, features and lists are worked out afresh from the messages that the user may see. Weights and the
learning curve cannot be, since every message went into them, so they need the whole experiment to be visible.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from ingest.tables.values import split_list
from lexicons.errors import InputError
from lexicons.words import split_words
from ranking.lab.comparison import Difference, difference
from ranking.lab.results import CROSS_VALIDATION, PARTS, TEST, CurvePoint, Features, Predictions
from ranking.lab.scores import FeatureRow, Scores, feature_table, scores_of
from ranking.lab.tokens import as_written, words_in
from triage.accounts.models import User
from triage.analysis.lab.experiments import experiments_of
from triage.analysis.lab.models import Experiment
from triage.analysis.lab.sources import source_of

SPELLING_SAMPLE = 200


class Line(NamedTuple):
    id: str
    text: str
    message: int | None
    row: int | None
    actual: str
    predicted: str
    margin: float


class Report:
    def __init__(self, user: User, experiment: Experiment) -> None:
        experiment.require_done()
        self.experiment, self.classes, self.settings = experiment, experiment.classes, experiment.settings
        self.source = source_of(user, experiment)
        self.predictions = Predictions.from_bytes(bytes(experiment.predictions))
        self.visible = self.source.visible(experiment.ids)
        self.is_whole = bool(self.visible.all())

    @property
    def curve(self) -> list[CurvePoint]:
        return [CurvePoint(*point) for point in self.experiment.curve if self.is_whole]

    @cached_property
    def features(self) -> Features | None:
        if self.experiment.features is None:
            return None
        features = Features.from_bytes(bytes(self.experiment.features))
        return features if self.is_whole else replace(features, weights=features.weights * np.nan)

    def rows(self, part: str) -> np.ndarray:
        """The final test has no rows until someone opens it."""
        is_open = part != PARTS[TEST] or self.experiment.test_opened_at is not None
        return np.flatnonzero(self.visible & (self.predictions.part == PARTS.index(part)) & is_open)

    def scores(self, part: str = PARTS[CROSS_VALIDATION]) -> Scores | None:
        return scores_of(self.predictions, self.rows(part), self.classes)

    def class_number(self, label: str) -> int:
        if label not in self.classes:
            raise InputError(_("This experiment has no such label."))
        return self.classes.index(label)

    def feature_rows(
        self, label: str = "", order: str = "kappa", q: str = "", kind: str = ""
    ) -> list[FeatureRow]:
        if self.features is None:
            return []
        target, pool = self.class_number(label or self.classes[-1]), self.rows(PARTS[CROSS_VALIDATION])
        rows = feature_table(
            self.features, self.predictions.actual, pool, target, order, self.settings.min_messages
        )
        wanted = " ".join(split_words(q)) or q
        return [row for row in rows if kind in ("", row.kind) and wanted in row.text.casefold()]

    def feature(self, number: int) -> tuple[str, np.ndarray]:
        """Its name and rows. One that the feature table would not list does not exist."""
        if self.features and number < len(self.features.names):
            rows = self.features.rows_with(number)
            if np.isin(rows, self.rows(PARTS[CROSS_VALIDATION])).sum() >= self.settings.min_messages:
                return self.features.names[number], rows[self.visible[rows]]
        raise InputError(_("This experiment has no such feature."))

    def keyword_for(self, number: int) -> str:
        name, rows = self.feature(number)
        if words_in(name):
            shown = self.source.show(self.experiment.ids[rows[:SPELLING_SAMPLE]].tolist())
            if keyword := as_written(name, (each.text for each in shown.values()), self.settings):
                return keyword
        raise InputError(_("Only a word or a phrase can become a keyword."))

    def select(
        self,
        rows: np.ndarray,
        actual: str = "",
        predicted: str = "",
        feature: int | None = None,
        wrong: bool = False,
    ) -> "Lines":
        for label, column in ((actual, self.predictions.actual), (predicted, self.predictions.predicted)):
            if label:
                rows = rows[column[rows] == self.class_number(label)]
        if feature is not None:
            rows = np.intersect1d(rows, self.feature(feature)[1])
        return Lines(
            self, self.predictions.likely_wrong(rows) if wrong else self.predictions.surest_first(rows)
        )


class Lines:
    """A list of messages that fetches only the slice that is asked for."""

    def __init__(self, report: Report, rows: np.ndarray) -> None:
        self.report, self.rows = report, rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, window: slice) -> list[Line]:
        rows, classes, said = self.rows[window], self.report.classes, self.report.predictions
        ids = self.report.experiment.ids[rows].tolist()
        shown = self.report.source.show(ids)
        return [
            Line(*shown[pk], classes[said.actual[row]], classes[said.predicted[row]], float(said.margin[row]))
            for pk, row in zip(ids, rows, strict=True)
            if pk in shown
        ]


class Comparison:
    """Two experiments, on the messages that both have in one part and with one label."""

    def __init__(self, first: Report, second: Report, part: str) -> None:
        if not comparable(first.experiment, second.experiment):
            raise InputError(_("Only experiments on the same labels can be compared."))
        self.first, self.second = first, second
        mine, theirs = first.rows(part), second.rows(part)
        _ids, here, there = np.intersect1d(
            first.experiment.ids[mine], second.experiment.ids[theirs], return_indices=True
        )
        same = first.predictions.actual[mine[here]] == second.predictions.actual[theirs[there]]
        self.rows, self.second_rows = mine[here][same], theirs[there][same]

    @property
    def first_scores(self) -> Scores | None:
        return scores_of(self.first.predictions, self.rows, self.first.classes)

    @property
    def second_scores(self) -> Scores | None:
        return scores_of(self.second.predictions, self.second_rows, self.second.classes)

    @cached_property
    def difference(self) -> Difference | None:
        if not len(self.rows):
            return None
        return difference(
            self.first.predictions,
            self.rows,
            self.second.predictions,
            self.second_rows,
            len(self.first.classes),
        )

    def where_second_says(self, label: str) -> np.ndarray:
        if not label:
            return self.rows
        return self.rows[
            self.second.predictions.predicted[self.second_rows] == self.second.class_number(label)
        ]


def comparable(first: Experiment, second: Experiment) -> bool:
    def labels_of(each: Experiment) -> tuple[object, ...]:
        looked_for = set(split_list(each.look_for.casefold()))  # as `read_labels` reads it
        return each.category_id, each.table_id, each.label_column, looked_for, each.classes

    return labels_of(first) == labels_of(second)


def report_of(user: User, pk: int) -> Report:
    return Report(user, get_object_or_404(experiments_of(user), pk=pk))


def lines_of(
    user: User, report: Report, part: str, other: int | None = None, other_predicted: str = "", **filters: Any
) -> Lines:
    """With `other`, among the messages of a comparison."""
    rows = report.rows(part)
    if other:
        rows = Comparison(report, report_of(user, other), part).where_second_says(other_predicted)
    return report.select(rows, **filters)
