"""Estimates how many messages belong in a category, from samples with known chances.

Messages that someone has read count as they were read. The others are split into the head of the queue and
its tail, and the samples say what part of each belongs. `docs/method.md` explains the steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ranking.proportions import TAILS

FEWEST_READINGS = 30
MOST_SAMPLES = 16
MOST_UNSAMPLED = 0.8  # A group gets no estimate when a larger part of it came after the last draw.
DRIFT = 0.8  # How far the log-odds of later messages may be from the sample's, as a standard deviation.
USUAL_MISSES = 0.5  # Before any reading, a tail is thought to hide this many for each message of the head.
PRIOR_SCALE = 1.2  # of the log-odds

TAIL, HEAD, LATE_TAIL, LATE_HEAD = range(4)  # The strata. Late messages were in no sample's frame.
UNREAD, NO, YES, LEFT_OUT = range(4)  # What is known of a message.

_LOG_ODDS = np.linspace(-15, 10, 501)
_RATES = 1 / (1 + np.exp(-_LOG_ODDS))
_JEFFREYS = np.log(_RATES * (1 - _RATES)) / 2


class Round(NamedTuple):
    """One sample, for one category. The masks are over all messages, as they stood at the draw."""

    frame: np.ndarray  # unread in the category, so that they could be drawn for it
    head: np.ndarray
    rows: np.ndarray  # drawn and read so far
    chances: np.ndarray


class Interval(NamedTuple):
    estimate: int
    low: int
    high: int


class _Tally(NamedTuple):
    """Of one group, by stratum. The first three leave out the sampled messages."""

    size: np.ndarray
    yes: np.ndarray
    unread: np.ndarray
    rate: np.ndarray  # in the sample
    evidence: np.ndarray  # the size of a plain random sample that would say as much


@dataclass(frozen=True, eq=False)
class Survey:
    """All that is known of one category. Every array is over all messages."""

    states: np.ndarray
    strata: np.ndarray
    # How far the samples speak for each message: fully, unless it was read before one of the draws.
    parts: np.ndarray
    sampled: np.ndarray  # rows
    weights: np.ndarray  # how many other messages each of those stands for

    @classmethod
    def of(cls, rounds: Sequence[Round], states: np.ndarray, late: np.ndarray, head: np.ndarray) -> "Survey":
        """`rounds` go from old to new. `late` messages came after the last, and `head` is for those."""
        usable = states != LEFT_OUT
        frames, cohorts, head = np.zeros(len(states), np.uint16), np.zeros(len(states), np.uint8), head.copy()
        # A message keeps its first stratum, since later keywords and models have learnt from the sample.
        for number, each in reversed(list(enumerate(rounds))):
            frame = each.frame & usable
            frames |= frame.astype(np.uint16) << number
            np.putmask(cohorts, frame, number)
            head ^= frame & (head ^ each.head)
        parts, sampled, weights = _pooled(rounds, frames, cohorts)
        states = states.copy()
        states[sampled[states[sampled] == UNREAD]] = NO
        is_late = (parts == 0) & usable & (late | (states == UNREAD))
        parts[is_late] = 1
        return cls(states, head + is_late * np.uint8(LATE_TAIL), parts, sampled, weights)

    @cached_property
    def shares(self) -> np.ndarray:
        """What each message adds to an estimate. A sampled one also corrects the group that it is in."""
        values = np.zeros((4, 4), np.float32)
        values[:, YES], values[:, UNREAD] = 1, self._rates
        shares = values.ravel().take(self._cells)
        whole, strata = self._whole, self.strata[self.sampled]
        surprises = shares[self.sampled] - whole.rate[strata]
        shares[self.sampled] += self.weights * surprises * (whole.unread / whole.size.clip(1))[strata]
        return shares

    def estimate(self, rows: np.ndarray) -> Interval | None:
        """For messages that were chosen without regard to their verdicts. None if too few were sampled."""
        if not (readings := np.count_nonzero(self._is_sampled[rows])):
            return None
        tally = self._tally(rows)
        confirmed, unread = np.count_nonzero(self.states[rows] == YES), int(tally.unread.sum())
        is_stale = tally.unread[LATE_TAIL:].sum() > MOST_UNSAMPLED * len(rows)
        if unread and (readings < FEWEST_READINGS or is_stale):
            return None
        more = np.clip(self.shares[rows].sum(dtype=float) - confirmed, 0, unread)
        return Interval(*(int(confirmed + each) for each in _interval(more, _bounds(tally))))

    def missed(self) -> Interval | None:
        """How many belong among the unread messages of the tail."""
        whole, tails = self._whole, np.array([1, 0, 1, 0])
        if whole.unread @ tails and not whole.evidence[TAIL]:
            return None
        return _interval(whole.unread * tails @ self._rates, _bounds(whole) * tails[:, None])

    def tail(self) -> tuple[int, int, int]:
        """The tail's unread and sampled messages together, the sampled ones, and those that belong."""
        answers = self.states[self.sampled[self.strata[self.sampled] == TAIL]]
        unread = int(self._whole.unread[[TAIL, LATE_TAIL]].sum())
        return unread + len(answers), len(answers), int(np.count_nonzero(answers == YES))

    def readings_to_halve(self) -> int:
        """About how many more would halve the interval. Its width goes with the root of 1/read - 1/all."""
        read, unread = len(self.sampled), self._whole.unread.sum()
        return round(3 * read * unread / (4 * read + unread)) if unread else 0

    @cached_property
    def _cells(self) -> np.ndarray:
        return self.strata * np.uint8(4) + self.states

    @cached_property
    def _is_sampled(self) -> np.ndarray:
        mask = np.zeros(len(self.states), bool)
        mask[self.sampled] = True
        return mask

    @cached_property
    def _whole(self) -> _Tally:
        return self._tally(None)

    def _tally(self, rows: np.ndarray | None) -> _Tally:
        chosen = slice(None) if rows is None else rows
        here = self.sampled if rows is None else rows[self._is_sampled[rows]]
        cells = np.bincount(self._cells[chosen], self.parts[chosen], 16)
        cells = (cells - np.bincount(self._cells[here], self.parts[here], 16)).reshape(4, 4).clip(0)
        weights = self.weights[np.searchsorted(self.sampled, here)]
        total, yes, squares = (
            np.tile(np.bincount(self.strata[here], each, 2), 2)
            for each in (weights, weights * (self.states[here] == YES), weights**2)
        )
        rate, evidence = yes / total.clip(1e-9), total**2 / squares.clip(1e-9)
        return _Tally(cells.sum(axis=1), cells[:, YES], cells[:, UNREAD].round(), rate, evidence)

    @cached_property
    def _rates(self) -> np.ndarray:
        """What part of each stratum's unread messages belongs. A loose prior steadies the rare categories."""
        unread = self._whole.unread
        heads = unread[[HEAD, LATE_HEAD]].sum() + np.count_nonzero(self.states == YES)
        odds = min(1, USUAL_MISSES * (heads + 1) / (unread[[TAIL, LATE_TAIL]].sum() + 1))
        distances = (_LOG_ODDS - np.log([odds, 1, odds, 1])[:, None]) / PRIOR_SCALE
        # Student's t with four degrees of freedom gives way to a sample that disagrees with it.
        return _quantiles(self._whole, -2.5 * np.log1p(distances**2 / 4), [0.5])[:, 0]


