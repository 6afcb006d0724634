"""Counts by a field. Every table that is split by a field is made here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.fields.columns import codes_of
from triage.fields.disclosure import SMALLEST_SHOWN, hide_small
from triage.fields.models import Field, Group, Value, all_fields, unknown_group
from triage.fields.values import people_of


@dataclass(frozen=True)
class Table:
    """Each row has a count for each group. None is a hidden count."""

    field: Field
    groups: list[Group]
    total: list[int | None]
    rows: list[list[int | None]]

    @property
    def values(self) -> list[str]:
        return [group.value for group in self.groups]


class Split:
    """One field over all that a reader may see, from `visible_rows` or `unrestricted_rows`."""

    def __init__(self, field: Field, matrix: Matrix, readable: Mask) -> None:
        self.field, self.people = field, people_of(matrix)
        self.groups = [*field.groups, unknown_group()]
        self.codes = codes_of(field, matrix, readable)
        sizes = self.people_in(np.flatnonzero(readable))
        self.is_used = bool(sizes[:-1].any())
        # Empty groups would only force other counts to be hidden. But they stay while a group is rare, to
        # hide which it is, and while there is only one, which would tell everyone's value.
        filled = sizes[sizes > 0]
        if len(filled) >= (2 if self.is_used else 1) and filled.min() >= SMALLEST_SHOWN:
            self.groups = [group for group, size in zip(self.groups, sizes, strict=True) if size]
            self.codes = np.where(readable, (np.cumsum(sizes > 0) - 1)[self.codes], 0).astype(np.int8)

    def messages_in(self, rows: Rows) -> NDArray[np.intp]:
        return np.bincount(self.codes[rows], minlength=len(self.groups))

    def people_in(self, rows: Rows) -> NDArray[np.intp]:
        width = len(self.groups)
        pairs = np.sort(self.people[rows] * width + self.codes[rows])
        return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % width, minlength=width)

    def table(
        self,
        whole: Rows,
        parts: Sequence[Rows] = (),
        *,
        total: list[int | None] | None = None,
    ) -> Table:
        """Counts the messages in `whole` and in each of its parts, such as categories.

        Give the `total` if `whole` is a row of another table, which has settled what is hidden of it.
        """
        is_unknown = [not group.value for group in self.groups]
        total = total or hide_small(self.messages_in(whole), self.people_in(whole), spare=is_unknown)[0]
        if not parts:
            return Table(self.field, self.groups, total, [])
        # A hidden total could be added up from its column.
        is_hidden = [cell is None for cell in total]
        counts, people = list(map(self.messages_in, parts)), list(map(self.people_in, parts))
        return Table(
            self.field, self.groups, total, hide_small(counts, people, also=is_hidden, spare=is_unknown)
        )


def used_splits(matrix: Matrix, readable: Mask) -> list[Split]:
    """For each field that is known of some readable message."""
    filled = [field for field in all_fields() if Value.objects.filter(field=field).exists()]
    return [split for field in filled if (split := Split(field, matrix, readable)).is_used]
