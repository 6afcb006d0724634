"""A set of categories for each row of the matrix, kept as bits. No other file needs to know that."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

PLANE_BITS = 64
# Position 0 is no category's. It marks a set that is not empty, so a view of the matrix that is too old
# to know of a category, or of its plane, still sees that a message is held.
NOT_EMPTY = 0

Plane = NDArray[np.uint64]
Positions = Mapping[int, int]  # by category id


def positions_of(category_ids: Iterable[int]) -> Positions:
    return {pk: position for position, pk in enumerate(category_ids, NOT_EMPTY + 1)}


def plane_count(categories: int) -> int:
    return categories // PLANE_BITS + 1


@dataclass(frozen=True, eq=False)
class CategorySets:
    """Each plane has 64 bits for every row. Up to 63 categories need only one.

    >>> sets = CategorySets.of([(0, 7), (2, 7), (2, 90)], 3, positions_of(range(100)))
    >>> sets.has(90).tolist(), sets.any().tolist(), sets[np.array([2, 1])].tolist()
    ([False, False, True], [True, False, True], [[7, 90], []])
    """

    planes: Sequence[Plane]
    positions: Positions

    @classmethod
    def of(cls, members: Sequence[tuple[int, int]], length: int, positions: Positions) -> Self:
        """`members` are pairs of a row and a category's id."""
        planes = np.zeros((plane_count(len(positions)), length), np.uint64)
        rows = np.array([row for row, _ in members], np.intp)
        plane, bit = np.divmod(np.array([positions[pk] for _, pk in members], np.intp), PLANE_BITS)
        np.bitwise_or.at(planes, (plane, rows), np.uint64(1) << bit.astype(np.uint64))
        planes[0, rows] |= np.uint64(1 << NOT_EMPTY)
        return cls(list(planes), positions)

    def __getitem__(self, rows: NDArray | list[int]) -> "CategorySets":
        return CategorySets([plane[rows] for plane in self.planes], self.positions)

    def any(self) -> NDArray[np.bool_]:
        """The rows whose set is not empty."""
        return self.planes[0] != 0

    def has(self, *category_ids: int) -> NDArray[np.bool_]:
        """The rows whose set has at least one of these."""
        wanted: dict[int, int] = defaultdict(int)
        for pk in self.positions.keys() & category_ids:
            plane, bit = divmod(self.positions[pk], PLANE_BITS)
            wanted[plane] |= 1 << bit
        found = self._has_bits(*wanted.popitem()) if wanted else np.zeros(len(self.planes[0]), bool)
        for plane, bits in wanted.items():
            found |= self._has_bits(plane, bits)
        return found

    def equal_to(self, one: "CategorySets") -> NDArray[np.bool_]:
        """The rows whose set is that of `one`, which is a single row of the same matrix."""
        return np.logical_and.reduce([a == b for a, b in zip(self.planes, one.planes, strict=True)])

    def tolist(self) -> list[list[int]]:
        """The category ids in each row."""
        id_at = {position: pk for pk, position in self.positions.items()}
        octets = np.stack(self.planes, axis=1).astype("<u8").view(np.uint8)
        ids: list[list[int]] = [[] for _ in octets]
        for row, position in np.argwhere(np.unpackbits(octets, axis=1, bitorder="little")).tolist():
            if position in id_at:
                ids[row].append(id_at[position])
        return ids

    def _has_bits(self, plane: int, bits: int) -> NDArray[np.bool_]:
        # Writing straight into a mask spares a copy of the plane.
        mask = np.empty(len(self.planes[plane]), bool)
        return np.bitwise_and(self.planes[plane], np.uint64(bits), out=mask, casting="unsafe")
