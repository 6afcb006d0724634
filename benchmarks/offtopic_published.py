"""The features that Shahzad and Wali (2022) compare. Each pair is judged alone."""

from collections.abc import Sequence

import numpy as np

from ranking.encoder import unit_rows
from ranking.offtopic.evidence import TextSpace

GRID_SIDE = 6


def movers_distance(grid: np.ndarray) -> float:
    """The relaxed word mover's distance: each word travels to the nearest word of the other text.

    `grid` holds the cosines of unit word vectors, [question words, reply words].
    """
    distances = np.sqrt((2 - 2 * grid).clip(0))
    return float(max(distances.min(axis=0).mean(), distances.min(axis=1).mean()))


def resized(grid: np.ndarray) -> np.ndarray:
    """The grid as a square of fixed size, in which each cell keeps the best likeness that it covers."""
    for axis, size in enumerate(grid.shape):
        grid = np.maximum.reduceat(grid, np.arange(GRID_SIDE) * size // GRID_SIDE, axis=axis)
    return grid


def published_features(
    space: TextSpace, prompts: Sequence[str], replies: Sequence[str]
) -> dict[str, np.ndarray]:
    """For each method, its features [pairs, n]."""
    corpus = space.learnt.corpus
    words = space.words
    if words is None:
        words = unit_rows(space.learnt.word_terms @ space.learnt.axes)
    words = unit_rows(words - words.mean(axis=0))  # What all words share says nothing of a topic.
    idf = np.log((1 + len(corpus)) / (1 + corpus.bag.getnnz(axis=0)))[: len(words)]
    questions, answers = space.rows(prompts), space.rows(replies)

    def words_of(row: int) -> np.ndarray:
        ids = corpus.ids[corpus.offsets[row] : corpus.offsets[row + 1]]
        return words[ids] if len(ids) else np.zeros_like(words[:1])

    def cosines(vectors: np.ndarray) -> np.ndarray:
        return (vectors[questions] * vectors[answers]).sum(axis=1, keepdims=True)

    grids = [
        words_of(question) @ words_of(answer).T for question, answer in zip(questions, answers, strict=True)
    ]
    bag = space.bag[:, : len(words)]
    features = {
        "word mover's distance": np.array([[movers_distance(grid)] for grid in grids]),
        "averaged embeddings": cosines(unit_rows(bag @ words)),
        "idf-weighted embeddings": cosines(unit_rows(bag @ (words * idf[:, None]))),
    }
    features["the three together"] = np.hstack(list(features.values()))
    features["similarity grid"] = np.array([resized(grid).ravel() for grid in grids])
    if space.sentences is not None:
        features["twin encoder, difference"] = np.abs(space.sentences[questions] - space.sentences[answers])
        features["twin encoder, cosine"] = cosines(space.sentences)
    return features