def _pooled(
    rounds: Sequence[Round], frames: np.ndarray, cohorts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A survey's parts, sampled rows and weights. `frames` has a bit for each round.

    A cohort is the messages that one round was the first to cover. The rounds that cover it share it, each
    by how densely it sampled it.
    """
    count = len(rounds)
    by_pattern = np.bincount(frames, minlength=1)
    patterns = np.flatnonzero(by_pattern)
    bits = patterns[:, None] >> np.arange(count) & 1
    first = bits.argmax(axis=1)
    sizes = (bits * by_pattern[patterns, None]).T @ np.eye(count)[first]  # [round, cohort]
    rows = np.concatenate([each.rows for each in rounds])
    inverses = 1 / np.concatenate([each.chances for each in rounds])
    numbers = np.repeat(np.arange(count), [len(each.rows) for each in rounds])
    is_kept = frames[rows] >> numbers & 1 == 1
    rows, inverses, cells = rows[is_kept], inverses[is_kept], (numbers * count + cohorts[rows])[is_kept]
    densities = np.bincount(cells, minlength=count**2).reshape(count, count) / sizes.clip(1)
    portions = densities / densities.sum(axis=0).clip(1e-12)
    table = np.zeros(len(by_pattern), np.float32)
    table[patterns] = (bits * portions.T[first]).sum(axis=1)
    weights = (portions * sizes).ravel()[cells] * inverses / np.bincount(cells, inverses)[cells]
    sampled, places = np.unique(rows, return_inverse=True)
    parts = table.take(frames)
    return parts, sampled, (np.bincount(places, weights) - parts[sampled]).clip(0)


def _quantiles(tally: _Tally, log_prior: np.ndarray, levels: Sequence[float], drift: float = 0) -> np.ndarray:
    """[stratum, level]: of the part of the unread messages that belongs.

    The sample speaks of the stratum as it was. What staff have found there since is no longer to be found,
    however they chose what to read.
    """
    size, yes, unread, rate, evidence = (each[:, None] for each in tally)
    usual = (rate * evidence + 0.5) / (evidence + 1)
    lateness = drift**2 * usual * (1 - usual) * (np.arange(4) >= LATE_TAIL)[:, None]
    evidence = evidence / (1 + evidence * (1 / size.clip(1) + lateness))
    whole = ((yes + _RATES * unread) / size.clip(1e-9)).clip(1e-12, 1 - 1e-12)
    logs = log_prior + evidence * (rate * np.log(whole) + (1 - rate) * np.log1p(-whole))
    masses = np.exp(logs - logs.max(axis=1, keepdims=True))
    below = (masses.cumsum(axis=1) - masses / 2) / masses.sum(axis=1, keepdims=True)
    return np.array([np.interp(levels, each, _RATES) for each in below])


def _bounds(tally: _Tally) -> np.ndarray:
    """[stratum, 3]: the low, middle and high number that belong. With Jeffreys' prior, the sample decides."""
    rates = _quantiles(tally, _JEFFREYS, [TAILS[0], 0.5, TAILS[1]], DRIFT)
    rates[tally.rate == 0, :2] = 0
    return rates * tally.unread[:, None]


def _interval(estimate: float, bounds: np.ndarray) -> Interval:
    """The errors of head and tail are independent. Late messages share the errors of the earlier ones."""
    low, middle, high = (bounds[:LATE_TAIL] + bounds[LATE_TAIL:]).T
    bottom, top = middle.sum() - np.linalg.norm(middle - low), middle.sum() + np.linalg.norm(high - middle)
    return Interval(round(estimate), round(min(bottom, estimate)), round(max(top, estimate)))
