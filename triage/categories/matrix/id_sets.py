"""Large sets of messages: as a few bytes to store, and as a condition that is quick to ask for."""

import zlib

import numpy as np
from django.db.models import Q
from django.db.models.expressions import RawSQL
from numpy.typing import ArrayLike, NDArray

from triage.categories.matrix.arrays import Mask, Matrix


def packed(matrix: Matrix, rows: NDArray) -> bytes:
    """One bit for each id, compressed. `rows` is a mask or a list."""
    ids = matrix.message_id[rows]
    bits = np.zeros(ids.max(initial=0) + 1, bool)
    bits[ids] = True
    return zlib.compress(np.packbits(bits).tobytes(), 1)


def unpacked(matrix: Matrix, data: bytes | memoryview | None) -> Mask:
    return contains(data, matrix.message_id)


def contains(data: bytes | memoryview | None, message_ids: NDArray) -> Mask:
    return _bits(data).take(message_ids, mode="clip")


def ids_in(data: bytes | memoryview) -> NDArray[np.intp]:
    return np.flatnonzero(_bits(data))


def _bits(data: bytes | memoryview | None) -> Mask:
    """The last is never set, and stands for all higher ids."""
    octets = np.frombuffer((zlib.decompress(data) if data else b"") + b"\0", np.uint8)
    return np.unpackbits(octets).view(bool)


def among(message_ids: ArrayLike, field: str = "pk") -> Q:
    """Exactly these distinct ids. A range and its gaps are far quicker to ask for than a long list."""
    ids = np.asarray(message_ids, np.int64)
    if not len(ids) or np.ptp(ids) >= 1.5 * len(ids):
        return _listed(ids, field)
    first, last = int(ids.min()), int(ids.max())
    is_gap = np.ones(last + 1 - first, bool)
    is_gap[ids - first] = False
    return Q(**{f"{field}__gte": first, f"{field}__lte": last}) & ~_listed(
        first + np.flatnonzero(is_gap), field
    )


def _listed(ids: NDArray[np.int64], field: str) -> Q:
    """Django takes longer to prepare a parameter than the database takes to find its row."""
    return Q(**{f"{field}__in": RawSQL(",".join(map(str, ids.tolist())), ()) if len(ids) else []})
