"""Where an experiment's messages come from, and which of them a user may see now."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from ingest.tables.labels import read_labels
from ranking.lab.examples import NO, YES, Examples
from ranking.lab.settings import MAX_MESSAGES
from triage.accounts.models import User
from triage.analysis.lab.models import Experiment, Table
from triage.categories.access.masking import mask_numbers, text_for
from triage.categories.access.visibility import audit_held, visible_messages, visible_rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.models import Category

MESSAGE_COLUMNS = ["place", "gateway", "hour", "weekday"]
FETCHED_AT_ONCE = 2000


class Shown(NamedTuple):
    text: str
    message: int | None = None
    row: int | None = None


class Verdicts:
    def __init__(self, user: User, category: Category) -> None:
        self.user, self.category, self.columns = user, category, MESSAGE_COLUMNS

    def gather(self, wanted: Sequence[str]) -> tuple[list[int], Examples]:
        """The newest messages with a yes or a no. Numbers are masked, so that no feature holds one."""
        matrix = current_matrix()
        accepted, rejected = matrix.accepted.has(self.category.pk), matrix.rejected.has(self.category.pk)
        judged = visible_rows(self.user, matrix) & (accepted | rejected)
        ids = np.sort(matrix.message_id[judged])[-MAX_MESSAGES:]
        is_yes = dict(zip(ids.tolist(), accepted[matrix.rows_of(ids.tolist())], strict=True))
        fields = ["text", "sender", "entry__fold", "entry__place__name", "gateway__name", "received_at"]
        found = list(_fetch(visible_messages(self.user), ids.tolist(), fields))
        times = [timezone.localtime(row["received_at"]) for row in found]
        columns = {
            "place": [row["entry__place__name"] or "" for row in found],
            "gateway": [row["gateway__name"] or "" for row in found],
            "hour": [f"{time:%H}:00" for time in times],
            "weekday": [f"{time:%A}" for time in times],
        }
        return [row["pk"] for row in found], Examples(
            [mask_numbers(row["text"]) for row in found],
            [YES if is_yes[row["pk"]] else NO for row in found],
            [str(row["sender"] or "") for row in found],
            [str(row["entry__fold"] or "") for row in found],
            {name: columns[name] for name in wanted},
        )

    def visible(self, ids: np.ndarray) -> np.ndarray:
        matrix = current_matrix()
        # A message without a row is at -1, which the added entry answers.
        return np.append(visible_rows(self.user, matrix), False)[matrix.rows_of(ids.tolist())]

    def show(self, ids: list[int]) -> dict[int, Shown]:
        found = dict(visible_messages(self.user).filter(pk__in=ids).values_list("pk", "text"))
        audit_held(self.user, found)
        return {pk: Shown(text_for(self.user, text), message=pk) for pk, text in found.items()}


class Rows:
    def __init__(self, user: User, table: Table, label_column: str, look_for: str) -> None:
        self.user, self.table, self.label_column, self.look_for = user, table, label_column, look_for
        self.columns = [name for name in table.columns if name != label_column]

    def gather(self, wanted: Sequence[str]) -> tuple[list[int], Examples]:
        rows = list(self.table.rows.order_by("pk").values("pk", "text", "cells", "sender_hash"))

        def column(name: str) -> list[str]:
            at = self.table.columns.index(name)
            return [row["cells"][at] for row in rows]

        labels = read_labels(column(self.label_column), self.label_column, self.look_for)
        rows = [row for row, label in zip(rows, labels, strict=True) if label]
        return [row["pk"] for row in rows], Examples(
            [mask_numbers(row["text"]) for row in rows],
            list(filter(None, labels)),
            [row["sender_hash"] for row in rows],
            columns={name: column(name) for name in wanted},
        )

    def visible(self, ids: np.ndarray) -> np.ndarray:
        if self.table.rows.count() == self.table.size:
            return np.ones(len(ids), bool)
        return np.isin(ids, list(self.table.rows.values_list("pk", flat=True)))

    def show(self, ids: list[int]) -> dict[int, Shown]:
        found = self.table.rows.filter(pk__in=ids).values_list("pk", "text", "number")
        return {pk: Shown(text_for(self.user, text), row=number) for pk, text, number in found}


def source_of(user: User, experiment: Experiment) -> Verdicts | Rows:
    if experiment.table:
        return Rows(user, experiment.table, experiment.label_column, experiment.look_for)
    assert experiment.category
    return Verdicts(user, experiment.category)


def _fetch(rows: QuerySet, ids: list[int], fields: list[str]) -> Iterator[dict[str, Any]]:
    for at in range(0, len(ids), FETCHED_AT_ONCE):
        yield from rows.filter(pk__in=ids[at : at + FETCHED_AT_ONCE]).order_by("pk").values("pk", *fields)
