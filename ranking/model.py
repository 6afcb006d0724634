"""A fitted category: a few numbers for each word. Light enough for the web process."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse


@dataclass(frozen=True, eq=False)
class WordModel:
    """Scores a message by its distinct words:

        bias + match_bonus * matched + sum(weights) / sqrt(1 + sum(masses))

    `word_ids`, `weights` and `masses` are parallel. Any other word weighs nothing. A word's mass is how
    much it dilutes the others, so that a long message does not win by its length alone. `telling` says how
    much each word speaks for the category across all messages; it plays no part in the score.
    """

    word_ids: np.ndarray
    weights: np.ndarray
    masses: np.ndarray
    telling: np.ndarray
    bias: float = 0.0
    match_bonus: float = 0.0
    _tables: dict[int, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_weights(
        cls,
        weights: np.ndarray,
        masses: np.ndarray | None = None,
        telling: np.ndarray | None = None,
        bias: float = 0.0,
        match_bonus: float = 0.0,
    ) -> "WordModel":
        """From arrays indexed by word id."""
        masses = np.zeros(len(weights)) if masses is None else masses
        telling = weights if telling is None else telling
        used = np.flatnonzero((weights != 0) | (masses != 0))
        weights, masses, telling = (values[used].astype(np.float32) for values in (weights, masses, telling))
        return cls(used.astype(np.int32), weights, masses, telling, float(bias), float(match_bonus))

    def score(self, bag: sparse.csr_matrix, matches: np.ndarray) -> np.ndarray:
        """Log-odds, float32 [messages], for a bag of ones [messages, words] and its keyword matches."""
        weights, masses = self._table(bag.shape[1])
        scores = bag @ weights
        scores /= np.sqrt(1 + bag @ masses)
        scores += np.float32(self.match_bonus) * matches + np.float32(self.bias)
        return scores.astype(np.float32, copy=False)

    def shares(self, word_ids: Sequence[int] | np.ndarray) -> np.ndarray:
        """What each of one message's distinct words adds to its score."""
        wanted = np.asarray(word_ids, dtype=np.int64)
        places = np.searchsorted(self.word_ids, wanted)
        known = places < len(self.word_ids)
        known[known] = self.word_ids[places[known]] == wanted[known]
        shares = np.zeros(len(wanted))
        shares[known] = self.weights[places[known]] / np.sqrt(1 + self.masses[places[known]].sum())
        return shares

    def telling_words(self, n: int) -> tuple[np.ndarray, np.ndarray]:
        """The ids and strengths of up to `n` words that speak most for the category, strongest first."""
        best = np.argsort(-self.telling, kind="stable")[:n]
        best = best[self.telling[best] > 0]
        return self.word_ids[best], self.telling[best]

    def renumbered(self, new_ids: Sequence[int] | np.ndarray) -> "WordModel":
        """The same model over another vocabulary, in which word i is `new_ids[i]`."""
        ids = np.asarray(new_ids, dtype=np.int32)[self.word_ids]
        order = np.argsort(ids, kind="stable")
        weights, masses, telling = self.weights[order], self.masses[order], self.telling[order]
        return replace(self, word_ids=ids[order], weights=weights, masses=masses, telling=telling)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        values = np.stack([self.weights, self.masses, self.telling])
        np.savez_compressed(file, ids=self.word_ids, values=values, terms=[self.bias, self.match_bonus])
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> "WordModel":
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            weights, masses, telling = arrays["values"]
            return cls(arrays["ids"], weights, masses, telling, *arrays["terms"].tolist())

    def _table(self, width: int) -> np.ndarray:
        """Weights and masses by word id. The last table is kept, since messages are scored in blocks."""
        if (table := self._tables.get(width)) is None:
            table = np.zeros((2, width), dtype=np.float32)
            inside = self.word_ids < width
            table[:, self.word_ids[inside]] = self.weights[inside], self.masses[inside]
            self._tables.clear()
            self._tables[width] = table
        return table


def keyword_first(scores: np.ndarray, matches: np.ndarray, top: int | None = None) -> np.ndarray:
    """Rows from best to worst: keyword matches, then the rest, each by score. Ties keep their order.

    >>> keyword_first(np.array([0.9, 0.1, 0.5, 0.5]), np.array([False, True, False, False])).tolist()
    [1, 0, 2, 3]
    """
    matches = np.asarray(matches, dtype=bool)
    wanted = len(scores) if top is None else top
    groups = []
    for rows in (np.flatnonzero(matches), np.flatnonzero(~matches)):
        if 0 < wanted < len(rows):
            rows = rows[scores[rows] >= np.partition(scores[rows], -wanted)[-wanted]]
        groups.append(rows[np.argsort(-scores[rows], kind="stable")[:wanted]] if wanted else rows[:0])
        wanted -= len(groups[-1])
    return np.concatenate(groups)
