"""Applies an experiment to a table, or to unread messages. A prediction is no verdict, and changes no queue.

No model is stored, since it would keep words that must be erased. It is built again from the experiment's
settings and labels, and only from those of its messages that the user may see.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _

from ingest.bulk import insert_rows
from ingest.subprocesses import run_in_subprocess
from lexicons.errors import InputError
from ranking.lab.settings import MAX_MESSAGES
from triage.accounts.models import User
from triage.analysis.lab.child import predicted
from triage.analysis.lab.experiments import MAX_PENDING, experiments_of
from triage.analysis.lab.models import Experiment, PredictedRow, Prediction, Table
from triage.analysis.lab.reports import Report
from triage.analysis.lab.sources import FETCHED_AT_ONCE, Messages, Rows, Shown
from triage.analysis.lab.tables import tables_of
from triage.categories.access.visibility import held_among, is_visible_to
from triage.categories.learning.queues import waiting_rows
from triage.core.abilities import Can
from triage.core.errors import ConflictError
from triage.core.tasks import PENDING
from triage.core.wakeups import wake
from triage.desk.inbox.filters import Filters, Status
from triage.desk.inbox.matching import Matching

MAX_SAVED = 50
HEADER = ["id", "label", "score", "text"]


def predictions_of(user: User) -> QuerySet[Prediction]:
    """Only their own, since the model learnt from what they could see."""
    found = Prediction.objects.filter(
        Q(table=None) | Q(table__in=tables_of(user)),
        user=user,
        experiment__in=experiments_of(user).values("pk"),
    )
    return found.select_related("table").defer("packed_ids")


def check_ready(user: User, experiment: Experiment) -> None:
    experiment.require_done()
    mine = Prediction.objects.filter(user=user)
    if mine.filter(progress__in=PENDING).count() >= MAX_PENDING:
        raise InputError(_("You have %d predictions waiting. Let one finish first.") % MAX_PENDING)
    if mine.count() >= MAX_SAVED:
        raise InputError(_("You have %d predictions. Delete one first.") % MAX_SAVED)


def start(user: User, experiment: Experiment, target: Table | Filters) -> Prediction:
    prediction = Prediction(user=user, experiment=experiment)
    if isinstance(target, Table):
        prediction.table = target
    offered = _source(prediction).columns
    if missing := [name for name in experiment.settings.columns if name not in offered]:
        raise InputError(_("The model needs columns that are missing here: %s.") % ", ".join(missing))
    if isinstance(target, Filters):
        prediction.packed_ids = _unread_ids(user, experiment, target).astype("<i8").tobytes()
    prediction.save()
    wake("lab.run_predictions")
    return prediction


def _unread_ids(user: User, experiment: Experiment, filters: Filters) -> np.ndarray:
    """Those with no verdict in the experiment's category. For a table's, those still to read."""
    view = Matching(user, filters)
    if experiment.category:
        unread = waiting_rows(view.matrix, experiment.category)
    else:
        to_read = Matching(user, replace(filters, state=Status.WAITING))
        to_read.matrix = view.matrix
        unread = to_read.mask
    ids = np.sort(view.matrix.message_id[view.mask & unread])
    if not len(ids):
        raise InputError(_("This view has no unread messages."))
    if len(ids) > MAX_MESSAGES:
        raise InputError(_("This view has more than %d unread messages. Narrow it by date.") % MAX_MESSAGES)
    return ids


def _source(prediction: Prediction) -> Messages | Rows:
    return Rows(prediction.user, prediction.table) if prediction.table else Messages(prediction.user)


def perform(prediction: Prediction) -> None:
    """An erasure meanwhile puts the prediction back to waiting, and then this result is dropped."""
    user, experiment = prediction.user, prediction.experiment
    if not predictions_of(user).filter(pk=prediction.pk).exists():
        raise InputError(_("Its author no longer has access to these messages."))
    report, wanted = Report(user, experiment), experiment.settings.columns
    labels = dict(zip(experiment.ids.tolist(), report.predictions.actual.tolist(), strict=True))
    known, examples = report.source.read(experiment.ids.tolist(), wanted)
    examples = replace(examples, labels=[report.classes[labels[pk]] for pk in known])
    if prediction.table:
        asked = list(prediction.table.rows.order_by("pk").values_list("pk", flat=True))
    else:
        asked = np.frombuffer(prediction.packed_ids, "<i8").tolist()
    ids, unlabelled = _source(prediction).read(asked, wanted)
    answers = run_in_subprocess(predicted, examples, unlabelled, experiment.settings)
    running = Prediction.objects.filter(pk=prediction.pk, progress=Prediction.Progress.RUNNING)
    with transaction.atomic():
        if running.update(progress=Prediction.Progress.DONE, packed_ids=b"", learnt_from=len(known)):
            columns = ["prediction_id", "row_id" if prediction.table else "message_id", "label", "score"]
            rows = ((prediction.pk, pk, *answer) for pk, answer in zip(ids, answers, strict=True))
            insert_rows(PredictedRow, columns, rows)


def rows_of(prediction: Prediction, label: str = "") -> QuerySet[PredictedRow]:
    """Those that its user may see now, the highest score first."""
    if prediction.progress != Prediction.Progress.DONE:
        raise ConflictError(prediction.error or _("This prediction has not finished yet."))
    rows = prediction.rows.order_by("-score", "pk")
    rows = rows if prediction.table_id else rows.filter(is_visible_to(prediction.user, "message"))
    return rows.filter(label=label) if label else rows


def count_labels(prediction: Prediction) -> dict[str, int]:
    if prediction.progress != Prediction.Progress.DONE:
        return {}
    return dict(rows_of(prediction).order_by("label").values_list("label").annotate(Count("pk")))


class Lines:
    """Predicted rows with their texts. It fetches only the slice that is asked for."""

    def __init__(self, prediction: Prediction, label: str = "") -> None:
        self.prediction, self.rows = prediction, rows_of(prediction, label)

    def __len__(self) -> int:
        return self.rows.count()

    def __getitem__(self, window: slice) -> list[dict[str, object]]:
        return [
            shown._asdict() | {"label": row.label, "score": row.score}
            for row, shown in _with_texts(self.prediction, list(self.rows[window]))
        ]


def _with_texts(prediction: Prediction, rows: list[PredictedRow]) -> list[tuple[PredictedRow, Shown]]:
    by_id = {row.row_id or row.message_id or 0: row for row in rows}
    shown = _source(prediction).show(list(by_id))
    return [(row, shown[pk]) for pk, row in by_id.items() if pk in shown]


def download_rows(prediction: Prediction, rows: QuerySet[PredictedRow]) -> Iterator[list[object]]:
    """In the order of the table or of arrival. A file would strip a restricted text of its protection."""
    gives_texts, last = bool(prediction.table_id) or prediction.user.can(Can.EXPORT), 0
    while some := list(rows.filter(pk__gt=last).order_by("pk")[:FETCHED_AT_ONCE]):
        held, last = held_among(row.message_id for row in some), some[-1].pk
        for row, shown in _with_texts(prediction, some):
            text = shown.text if gives_texts and row.message_id not in held else ""
            yield [shown.id, row.label, row.score, text]
