"""What a sentence encoder adds to the screen: whether a text lies nearer to reports or to ordinary texts."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from lexicons.screening import shipped_examples, shipped_version
from ranking.encoder import Encoder

NEIGHBOURS = 5
LOG_ODDS_PER_COSINE = 16
STEPS = 127  # Vectors are kept as eight-bit numbers, which takes a quarter of the room.
BLOCK = 200


@dataclass(frozen=True, eq=False)
class Meanings:
    """The examples' unit vectors: float32 [examples, width]."""

    reports: np.ndarray
    ordinary: np.ndarray

    @classmethod
    def of(cls, encoder: Encoder, texts: Sequence[str], is_report: np.ndarray) -> "Meanings":
        """`is_report` covers the shipped examples and then `texts`."""
        vectors = np.vstack([_shipped_vectors(encoder), _rounded(encoder.embed(texts))]) / np.float32(STEPS)
        return cls(vectors[is_report], vectors[~is_report])

    def log_odds(self, vectors: np.ndarray) -> np.ndarray:
        """What to add to each text's log-odds of being a report."""
        blocks = np.array_split(vectors, len(vectors) // BLOCK + 1)
        margins = [_nearness(block, self.reports) - _nearness(block, self.ordinary) for block in blocks]
        return LOG_ODDS_PER_COSINE * np.concatenate(margins)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, _rounded(self.reports), _rounded(self.ordinary))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Meanings":
        with np.load(io.BytesIO(data)) as saved:
            return cls(*(vectors / np.float32(STEPS) for vectors in saved.values()))


def _nearness(vectors: np.ndarray, examples: np.ndarray) -> np.ndarray:
    return np.partition(vectors @ examples.T, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:].mean(axis=1)


def _rounded(vectors: np.ndarray) -> np.ndarray:
    return np.rint(vectors * STEPS).astype(np.int8)


def _shipped_vectors(encoder: Encoder) -> np.ndarray:
    """They take half a minute to work out, so they are kept beside the encoder and go when it is replaced."""
    path = encoder.folder / f"screen-{shipped_version()[:16]}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.load(path)
    vectors = _rounded(encoder.embed([text for text, _kind in shipped_examples()]))
    with suppress(OSError):
        np.save(path, vectors)
    return vectors
