"""Orders of rows. Each gives a row a sort key that no other row has, and a higher key comes first."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from triage.categories.matrix.arrays import Mask, Matrix, Rows, row_blocks

Keys = NDArray[np.uint64]

ID_BITS = 30
LAST_SECOND = 2**33 - 1
SAMPLE_STEP = 61


class Order(ABC):
    @abstractmethod
    def keys(self, rows: Rows) -> Keys: ...

    @abstractmethod
    def rivals(self, row: int) -> Mask:
        """This row and all that come before it, and maybe some more. It is far quicker than their keys."""

    def first(self, mask: Mask, limit: int | None, below: int | None = None) -> Rows:
        """The mask's first rows, or the first of those whose keys are below a given one."""
        if limit:
            # If a sample fills the page, no row that comes after the sample's page can be on the real one.
            sample = np.flatnonzero(mask[::SAMPLE_STEP]) * SAMPLE_STEP
            if len(page := self._first_of(sample, limit, below)) == limit:
                mask = mask & self.rivals(page[-1])
        leaders = [self._first_of(rows, limit, below) for rows in row_blocks(mask)]
        return leaders[0] if len(leaders) == 1 else self._first_of(np.concatenate(leaders), limit, None)

    def _first_of(self, rows: Rows, limit: int | None, below: int | None) -> Rows:
        return rows[best(self.keys(rows), limit, below)]


@dataclass(frozen=True)
class ByScore(Order):
    matrix: Matrix
    scores: NDArray[np.float32]
    tiers: NDArray[np.uint8] | None = None

    def keys(self, rows: Rows) -> Keys:
        tiers = None if self.tiers is None else self.tiers[rows]
        return ranked_keys(self.matrix.message_id[rows], self.scores[rows], tiers)

    def rivals(self, row: int) -> Mask:
        mask = self.scores >= self.scores[row]
        if self.tiers is None:
            return mask
        return (mask & (self.tiers == self.tiers[row])) | (self.tiers > self.tiers[row])


@dataclass(frozen=True)
class ByDate(Order):
    matrix: Matrix
    oldest_first: bool = False

    def keys(self, rows: Rows) -> Keys:
        seconds = self.matrix.received[rows].clip(0, LAST_SECOND)
        keys = ((seconds << ID_BITS) | self.matrix.message_id[rows]).view(np.uint64)
        return ~keys if self.oldest_first else keys

    def rivals(self, row: int) -> Mask:
        received = self.matrix.received
        if not 0 < received[row] < LAST_SECOND:  # All such dates have one key.
            return np.ones(len(received), bool)
        return received <= received[row] if self.oldest_first else received >= received[row]


def ranked_keys(message_ids: NDArray, scores: NDArray[np.float32], tiers: NDArray | None = None) -> Keys:
    """A higher key comes first. Keys sort by tier (0 to 3), then by score, then oldest first."""
    bits = scores.view(np.int32)
    # Flipping the sign bit, and all the others of a negative, makes floats sort as integers do.
    ordered = (bits ^ ((bits >> 31) | np.int32(-(2**31)))).view(np.uint32).astype(np.uint64)
    keys = (ordered << ID_BITS) | (2**ID_BITS - 1 - message_ids).view(np.uint64)
    return keys if tiers is None else keys | (tiers.astype(np.uint64) << (ID_BITS + 32))


def best(keys: Keys, limit: int | None, below: int | None = None) -> Rows:
    """The positions of the highest keys, highest first."""
    positions = np.arange(len(keys)) if below is None else np.flatnonzero(keys < np.uint64(below))
    if limit is not None and len(positions) > limit:
        candidates = keys if below is None else keys[positions]
        positions = positions[candidates >= np.partition(candidates, -limit)[-limit]]
    return positions[np.argsort(keys[positions])[::-1]]
