"""Where an experiment's messages come from, and which of them a user may see now."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from ingest.tables.labels import read_labels
from ranking.lab.examples import NO, YES, Examples, require_filled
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
    id: str
    text: str
    message: int | None = None
    row: int | None = None


class Messages:
    def __init__(self, user: User) -> None:
        self.user, self.columns = user, MESSAGE_COLUMNS

    def read(self, ids: list[int], wanted: Sequence[str]) -> tuple[list[int], Examples]:
        """Those that the user may see, without labels. Numbers are masked, so that no feature holds one."""
        fields = ["text", "sender", "entry__fold", "entry__place__name", "gateway__name", "received_at"]
        found = list(_fetch(visible_messages(self.user), ids, fields))
        times = [timezone.localtime(row["received_at"]) for row in found]
        columns = {
            "place": [row["entry__place__name"] or "" for row in found],
            "gateway": [row["gateway__name"] or "" for row in found],
            "hour": [f"{time:%H}:00" for time in times],
            "weekday": [f"{time:%A}" for time in times],
        }
        return [row["pk"] for row in found], Examples(
            [mask_numbers(row["text"]) for row in found],
            senders=[str(row["sender"] or "") for row in found],
            copies=[str(row["entry__fold"] or "") for row in found],
            columns={name: columns[name] for name in wanted},
        )

    def visible(self, ids: np.ndarray) -> np.ndarray:
        matrix = current_matrix()
        # A message without a row is at -1, which the added entry answers.
        return np.append(visible_rows(self.user, matrix), False)[matrix.rows_of(ids.tolist())]

    def show(self, ids: list[int]) -> dict[int, Shown]:
        found = dict(visible_messages(self.user).filter(pk__in=ids).values_list("pk", "text"))
        audit_held(self.user, found)
        return {pk: Shown(str(pk), text_for(self.user, text), message=pk) for pk, text in found.items()}


class Verdicts(Messages):
    def __init__(self, user: User, category: Category) -> None:
        super().__init__(user)
        self.category = category

    def gather(self, wanted: Sequence[str]) -> tuple[list[int], Examples]:
        """The newest messages with a yes or a no."""
        matrix = current_matrix()
        accepted, rejected = matrix.accepted.has(self.category.pk), matrix.rejected.has(self.category.pk)
        judged = visible_rows(self.user, matrix) & (accepted | rejected)
        ids, examples = self.read(np.sort(matrix.message_id[judged])[-MAX_MESSAGES:].tolist(), wanted)
        return ids, replace(examples, labels=[YES if yes else NO for yes in accepted[matrix.rows_of(ids)]])


class Rows:
    def __init__(self, user: User, table: Table, label_column: str = "", look_for: str = "") -> None:
        self.user, self.table, self.label_column, self.look_for = user, table, label_column, look_for
        self.columns = [name for name in table.columns if name != label_column]

    def read(self, ids: list[int], wanted: Sequence[str]) -> tuple[list[int], Examples]:
        """Those that are still there, without labels."""
        rows = list(_fetch(self.table.rows.all(), ids, ["text", "cells", "sender_hash"]))
        return [row["pk"] for row in rows], Examples(
            [mask_numbers(row["text"]) for row in rows],
            senders=[row["sender_hash"] for row in rows],
            columns={name: [row["cells"][self.table.columns.index(name)] for row in rows] for name in wanted},
        )

    def gather(self, wanted: Sequence[str]) -> tuple[list[int], Examples]:
        """The rows that have a label."""
        cells = dict(self.table.rows.order_by("pk").values_list("pk", "cells"))
        at = self.table.columns.index(self.label_column)
        written = [each[at] for each in cells.values()]
        require_filled(self.label_column, written)
        labels = dict(zip(cells, read_labels(written, self.label_column, self.look_for), strict=True))
        ids, examples = self.read([pk for pk, label in labels.items() if label], wanted)
        for name, column in examples.columns.items():
            require_filled(name, column)
        return ids, replace(examples, labels=[labels[pk] for pk in ids])

    def visible(self, ids: np.ndarray) -> np.ndarray:
        if self.table.rows.count() == self.table.size:
            return np.ones(len(ids), bool)
        return np.isin(ids, list(self.table.rows.values_list("pk", flat=True)))

    def show(self, ids: list[int]) -> dict[int, Shown]:
        found = self.table.rows.filter(pk__in=ids).values_list("pk", "text", "number", "external_id")
        return {
            pk: Shown(external_id or str(number), text_for(self.user, text), row=number)
            for pk, text, number, external_id in found
        }


def source_of(user: User, experiment: Experiment) -> Verdicts | Rows:
    if experiment.table:
        return Rows(user, experiment.table, experiment.label_column, experiment.look_for)
    assert experiment.category
    return Verdicts(user, experiment.category)


def _fetch(rows: QuerySet, ids: list[int], fields: list[str]) -> Iterator[dict[str, Any]]:
    for at in range(0, len(ids), FETCHED_AT_ONCE):
        yield from rows.filter(pk__in=ids[at : at + FETCHED_AT_ONCE]).order_by("pk").values("pk", *fields)
