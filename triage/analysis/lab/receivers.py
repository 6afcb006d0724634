"""Erasure and retention, for the copies that the lab keeps."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import receiver

from ingest.models import Message
from ingest.senders import hashes_for, read_address
from triage.analysis.lab.models import Experiment, PredictedRow, Prediction, Table, TableRow
from triage.analysis.lab.tables import delete_table, text_hash
from triage.core.tasks import delete_gradually
from triage.governance.protection.signals import erasing_hashes, erasing_number, forgetting, retention_due

SHORTEST_OWN_TEXT = 20  # Anyone may have written a shorter one.


@receiver(forgetting)
def forget_copies(message_ids: Collection[int], **_: Any) -> None:
    _forget_words(Experiment.objects.filter(table=None), message_ids)
    PredictedRow.objects.filter(message__in=message_ids).delete()  # Their labels came from the old texts.
    if not Table.objects.exists():
        return
    texts = Message.objects.filter(pk__in=message_ids).values_list("text", flat=True)
    _delete_rows(text_hash__in=[text_hash(text) for text in texts if len(text) >= SHORTEST_OWN_TEXT])


@receiver(erasing_number)
def forget_their_rows(number: str, **_: Any) -> int:
    return forget_hashed_rows(hashes_for(read_address(number)))


@receiver(erasing_hashes)
@transaction.atomic
def forget_hashed_rows(hashes: Collection[str], **_: Any) -> int:
    return _delete_rows(sender_hash__in=hashes)


@receiver(retention_due)
def delete_old(cutoff: datetime, **_: Any) -> None:
    for table in Table.objects.filter(created_at__lt=cutoff):
        delete_table(None, table)
    delete_gradually(Experiment.objects.filter(created_at__lt=cutoff), 1)


def _delete_rows(**lookup: Any) -> int:
    rows = TableRow.objects.filter(**lookup)
    if row_ids := list(rows.values_list("pk", flat=True)):
        _forget_words(Experiment.objects.filter(category=None), row_ids)
        rows.delete()
    return len(row_ids)


def _forget_words(experiments: QuerySet[Experiment], ids: Collection[int]) -> None:
    """Experiments on these rows lose their features or start again. One with no ids is still loading.

    A prediction that is running starts again, whichever rows it has.
    """
    Prediction.objects.filter(progress=Prediction.Progress.RUNNING).update(
        progress=Prediction.Progress.WAITING, attempts=0
    )
    running = Q(progress=Experiment.Progress.RUNNING)
    holders = experiments.filter(running | Q(features__isnull=False)).only("packed_ids")
    gone = list(ids)
    found = [each.pk for each in holders.iterator(20) if not each.ids.size or np.isin(gone, each.ids).any()]
    if found:
        experiments.filter(running, pk__in=found).update(progress=Experiment.Progress.WAITING, attempts=0)
        experiments.filter(pk__in=found).update(features=None)
