"""Splits messages into parts and folds, so that no model is tested on a sender or text it has seen."""

import hashlib
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from lexicons.errors import InputError
from lexicons.words import split_words
from ranking.lab.examples import Examples
from ranking.lab.results import CROSS_VALIDATION, DEVELOPMENT, TEST
from ranking.lab.settings import Settings

LARGE_GROUP = 0.05  # A group with this share of the messages would swamp the development or test part.


def wordings_of(texts: Sequence[str]) -> list[str]:
    """Equal for texts that differ only in case, accents, spacing or punctuation."""
    return [" ".join(split_words(text)) or text for text in texts]


def groups_of(examples: Examples, wordings: Sequence[str]) -> np.ndarray:
    """Each message's group. A shared sender or wording joins two messages, and their groups too."""
    pairs = []
    for keys in (wordings, examples.senders, examples.copies):
        first: dict[str, int] = {}
        pairs += [(row, first.setdefault(key, row)) for row, key in enumerate(keys) if key]
    ends = np.array(pairs, int).reshape(-1, 2).T
    graph = sparse.coo_matrix((np.ones(len(pairs)), tuple(ends)), shape=(len(wordings),) * 2)
    return connected_components(graph, directed=False)[1]


def draws_of(wordings: Sequence[str], groups: np.ndarray, seed: int) -> np.ndarray:
    """A number from 0 to 1 for each group, drawn from the seed and its first message's wording.

    So a group keeps its part when more messages are labelled, and the final test stays unseen.
    """
    firsts = np.unique(groups, return_index=True)[1]
    digests = (hashlib.sha256(f"{seed} {wordings[row]}".encode(errors="replace")).digest() for row in firsts)
    return np.array([int.from_bytes(digest[:6]) for digest in digests]) / 256**6


def parts_of(groups: np.ndarray, draws: np.ndarray, settings: Settings) -> np.ndarray:
    parts = np.full(len(draws), CROSS_VALIDATION, np.int8)
    parts[draws < settings.test / 100] = TEST
    parts[draws >= 1 - settings.development / 100] = DEVELOPMENT
    parts[np.bincount(groups) > max(LARGE_GROUP * len(groups), 10)] = CROSS_VALIDATION
    return parts[groups]


def folds_of(groups: np.ndarray, actual: np.ndarray, draws: np.ndarray, count: int) -> np.ndarray:
    """Each group, largest first, joins the fold that has least of its labels, and then fewest messages."""
    tallies = np.zeros((len(draws), actual.max(initial=0) + 1))
    np.add.at(tallies, (groups, actual), 1)
    sizes = tallies.sum(axis=1)
    if (found := np.count_nonzero(sizes)) < count:
        raise InputError(
            f"Repeats and each sender's messages stay together, which leaves {found} groups for "
            f"{count} folds. Use fewer folds or more messages."
        )
    shares = tallies / np.maximum(tallies.sum(axis=0), 1)
    filled, folds = np.zeros((count, tallies.shape[1])), np.zeros(len(draws), int)
    for group in np.lexsort((draws, -sizes))[:found]:
        folds[group] = np.lexsort((filled.sum(axis=1), filled @ shares[group]))[0]
        filled[folds[group]] += shares[group]
    return folds[groups]
