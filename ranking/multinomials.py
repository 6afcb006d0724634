"""The models that are pooled. Each is P(word | class) as [2, words], with the negative class first."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse


def frequencies_of(counts: np.ndarray) -> np.ndarray:
    counts = np.maximum(counts, 1e-9)
    return counts / counts.sum()


def expert_member(
    keywords: Sequence[int] | np.ndarray,
    frequencies: np.ndarray,
    keyword_mass: float = 0.5,
    polarity: float = 100,
) -> np.ndarray:
    """Keywords make up `keyword_mass` of the positive class, and `polarity` times less of the negative."""
    listed = np.zeros(len(frequencies))
    listed[np.asarray(keywords, dtype=int)] = 1
    others = frequencies * (1 - listed)
    if not listed.any() or not others.any():
        return np.tile(frequencies, (2, 1))
    mass = np.array([[keyword_mass / polarity], [keyword_mass]])
    return mass * listed / listed.sum() + (1 - mass) * others / others.sum()


def learned_member(bag: sparse.csr_matrix, positive: np.ndarray, pseudo_counts: np.ndarray) -> np.ndarray:
    counts = np.stack([~positive, positive]).astype(float) @ bag + pseudo_counts
    return counts / counts.sum(axis=1, keepdims=True)


def log_odds(member: np.ndarray) -> np.ndarray:
    return np.log(member[1] / member[0])
