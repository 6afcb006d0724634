"""Scores every stretch of a chat, and picks the best ones that do not overlap."""

from typing import NamedTuple

import numpy as np

from ranking.discussions.bands import DISTANCE


class Region(NamedTuple):
    """Positions in the chat. `end` is the last line inside."""

    start: int
    end: int
    score: float


def score_of(band: np.ndarray) -> float:
    """The score of one region of any length, from its own columns of the graph."""
    inside = np.arange(band.shape[1]) >= DISTANCE
    return float(band.sum(where=inside, dtype=float)) / band.shape[1]


def region_scores(band: np.ndarray, max_length: int) -> np.ndarray:
    """`scores[d, i]` is for lines i - d to i: the weight of the edges inside, over the number of lines.

    It is NaN where there is no such region: for one line, or a start before the first.
    """
    lines = band.shape[1]
    scores = np.full((min(max_length, lines), lines), np.nan)
    last_line_weight, totals = np.zeros(lines), np.zeros(lines)
    for span in range(1, len(scores)):
        # A region's total is that of the region one line shorter, plus the edges of its last line.
        if span < len(band):
            last_line_weight += band[span]
        totals[span:] = totals[span - 1 : -1] + last_line_weight[span:]
        scores[span, span:] = totals[span:] / (span + 1)
    return scores


def choose_regions(scores: np.ndarray, min_score: float, top: int | None = None) -> list[Region]:
    """Choose greedily, best first, and skip each region that overlaps a chosen one."""
    spans, ends = np.nonzero(scores >= min_score)
    order = np.argsort(-scores[spans, ends], kind="stable")
    taken = bytearray(scores.shape[1])
    chosen: list[Region] = []
    for block in np.array_split(order, len(order) // 20_000 + 1):
        is_taken = np.frombuffer(taken, bool)
        block = block[~(is_taken[ends[block]] | is_taken[ends[block] - spans[block]])]
        for span, end in zip(spans[block].tolist(), ends[block].tolist(), strict=True):
            if len(chosen) == top:
                return chosen
            if taken.find(1, end - span, end + 1) < 0:
                taken[end - span : end + 1] = b"\1" * (span + 1)
                chosen.append(Region(end - span, end, float(scores[span, end])))
    return chosen
