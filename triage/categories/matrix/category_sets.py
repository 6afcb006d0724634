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
Group = tuple[list[int], list[int]]  # some rows, and the ids of the categories that each of them has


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

    @classmethod
    def of_groups(cls, groups: Iterable[Group], length: int, positions: Positions) -> Self:
        """This is quicker than `of` where many rows have the same large set."""
        planes = np.zeros((plane_count(len(positions)), length), np.uint64)
        for rows, category_ids in groups:
            for plane, bits in _bits_by_plane(category_ids, positions).items():
                planes[plane, rows] |= np.uint64(bits)
                planes[0, rows] |= np.uint64(1 << NOT_EMPTY)
        return cls(list(planes), positions)

    def __or__(self, other: "CategorySets") -> "CategorySets":
        return CategorySets([a | b for a, b in zip(self.planes, other.planes, strict=True)], self.positions)

    def __sub__(self, other: "CategorySets") -> "CategorySets":
        planes = [a & ~b for a, b in zip(self.planes, other.planes, strict=True)]
        planes[0] &= ~np.uint64(1 << NOT_EMPTY)
        planes[0][np.any(planes, axis=0)] |= np.uint64(1 << NOT_EMPTY)
        return CategorySets(planes, self.positions)

    def __getitem__(self, rows: NDArray | list[int] | slice) -> "CategorySets":
        return CategorySets([plane[rows] for plane in self.planes], self.positions)

    def any(self) -> NDArray[np.bool_]:
        """The rows whose set is not empty."""
        return self.planes[0] != 0

    def has(self, *category_ids: int) -> NDArray[np.bool_]:
        """The rows whose set has at least one of these."""
        wanted = _bits_by_plane(category_ids, self.positions)
        found = self._has_bits(*wanted.popitem()) if wanted else np.zeros(len(self.planes[0]), bool)
        for plane, bits in wanted.items():
            found |= self._has_bits(plane, bits)
        return found

    def has_all(self, *category_ids: int) -> NDArray[np.bool_]:
        """The rows whose set has every one of these."""
        found = np.full(len(self.planes[0]), self.positions.keys() >= set(category_ids))
        for plane, bits in _bits_by_plane(category_ids, self.positions).items():
            found &= self.planes[plane] & np.uint64(bits) == np.uint64(bits)
        return found

    def has_each(self, category_ids: Sequence[int], rows: NDArray, places: NDArray) -> NDArray[np.bool_]:
        """For pairs of a row and a place in `category_ids`, whether the row's set has that category."""
        positions = np.array([self.positions.get(pk, -1) for pk in category_ids], np.int16)[places]
        found = np.zeros(len(rows), bool)
        for number, plane in enumerate(self.planes):
            here = np.flatnonzero(positions // PLANE_BITS == number)
            found[here] = plane[rows[here]] >> (positions[here] % PLANE_BITS).astype(np.uint64) & np.uint64(1)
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


def _bits_by_plane(category_ids: Iterable[int], positions: Positions) -> dict[int, int]:
    bits: dict[int, int] = defaultdict(int)
    for pk in positions.keys() & category_ids:
        plane, bit = divmod(positions[pk], PLANE_BITS)
        bits[plane] |= 1 << bit
    return bits
