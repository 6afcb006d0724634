"""Each field's values for every row of the matrix. They are read again only for people whose rows change.

So whatever changes the values of a triaged message must `touch` it.
"""

import threading
from functools import cache

import numpy as np
from django.db.models import Q
from numpy.typing import NDArray

from triage.categories.access.visibility import unrestricted_rows
from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.id_sets import among
from triage.categories.matrix.row_cache import SPARE_ROWS
from triage.fields.models import Field, Value, all_fields

Codes = NDArray[np.int8]  # For each row, an index into a field's groups. One past the last means unknown.

CHUNK_ROWS = 10_000
LARGEST_LISTED_SHARE = 0.2  # If more rows have changed, it is quicker to read all the values.

ROW = np.dtype(
    [
        ("sender", np.int32),  # Who it was when we looked. An erased row has lost its sender.
        ("rank", np.int32),  # Among one person's values, the highest counts. It is 0 without a value.
        ("own", np.int8),
    ]
)


class _Column:
    def __init__(self, version: object) -> None:
        self.version, self.changes = version, 0
        self.rows = np.zeros(0, ROW)
        self.is_open = np.zeros(0, bool)
        self.codes: Codes = np.zeros(0, np.int8)  # for a reader of just the rows that are open

    def catch_up(self, field: Field, matrix: Matrix) -> None:
        known = len(self.codes)
        stale = np.concatenate([matrix.changed[self.changes :], np.arange(known, len(matrix))])
        if not len(stale):
            return
        if len(matrix) > len(self.rows):
            self.rows = np.concatenate([self.rows, np.zeros(len(matrix) - len(self.rows) + SPARE_ROWS, ROW)])
        rows = _with_same_people(field, matrix, stale, self.rows["sender"][stale])
        ranks, own = _read_values(field, matrix, rows)
        self.rows["rank"][rows], self.rows["own"][rows] = ranks, own
        self.is_open, self.codes = (
            np.pad(each, (0, len(matrix) - known)) for each in (self.is_open, self.codes)
        )
        self.is_open[rows] = unrestricted_rows(matrix)[rows]
        self.codes[rows] = self._codes_among(field, matrix, rows, self.is_open)
        self.rows["sender"][stale], self.changes = matrix.sender[stale], len(matrix.changed)

    def codes_for(self, field: Field, matrix: Matrix, readable: Mask) -> Codes:
        """Only the people of held and barred messages look different to different readers."""
        codes = self.codes[: len(matrix)].copy()
        if len(special := np.flatnonzero(readable != self.is_open[: len(matrix)])):
            rows = _with_same_people(field, matrix, special)
            codes[rows] = self._codes_among(field, matrix, rows, readable)
        return codes

    def _codes_among(self, field: Field, matrix: Matrix, rows: Rows, readable: Mask) -> Codes:
        """The rows must be all those of some people."""
        unknown, known, is_read = len(field.groups), self.rows[rows], readable[rows]
        people, is_held = matrix.sender[rows], matrix.held[rows].any()
        if field.about == Field.About.PERSON:
            owners = np.unique(np.where(people > 0, people, -1 - rows), return_inverse=True)[1]
        else:
            owners = np.arange(len(rows))
        keys = np.where(
            is_read & (known["rank"] > 0), known["rank"].astype(np.int64) << 8 | known["own"], unknown
        )
        last_open, last = np.full((2, len(rows)), unknown, np.int64)
        np.maximum.at(last_open, owners[~is_held], keys[~is_held])
        np.maximum.at(last, owners, keys)
        return np.where(is_read, np.where(is_held, last[owners], last_open[owners]) & 255, unknown).astype(
            np.int8
        )


_columns: dict[int, _Column] = {}  # by field
_lock = threading.Lock()


def codes_of(field: Field, matrix: Matrix, readable: Mask) -> Codes:
    """`readable` is all that the reader may see, and not just their selection. Other rows are unknown."""
    with _lock:
        return _current_column(field, matrix).codes_for(field, matrix, readable)


def follow_fields() -> None:
    """Spares the next filter or table from reading all the values that have come since the last one."""
    for field in all_fields():
        if Value.objects.filter(field=field).exists():
            matrix = current_matrix()
            with _lock:
                _current_column(field, matrix)


def _current_column(field: Field, matrix: Matrix) -> _Column:
    version = matrix.folder, field.about, field.kind, field.choices, field.bands
    column = _columns.get(field.pk)
    if column is None or column.version != version:
        column = _columns[field.pk] = _Column(version)
    column.catch_up(field, matrix)
    return column


def _with_same_people(field: Field, matrix: Matrix, rows: Rows, *former_senders: NDArray) -> Rows:
    mask = np.zeros(len(matrix), bool)
    if field.about == Field.About.PERSON:
        senders = np.concatenate([matrix.sender[rows], *former_senders])
        is_theirs = np.zeros(senders.max() + 2, bool)  # The last stands for all later senders.
        is_theirs[senders[senders > 0]] = True
        mask = is_theirs.take(matrix.sender, mode="clip")
    mask[rows] = True
    return np.flatnonzero(mask)


def _read_values(field: Field, matrix: Matrix, rows: Rows) -> tuple[NDArray[np.int32], Codes]:
    """For each of these sorted rows, the rank and the code of its own value."""
    if len(rows) > max(CHUNK_ROWS, LARGEST_LISTED_SHARE * len(matrix)):
        chosen = Q(field=field)
    else:
        # If the query named the field, SQLite would go through all of that field's values.
        chosen = among(np.unique(matrix.message_id[rows]), "message_id")
    values = Value.objects.filter(chosen).values_list("message", "field", "value").iterator(CHUNK_ROWS)

    @cache
    def code_of(text: str) -> int:
        return field.groups.index(group) if (group := field.group_of(text)) else len(field.groups)

    own_id = field.pk
    pairs = ((pk, code_of(text)) for pk, field_id, text in values if field_id == own_id)
    message_ids, codes = np.fromiter(pairs, np.dtype((np.int64, 2))).T
    found = matrix.rows_of(message_ids)
    at = np.searchsorted(rows, found).clip(max=len(rows) - 1)
    is_asked = rows[at] == found
    ranks, own = np.zeros(len(rows), np.int32), np.zeros(len(rows), np.int8)
    ranks[at[is_asked]], own[at[is_asked]] = np.flatnonzero(is_asked) + 1, codes[is_asked]
    return ranks, own
