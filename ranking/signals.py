"""What a category's keywords and the unlabelled messages say about every stem, before any label."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz, process
from scipy import sparse

from lexicons.keywords import KeywordMatcher
from ranking.multinomials import expert_member, frequencies_of, learned_member, log_odds
from ranking.regression import word_weights
from ranking.space import WordSpace

# How far each signal moves the log-odds of a message without, and with, a keyword match.
TRUST = {
    "keywords": (4.0, 1.8),
    "reliability": (0.8, 1.2),
    "topic": (0.0, 0.5),
    "pool": (0.13, 0.0),
    "company": (0.15, 0.0),
    "neighbours": (0.18, 0.0),
    "shared letters": (7.0, 0.0),
    "near spelling": (5.0, 0.0),
    "length": (0.28, 0.04),
    "many needs": (0.0, 0.07),
    "company of all": (0.22, 0.0),
    "neighbours of all": (0.22, 0.0),
}
BACKGROUND_WORDS = 2000
EXPERT_SHARE = 0.1
HITS_FOR_HALF_TRUST = 3


@dataclass(frozen=True)
class Signal:
    """A weight for each stem, with its part in the prior and how far labels may change that part."""

    weights: np.ndarray
    trust: tuple[float, float]
    doubt: float


class KeywordUse:
    """Where one category's keywords hit in the sample."""

    def __init__(self, space: WordSpace, matcher: KeywordMatcher) -> None:
        self.space, self.matcher = space, matcher
        self.hits = matcher.hits(space.sample.ids, space.sample.offsets).astype(float)
        self.hit = self.hits.getnnz(axis=1) > 0
        strong = np.array([keyword.strength == "strong" for keyword in matcher.keywords], dtype=float)
        self.matched = self.hits @ strong > 0

    @cached_property
    def stands_for(self) -> sparse.csr_matrix:
        """[keywords, stems]: how often a message with one of a keyword's stems has the keyword itself.

        That is always for a plain word, and seldom for the `no` of `no water`.
        """
        space, together = self.space, self.hits.T.tocsr() @ self.space.present
        rows, columns, shares = [], [], []
        for number, keyword in enumerate(self.matcher.keywords):
            if keyword.strength != "exclusion":
                stems = np.unique(space.stem_of_word[self.matcher.word_ids[number]])
                hits = together[number][:, stems].toarray().ravel()
                shares += ((hits + (len(keyword.words) == 1)) / (space.uses[stems] + 1)).tolist()
                rows += [number] * len(stems)
                columns += stems.tolist()
        return sparse.csr_matrix((shares, (rows, columns)), shape=(self.hits.shape[1], len(space)))

    @cached_property
    def listed(self) -> np.ndarray:
        """For each stem, from 0 to 1, how much of a keyword it is."""
        listed = np.zeros(len(self.space))
        np.maximum.at(listed, self.stands_for.indices, self.stands_for.data)
        return listed

    @cached_property
    def stems(self) -> np.ndarray:
        return np.flatnonzero(self.listed >= 0.5)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """Other stems whose vectors point the way that the keywords' do."""
        space, nearness = self.space, np.zeros(len(self.space))
        centre = (self.listed * np.sqrt(space.uses))[space.common] @ space.vectors
        nearness[space.common] = np.maximum(space.vectors @ centre / (np.linalg.norm(centre) + 1e-9), 0) ** 3
        return _evidence(space, nearness * (1 - self.listed), self.hit)


def pooled_odds(space: WordSpace, rows: np.ndarray, keywords: Sequence[int] | np.ndarray = ()) -> np.ndarray:
    """Each stem's log-odds for some rows of the sample, smoothed towards the frequencies in all of it."""
    frequencies = frequencies_of(space.uses)
    learned = learned_member(space.present, rows, BACKGROUND_WORDS * frequencies)
    pool = EXPERT_SHARE * expert_member(keywords, frequencies) + (1 - EXPERT_SHARE) * learned
    return np.where(space.uses > 0, log_odds(pool), 0)


