"""The precision of each keyword, from staff's verdicts. The web process may import this module."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lexicons.keywords import Keyword
from ranking.proportions import share_interval

NOISY_BELOW = 0.3
FEWEST_VERDICTS = 8


class KeywordRecord(NamedTuple):
    """The `_alone` counts cover only the messages that no other strong keyword matches."""

    keyword: Keyword
    matches: int
    accepted: int
    judged: int
    accepted_alone: int
    judged_alone: int

    @property
    def precision(self) -> float | None:
        return self.accepted / self.judged if self.judged else None

    @property
    def interval(self) -> tuple[float, float]:
        """Where the precision lies, with 90% confidence."""
        return share_interval(self.accepted, self.judged)

    @property
    def noisy(self) -> bool:
        """Whether to suggest making it a hint: its precision alone is low, even allowing for chance."""
        return (
            self.keyword.strength == "strong"
            and self.judged_alone >= FEWEST_VERDICTS
            and share_interval(self.accepted_alone, self.judged_alone)[1] < NOISY_BELOW
        )


def keyword_records(
    keywords: Sequence[Keyword], hits: sparse.csr_matrix, accepted: np.ndarray, rejected: np.ndarray
) -> list[KeywordRecord]:
    """One record for each column of `hits` [messages, keywords]. The verdicts are masks over the messages."""
    judged = np.flatnonzero(accepted | rejected)
    seen, yes = hits[judged].astype(np.int32), accepted[judged].astype(np.int32)
    strong = np.array([keyword.strength == "strong" for keyword in keywords], dtype=np.int32)
    strong_hits = seen @ strong
    # A strong keyword is alone if it is the only strong hit. A hint is alone if there is no strong hit.
    alone = [
        np.where(strong, (some * (strong_hits == 1)) @ seen, (some * (strong_hits == 0)) @ seen)
        for some in (yes, 1)
    ]
    counts = np.column_stack([hits.getnnz(axis=0), yes @ seen, seen.getnnz(axis=0), *alone])
    return [KeywordRecord(keyword, *row) for keyword, row in zip(keywords, counts.tolist(), strict=True)]
