"""A category's fitted model: a few numbers for each word. The web process may import this module."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

METHODS = ("default", "paper", "keywords")
MOST_CATEGORIES = 500  # In an installation, or in one run on files.
PRIOR_ODDS = (-4.0, 0.3)  # The log-odds of a typical message without a keyword match, and with one.
USUAL_SHARE = 0.05
PADDING_WORDS = 4  # This keeps a message of one word from getting an extreme score.
_SMALL_BAG = 100_000  # Words. Under this, scoring every row again is quicker than picking out some.


def damping(word_counts: np.ndarray) -> np.ndarray:
    """What the sum over a message's words is divided by, so that length alone does not win."""
    return np.sqrt(word_counts + PADDING_WORDS, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class WordModel:
    """Scores a message as a bias plus the weights of its distinct words, damped by their number.

    Messages with a keyword match are ranked apart from the others, and different words matter in each group.
    So `weights` [2, words] and `biases` [2] have a row for the unmatched and one for the matched. The columns
    belong to `word_ids`, which is sorted, and any other word weighs nothing. `relevance` [words] is used to
    suggest keywords, and plays no part in the score. `share` is the part of all messages that is expected to
    belong.
    """

    word_ids: np.ndarray
    weights: np.ndarray
    biases: np.ndarray
    relevance: np.ndarray
    damped: bool = True
    share: float = USUAL_SHARE
    _tables: list[np.ndarray] = field(default_factory=list, init=False, repr=False)

    @classmethod
    def from_weights(
        cls,
        weights: np.ndarray,
        biases: Sequence[float] | np.ndarray,
        relevance: np.ndarray | None = None,
        damped: bool = True,
        share: float = USUAL_SHARE,
    ) -> "WordModel":
        """From arrays indexed by word id. One row of weights serves both groups."""
        weights = np.broadcast_to(weights, (2, weights.shape[-1])).astype(np.float32)
        used = np.flatnonzero(weights.any(axis=0)).astype(np.int32)
        relevance = (weights[0] if relevance is None else relevance)[used].astype(np.float32)
        return cls(used, weights[:, used], np.asarray(biases, dtype=np.float32), relevance, damped, share)

    def score(self, bag: sparse.csr_matrix, matches: np.ndarray) -> np.ndarray:
        """Log-odds, float32 [messages], for a bag of ones [messages, words] and its keyword matches."""
        table, matched = self._table(bag.shape[1]), np.flatnonzero(matches)
        scores = (bag @ table[0]).astype(np.float32, copy=False)
        is_small = bag.nnz < _SMALL_BAG
        scores[matched] = (bag @ table[1])[matched] if is_small else bag[matched] @ table[1]
        if self.damped:
            scores /= damping(np.diff(bag.indptr))
        scores += self.biases[0]
        scores[matched] += self.biases[1] - self.biases[0]
        return scores

    def shares(self, word_ids: Sequence[int] | np.ndarray, matched: bool = False) -> np.ndarray:
        """What each of one message's distinct words adds to its score. With the bias, they total it."""
        wanted = np.asarray(word_ids, dtype=np.int64)
        places = np.searchsorted(self.word_ids, wanted)
        known = places < len(self.word_ids)
        known[known] = self.word_ids[places[known]] == wanted[known]
        shares = np.zeros(len(wanted))
        shares[known] = self.weights[int(matched), places[known]]
        return shares / damping(np.array(len(wanted))) if self.damped else shares

    def top_words(self, n: int) -> tuple[np.ndarray, np.ndarray]:
        """The ids and strengths of the `n` words most relevant to the category, strongest first."""
        best = np.argsort(-self.relevance, kind="stable")[:n]
        best = best[self.relevance[best] > 0]
        return self.word_ids[best], self.relevance[best]

    def renumbered(self, new_ids: Sequence[int] | np.ndarray) -> "WordModel":
        """The same model over another vocabulary, in which word i is `new_ids[i]`."""
        ids = np.asarray(new_ids, dtype=np.int32)[self.word_ids]
        order = np.argsort(ids, kind="stable")
        return replace(
            self, word_ids=ids[order], weights=self.weights[:, order], relevance=self.relevance[order]
        )

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        values = np.vstack([self.weights, self.relevance])
        # Weights hardly compress, and trying takes longer than scoring.
        np.savez(
            file, ids=self.word_ids, values=values, biases=self.biases, damped=self.damped, share=self.share
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> "WordModel":
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            values, share = arrays["values"], float(arrays.get("share", USUAL_SHARE))
            return cls(arrays["ids"], values[:2], arrays["biases"], values[2], bool(arrays["damped"]), share)

    def _table(self, width: int) -> np.ndarray:
        """The weights by word id. It is kept, with room for the words that later batches will bring."""
        table = self._tables[0] if self._tables else None
        if table is None or table.shape[1] < width:
            table = np.zeros((2, max(width * 9 // 8, self.word_ids.max(initial=0) + 1)), dtype=np.float32)
            table[:, self.word_ids] = self.weights
            self._tables[:] = [table]
        return table[:, :width]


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
