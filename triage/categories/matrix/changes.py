"""What has changed in the database since some revision, in the matrix's own columns."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from django.db.models import Q
from numpy.typing import NDArray

from triage.categories.matrix.arrays import COLUMNS
from triage.categories.models import Answer, Entry, Restriction, Verdict

CHUNK_ROWS = 5000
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
    changed = Entry.objects.filter(revision__gt=revision).order_by("revision")
    entries = changed.values_list(*ENTRY_FIELDS.values()).iterator(CHUNK_ROWS)
    while chunk := list(islice(entries, CHUNK_ROWS)):
        yield _columns_of(chunk)


def _columns_of(entries: list[tuple[Any, ...]]) -> Chunk:
    fields: dict[str, Any] = dict(zip(ENTRY_FIELDS, zip(*entries, strict=True), strict=True))
    words = [bytes(blob) for blob in fields.pop("words")]
    fields["received"] = [moment.timestamp() // 1 for moment in fields["received"]]
    message_ids = fields["message_id"]
    # A range may bring a few rows too many, but is far quicker to ask for than a long list.
    first, last = min(message_ids), max(message_ids)
    is_dense = last - first < 2 * len(message_ids)
    theirs = Q(message__gte=first, message__lte=last) if is_dense else Q(message__in=message_ids)
    verdicts = Verdict.objects.filter(theirs).values_list("message_id", "category__slot", "answer", "user_id")
    holds = Restriction.objects.filter(theirs, released=False).values_list("message_id", "category__slot")
    bits: dict[str, dict[int, int]] = {name: defaultdict(int) for name in COLUMNS.keys() - fields.keys()}
    for message_id, slot, answer, user_id in verdicts:
        bits[VERDICT_COLUMNS[answer]][message_id] |= 1 << slot
        bits["answered"][message_id] |= 1 << slot
        bits["labelled"][message_id] |= user_id is None
    for message_id, slot in holds:
        bits["held"][message_id] |= 1 << slot
    fields |= {name: list(map(found.get, message_ids)) for name, found in bits.items()}
    return {name: np.array([value or 0 for value in fields[name]], COLUMNS[name]) for name in COLUMNS}, words