def common_signals(space: WordSpace, uses: Sequence[KeywordUse], listed: np.ndarray) -> dict[str, np.ndarray]:
    """The manner of messages that touch any category, or several. Such messages tend to be real requests."""
    touched = sum((use.hit for use in uses), np.zeros(len(space.sample)))
    some, several, kinship = touched > 0, touched > 1, _kinship(uses, touched)
    length, neighbours = np.ones(len(space)), sum((use.neighbours for use in uses), np.zeros(len(space)))
    company = word_weights(space, space.design, some) * (1 - listed)
    return {
        "length": length / max((space.design @ length).std(), 1),
        "many needs": _evidence(space, pooled_odds(space, several) * (1 - listed), several),
        "company of all": kinship * _evidence(space, company, some),
        "neighbours of all": kinship * _evidence(space, neighbours, some),
    }


def _kinship(uses: Sequence[KeywordUse], touched: np.ndarray) -> float:
    """1 if categories meet in a message twice as often as by chance, as needs do; 0 if they are rivals."""
    counts = np.array([use.hit.sum() for use in uses], dtype=float)
    pairs, by_chance = touched @ (touched - 1), (counts.sum() ** 2 - counts @ counts) / len(touched)
    return float(np.clip((pairs + 15) / (by_chance + 10) - 1, 0, 1))


def keyword_signals(use: KeywordUse, common: dict[str, np.ndarray]) -> list[Signal]:
    exact, spread = {"keywords": use.listed, **_spelling_signals(use)}, dict(common)
    if use.hit.any():
        spread |= _company_signals(use)
        exact["reliability"] = _reliability(
            use, use.space.design @ (common["many needs"] + use.neighbours / 2)
        )
    return [
        Signal(weights.astype(np.float32), TRUST[name], doubt)
        for signals, doubt in ((exact, 6.0), (spread, 1.0))
        for name, weights in signals.items()
    ]


def _evidence(space: WordSpace, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Weights learnt from `rows` against the rest, scaled so that messages' sums vary by one, or by less if
    either side is small. The floor keeps a sample of look-alikes from blowing them up."""
    fewer = min(rows.sum(), (~rows).sum())
    spread = max((space.design @ weights).std(), 0.02 * np.abs(weights).max(), 1e-6)
    return weights / spread * fewer / (fewer + HITS_FOR_HALF_TRUST)


def _company_signals(use: KeywordUse) -> dict[str, np.ndarray]:
    """Four views of the words that go with the keywords, taking each hit as a weak yes."""
    space, unlisted = use.space, 1 - use.listed
    leaning = space.design.T @ (use.hit / use.hit.sum() - 1 / len(use.hit))
    views = {
        "topic": space.topics @ (leaning @ space.topics),
        "pool": np.maximum(pooled_odds(space, use.hit, use.stems), 0) * unlisted,
        "company": word_weights(space, space.design, use.hit) * unlisted,
    }
    return {"neighbours": use.neighbours} | {
        name: _evidence(space, view, use.hit) for name, view in views.items()
    }


def _spelling_signals(use: KeywordUse) -> dict[str, np.ndarray]:
    """Stems that look like a keyword, and are rare enough beside it to be a form or a misspelling of it."""
    space = use.space
    written = [keyword.words for keyword in use.matcher.keywords if keyword.strength != "exclusion"]
    spellings = {words[0] for words in written if len(words) == 1} | {space.stems[at] for at in use.stems}
    likeness = np.zeros(len(space), dtype=np.uint8)
    for spelling in spellings:
        row = process.cdist([spelling], space.stems, scorer=fuzz.ratio, score_cutoff=70, dtype=np.uint8)[0]
        np.maximum(likeness, row, out=likeness)
    overlap = np.zeros(len(space))
    pairs = space.letters @ space.letters[use.stems].T
    np.maximum.at(overlap, pairs.tocoo().row, pairs.data)
    plausible = (1 - use.listed) / np.maximum(1, space.uses / (0.05 * use.hit.sum() + 2))
    return {
        "shared letters": plausible * overlap**2 * (overlap > 0.3),
        "near spelling": plausible * np.clip((likeness - 70.0) / 20, 0, 1),
    }


def _reliability(use: KeywordUse, typical: np.ndarray) -> np.ndarray:
    """Marks down a keyword whose messages are less `typical` than those of the others, and the reverse."""
    counts = use.hits.getnnz(axis=0)
    standing = use.hits.T @ (typical - typical[use.hit].mean()) / (counts + 5)
    standing -= standing @ counts / counts.sum()
    return use.stands_for.T @ standing / np.maximum(use.stands_for.getnnz(axis=0), 1)
