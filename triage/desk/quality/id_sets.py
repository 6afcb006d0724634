"""A set of messages as a few bytes: one bit for each id, compressed."""

import zlib

import numpy as np

from triage.categories.matrix.arrays import Mask, Matrix


def packed(matrix: Matrix, mask: Mask) -> bytes:
    ids = matrix.message_id[mask]
    bits = np.zeros(ids.max(initial=0) + 1, bool)
    bits[ids] = True
    return zlib.compress(np.packbits(bits).tobytes(), 1)


def unpacked(matrix: Matrix, data: bytes | memoryview | None) -> Mask:
    octets = np.frombuffer((zlib.decompress(data) if data else b"") + b"\0", np.uint8)
    return np.unpackbits(octets).view(bool).take(matrix.message_id, mode="clip")
