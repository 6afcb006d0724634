"""A message as the screen sees it: its words, their runs of letters, and the parts of a report that it has.

Words are taken as written. Runs of letters read through misspellings without a guess at the right word.
"""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lexicons.corpus import Corpus
from lexicons.screening import part_finder
from lexicons.urgency_cues import GROUPS, cue_finder

COLUMNS = 2**20  # Words are hashed into these, so a stored screen holds no word of any message.
RUN_LENGTHS = (3, 4, 5)
STEM_LETTERS = 5
PAIR_REACH = 2
PART_REACH = 8  # Two parts count together when they start within this many words.
USUAL_WORDS = 8  # A longer message has more parts by chance, so each counts for less.
# The urgency cues that also speak for some kinds of report.
GRAVE_CUES = {"sexual_violence": ("abuse", "children", "exploitation"), "self_harm": ("self-harm",)}
_MIXER = 1_000_003


class Features(NamedTuple):
    """Each has a row for each message."""

    runs: sparse.csr_matrix
    words: sparse.csr_matrix
    pairs: sparse.csr_matrix
    parts: sparse.csr_matrix
    part_pairs: sparse.csr_matrix
    grave_cues: np.ndarray  # bool [messages, GRAVE_CUES]

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Features":
        corpus = Corpus.from_texts(texts)
        hashes = [_hashes(word) for word in corpus.words]
        terms, bounds = np.concatenate(hashes), np.cumsum([0, *map(len, hashes)])
        firsts_of_words = bounds[:-1]
        words, stems = (terms[firsts_of_words + at].astype(np.int64)[corpus.ids] for at in (0, 1))
        runs = np.delete(terms, np.append(firsts_of_words, firsts_of_words + 1))
        rows = np.repeat(np.arange(len(corpus)), np.diff(corpus.offsets))
        firsts, seconds = _neighbours(rows, np.arange(len(rows)), PAIR_REACH)
        pairs = (stems[firsts] * _MIXER + stems[seconds]) % COLUMNS
        return cls(
            _runs_of(corpus, runs, bounds - 2 * np.arange(len(bounds))),
            _marks(rows, words, (len(corpus), COLUMNS)),
            _marks(rows[firsts], pairs, (len(corpus), COLUMNS)),
            *_parts(corpus),
            cue_finder().counts(corpus)[:, [list(GROUPS).index(name) for name in GRAVE_CUES]] > 0,
        )


@lru_cache(maxsize=30_000)
def _hashes(word: str) -> np.ndarray:
    """Of the word, of its first letters, and then of each run of its letters."""
    edged = f"<{word}>"
    runs = {edged[at : at + length] for length in RUN_LENGTHS for at in range(len(edged) - length + 1)}
    terms = [f" {word}", word[:STEM_LETTERS], *sorted(runs)]
    return np.array([zlib.crc32(term.encode()) % COLUMNS for term in terms], np.int32)


def _runs_of(corpus: Corpus, runs: np.ndarray, bounds: np.ndarray) -> sparse.csr_matrix:
    """Word i has `runs[bounds[i]:bounds[i + 1]]`. The product is far quicker over only the columns in use."""
    columns, places = np.unique(runs, return_inverse=True)
    spelling = sparse.csr_matrix(
        (np.ones(len(runs), np.float32), places, bounds), (len(bounds) - 1, len(columns))
    )
    found = corpus.bag @ spelling
    return _present(
        sparse.csr_matrix((found.data, columns[found.indices], found.indptr), (len(corpus), COLUMNS))
    )


def _parts(corpus: Corpus) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """`husband` and `beats` say little alone and much together, in any of the languages."""
    finder = part_finder()
    found, count = finder.find(corpus), finder.group_count
    # Several cues of one group may match at the same word.
    starts, first = np.unique(
        found.start.astype(np.int64) * count + finder.groups[found.phrase], return_index=True
    )
    (starts, groups), rows = np.divmod(starts, count), found.row[first]
    parts = sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, groups)), (len(corpus), count)).sqrt()
    firsts, seconds = _neighbours(rows, starts, PART_REACH)
    low, high = np.sort([groups[firsts], groups[seconds]], axis=0)
    pairs = _marks(rows[firsts], low * count + high, (len(corpus), count**2))
    shares = np.sqrt(USUAL_WORDS / np.maximum(np.diff(corpus.offsets), USUAL_WORDS))
    scale = sparse.diags(shares, dtype=np.float32)
    return scale @ parts, scale @ pairs


def _neighbours(rows: np.ndarray, places: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """Each two items of one row whose places, which are sorted, differ by 1 to `reach`."""
    firsts, seconds = [np.empty(0, np.intp)], [np.empty(0, np.intp)]
    for step in range(1, len(places)):
        gaps = places[step:] - places[:-step]
        is_near = (rows[step:] == rows[:-step]) & (gaps <= reach)
        if not is_near.any():
            break
        firsts.append(np.flatnonzero(is_near & (gaps > 0)))
        seconds.append(firsts[-1] + step)
    return np.concatenate(firsts), np.concatenate(seconds)


def _marks(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_matrix:
    return _present(sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape))


def _present(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    counts.data[:] = 1
    return counts
