"""What has changed in the database since some revision, in the matrix's own columns."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from triage.categories.matrix.arrays import COLUMNS
from triage.categories.models import Answer, Entry, Restriction, Verdict
from triage.core.prepared import prepared

CHUNK_ROWS = 5000
FEW_ROWS = 64
ENTRY_FIELDS = {
    "message_id": "message_id",
    "received": "message__received_at",
    "gateway": "message__gateway_id",
    "sender": "message__sender_id",
    "place": "place_id",
    "fold": "fold",
    "state": "state",
    "urgency": "urgency",
    "urgent": "urgent",
    "words": "words",
}
VERDICT_COLUMNS: dict[str, str] = {Answer.YES: "accepted", Answer.NO: "rejected", Answer.UNSURE: "unsure"}

Chunk = tuple[dict[str, NDArray], list[bytes]]


def changes_since(revision: int) -> Iterator[Chunk]:
    """Some entries at a time: their columns, and each one's words."""
    few = list(_first_entries_after(revision))
    entries = iter(few) if len(few) < FEW_ROWS else _entries_after(revision).iterator(CHUNK_ROWS)
    while chunk := list(islice(entries, CHUNK_ROWS)):
        yield _columns_of(chunk)


def _columns_of(entries: list[tuple[Any, ...]]) -> Chunk:
    fields: dict[str, Any] = dict(zip(ENTRY_FIELDS, zip(*entries, strict=True), strict=True))
    words = [bytes(blob) for blob in fields.pop("words")]
    fields["received"] = [moment.timestamp() // 1 for moment in fields["received"]]
    message_ids = fields["message_id"]
    # A range may bring a few rows too many, but is far quicker to ask for than a long list.
    first, last = min(message_ids), max(message_ids)
    if len(message_ids) > FEW_ROWS and last - first < 2 * len(message_ids):
        span = {"message__gte": first, "message__lte": last}
        verdicts, holds = _verdicts(**span), _holds(**span)
    else:
        verdicts, holds = _verdicts_on(list(message_ids)), _holds_on(list(message_ids))
    bits: dict[str, dict[int, int]] = {name: defaultdict(int) for name in COLUMNS.keys() - fields.keys()}
    for message_id, slot, answer, user_id in verdicts:
        bits[VERDICT_COLUMNS[answer]][message_id] |= 1 << slot
        bits["answered"][message_id] |= 1 << slot
        bits["labelled"][message_id] |= user_id is None
    for message_id, slot in holds:
        bits["held"][message_id] |= 1 << slot
    fields |= {name: list(map(found.get, message_ids)) for name, found in bits.items()}
    return {name: np.array([value or 0 for value in fields[name]], COLUMNS[name]) for name in COLUMNS}, words


def _entries_after(revision: int) -> QuerySet:
    return (
        Entry.objects.filter(revision__gt=revision).order_by("revision").values_list(*ENTRY_FIELDS.values())
    )


def _verdicts(**which: Any) -> QuerySet:
    return Verdict.objects.filter(**which).values_list("message_id", "category__slot", "answer", "user_id")


def _holds(**which: Any) -> QuerySet:
    return Restriction.objects.filter(released=False, **which).values_list("message_id", "category__slot")


_first_entries_after = prepared(lambda revision: _entries_after(revision)[:FEW_ROWS])
_verdicts_on = prepared(lambda message_ids: _verdicts(message__in=message_ids))
_holds_on = prepared(lambda message_ids: _holds(message__in=message_ids))
