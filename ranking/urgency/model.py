"""The urgency score. It works from cues and surface signs without training, and labels improve it."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lexicons.corpus import Corpus
from lexicons.stems import Stemmer
from ranking.urgency.signs import PRIOR_BIAS, PRIOR_WEIGHTS, SIGNS, Evidence

DEFAULT_THRESHOLD = 0.5
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True, eq=False)
class UrgencyModel:
    """A logistic model over signs and TF-IDF stems. With no arguments it is the untrained model.

    >>> UrgencyModel().score(Evidence.of(["We are trapped, help us", "thank you"])).round(1).tolist()
    [0.8, 0.0]
    """

    bias: float = PRIOR_BIAS
    sign_weights: np.ndarray = field(default_factory=PRIOR_WEIGHTS.copy)
    stems: Sequence[str] = ()
    # Both have one entry for each stem, and a last one for every unknown stem.
    stem_weights: np.ndarray = field(default_factory=lambda: np.zeros(1))
    idf: np.ndarray = field(default_factory=lambda: np.ones(1))
    languages: Sequence[str] = ()

    def score(self, evidence: Evidence) -> np.ndarray:
        """From 0 to 1 for each message; higher is more urgent."""
        log_odds = self.bias + evidence.signs @ self.sign_weights
        if self.stems:
            rows, columns, stems = distinct_stems(evidence.corpus, self.languages)
            unknown = len(self.stems)
            numbers = np.array([self._numbers.get(stem, unknown) for stem in stems], dtype=np.int64)[columns]
            shares = unit_length(rows, self.idf[numbers]) * self.stem_weights[numbers]
            log_odds += np.bincount(rows, shares, len(log_odds))
        return 1 / (1 + np.exp(-log_odds))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {stem: number for number, stem in enumerate(self.stems)}

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(
            file,
            bias=self.bias,
            signs=list(SIGNS),
            sign_weights=self.sign_weights,
            stems=np.frombuffer(" ".join(self.stems).encode(), dtype=np.uint8),
            stem_weights=self.stem_weights,
            rarities=self.idf,  # Stored models have this key.
            languages=np.array(self.languages, dtype=str),
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "UrgencyModel":
        with np.load(io.BytesIO(data)) as saved:
            # Weights are matched by name, so that a saved model still loads after a release adds a sign.
            learnt = dict(zip(saved["signs"].tolist(), saved["sign_weights"].tolist(), strict=True))
            return cls(
                float(saved["bias"]),
                np.array([learnt.get(name, weight) for name, weight in SIGNS.items()]),
                saved["stems"].tobytes().decode().split(),
                saved["stem_weights"],
                saved["rarities"],
                saved["languages"].tolist(),
            )


def distinct_stems(corpus: Corpus, languages: Sequence[str]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Return the rows and columns of a [messages, stems] matrix of ones, and the list of stems."""
    bag = corpus.bag
    used = np.flatnonzero(np.bincount(bag.indices))
    stem = Stemmer(languages).stem
    numbers: dict[str, int] = {}
    stem_of_word = np.zeros(len(corpus.words), dtype=np.int64)
    # Every digit becomes 0, since 17 and 23 say the same about urgency.
    stem_of_word[used] = [
        numbers.setdefault(stem(word) if word.isalpha() else _DIGIT.sub("0", word), len(numbers))
        for word in map(corpus.words.__getitem__, used.tolist())
    ]
    rows = np.repeat(np.arange(len(corpus)), np.diff(bag.indptr))
    cells = np.sort(rows << 32 | stem_of_word[bag.indices])
    cells = cells[np.diff(cells, prepend=-1) != 0]
    return cells >> 32, cells & 0xFFFFFFFF, list(numbers)


def unit_length(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Scale each message's values to length one.

    Unknown words count towards the length, so what was learnt weighs little in a message unlike the
    training set, and the cues decide.
    """
    return values / np.sqrt(np.bincount(rows, values**2))[rows]
