"""What has changed in the database since some revision, in the matrix's own columns."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q, TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray

from lexicons.languages import language_number
from triage.categories.matrix.arrays import COLUMNS
from triage.categories.matrix.category_sets import CategorySets, Group, Positions
from triage.categories.matrix.id_sets import ids_in
from triage.categories.models import IS_UNDATED, Answer, Closure, Coding, Entry, Verdict, deciding_holds

CHUNK_ROWS = 5000
ENTRY_FIELDS: dict[str, Any] = {
    "message_id": "message_id",
    "received": "message__received_at",
    "gateway": "message__gateway_id",
    "sender": "message__sender_id",
    "place": "place_id",
    "case": "case",
    "fold": "fold",
    "language": "language",
    "state": "state",
    "urgency": "urgency",
    "urgent": "urgent",
    "undated": IS_UNDATED,
    "words": "words",
}
VERDICT_COLUMNS: dict[str, str] = {Answer.YES: "accepted", Answer.NO: "rejected", Answer.UNSURE: "unsure"}


class Chunk(NamedTuple):
    """Some entries, with a row for each."""

    columns: dict[str, NDArray]
    members: dict[str, list[tuple[int, int]]]  # for verdicts and holds, pairs of a row and a category's id
    codings: list[Group]
    words: list[bytes]

    def category_ids(self) -> set[int]:
        named = {pk for pairs in self.members.values() for _, pk in pairs}
        return named.union(*(category_ids for _, category_ids in self.codings))

    def sets(self, positions: Positions) -> dict[str, CategorySets]:
        """Each of the matrix's `SET_COLUMNS`."""
        length = len(self.words)
        sets = {column: CategorySets.of(pairs, length, positions) for column, pairs in self.members.items()}
        answered = sets["accepted"] | sets["rejected"] | sets["unsure"]
        coded = CategorySets.of_groups(self.codings, length, positions)
        return sets | {"answered": answered, "implied": coded - answered, "read": coded | answered}


def closed_since(revision: int) -> Iterator[NDArray]:
    """The message ids of each closure. Apply them first, since an entry may have been opened again."""
    return map(ids_in, Closure.objects.filter(revision__gt=revision).values_list("messages", flat=True))


def changes_since(revision: int) -> Iterator[Chunk]:
    changed = Entry.objects.filter(revision__gt=revision).order_by("revision")
    entries = changed.values_list(*ENTRY_FIELDS.values()).iterator(CHUNK_ROWS)
    while chunk := list(islice(entries, CHUNK_ROWS)):
        yield _chunk_of(chunk)


def _chunk_of(entries: list[tuple[Any, ...]]) -> Chunk:
    fields: dict[str, Any] = dict(zip(ENTRY_FIELDS, zip(*entries, strict=True), strict=True))
    words = [bytes(blob) for blob in fields.pop("words")]
    fields["received"] = [moment.timestamp() // 1 for moment in fields["received"]]
    fields["language"] = [*map(language_number, fields["language"])]
    message_ids = fields["message_id"]
    # A range may bring a few rows too many, but is far quicker to ask for than a long list.
    first, last = min(message_ids), max(message_ids)
    is_dense = last - first < 2 * len(message_ids)
    theirs = Q(message__gte=first, message__lte=last) if is_dense else Q(message__in=message_ids)
    verdicts = Verdict.objects.filter(theirs).values_list("message", "category", "answer", "user")
    holds = deciding_holds().filter(theirs).values_list("message", "category")
    row_of = {pk: row for row, pk in enumerate(message_ids)}
    members: dict[str, list[tuple[int, int]]] = {name: [] for name in VERDICT_COLUMNS.values()}
    fields["labelled"] = [False] * len(entries)
    for pk, category_id, answer, user_id in verdicts:
        if pk in row_of:
            members[VERDICT_COLUMNS[answer]].append((row_of[pk], category_id))
            fields["labelled"][row_of[pk]] |= user_id is None
    members["held"] = [(row_of[pk], category_id) for pk, category_id in holds if pk in row_of]
    columns: dict[str, NDArray] = {
        name: np.array([value or 0 for value in fields[name]], COLUMNS[name]) for name in COLUMNS
    }
    # Most codings have the same long list, so each list is parsed only once.
    rows_by_list = defaultdict(list)
    for pk, listed in Coding.objects.filter(theirs).values_list("message", Cast("categories", TextField())):
        if pk in row_of:
            rows_by_list[listed].append(row_of[pk])
    return Chunk(columns, members, [(rows, json.loads(each)) for each, rows in rows_by_list.items()], words)
