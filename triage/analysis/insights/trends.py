"""What is on the rise: categories in places, and words. Undated messages make no trend."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from ingest.languages import message_languages
from lexicons.fillers import stop_words
from triage.analysis.insights.census import DAY, SMALLEST_SHOWN, Census, Scope, shown
from triage.categories.matrix.arrays import Matrix, Rows
from triage.categories.matrix.vocabulary import texts_of
from triage.categories.models import Category
from triage.detection.places.atlas import Site

SPIKES_LOOK_BACK = 7
RECENT_DAYS, EARLIER_DAYS = 7, 28
RISING_WORDS = 15
FEWEST_EARLIER_MESSAGES = 20
FEWEST_WRITERS = 3
SMALLEST_RISE = 3.0
SMALLEST_SURPRISE = 10.8  # The G statistic at p = 0.001.


@dataclass(frozen=True)
class Spike:
    """Without a place, the spike is in all the messages together."""

    category: Category
    place: Site | None
    since: date
    until: date
    count: int
    expected: float
    url: str


@dataclass(frozen=True)
class RisingWord:
    """`rise` is its share of recent messages over its share of earlier ones, or None if it is new."""

    word: str
    count: int
    rise: float | None
    url: str


def recent_spikes(census: Census, until: date, days: int = SPIKES_LOOK_BACK) -> list[Spike]:
    """The latest spike of each category and district on the last `days` days, newest first."""
    from ranking.spikes import HISTORY_DAYS, find_spikes

    starts = [until - back * DAY for back in reversed(range(HISTORY_DAYS + days - 1))]
    districts, messages, writers = _daily_counts(census, starts)
    spikes: dict[tuple[int, int], Spike] = {}
    for end in range(len(starts), len(starts) - days, -1):
        # Over the whole line, a category is weighed against the other categories.
        overall = find_spikes(writers[:, :, :end].sum(axis=0)[:, None, :])
        # The last row holds the messages in no district: they only tell how busy a day was.
        local = [spike for spike in find_spikes(writers[:, :, :end]) if spike.place < len(districts)]
        for found in [*local, *(spike._replace(place=-1, category=spike.place) for spike in overall)]:
            category, place = (
                census.categories[found.category],
                districts[found.place] if found.place >= 0 else None,
            )
            in_window = messages[:, found.category, end - found.days : end]
            scope = Scope(starts[end - found.days], starts[end - 1], place, category, census.basis)
            if count := shown((in_window[found.place] if place else in_window).sum(), category):
                spike = Spike(
                    category,
                    place,
                    scope.since,
                    scope.until,
                    count,
                    round(found.expected, 1),
                    scope.inbox_url(),
                )
                spikes.setdefault((found.place, found.category), spike)
    return list(spikes.values())


def spikes_in(census: Census, scope: Scope, spikes: list[Spike]) -> list[Spike]:
    inside = set(census.atlas.within(scope.place))
    return [
        spike
        for spike in spikes
        if scope.category in (None, spike.category)
        and spike.until >= scope.since
        and (scope.place is None or spike.place in inside)
    ]


def _daily_counts(census: Census, starts: list[date]) -> tuple[list[Site], NDArray, NDArray]:
    """[district, category, day]: messages, and different senders, since one person is not a spike.

    It also gives the districts. Silent ones are left out, since a gazetteer may have thousands.
    """
    everything = census.in_period(census.members(None), starts[0], starts[-1])
    everything = everything[~census.matrix.undated[everything]]
    listed = census.atlas.districts()
    parts = census.parts_of(everything, listed)
    heard = np.flatnonzero(np.bincount(parts, minlength=len(listed))[: len(listed)])
    shape = len(heard) + 1, len(census.categories), len(starts)
    messages, writers, cells = np.zeros(shape, np.int32), np.zeros(shape, np.int32), shape[0] * shape[2]
    cell_by_row = np.full(len(census.matrix), -1, np.int32)
    cell_by_row[everything] = np.searchsorted(heard, parts) * shape[2] + census.periods_of(everything, starts)
    for index, category in enumerate(census.categories):
        rows = census.members(category)
        rows = rows[cell_by_row[rows] >= 0]
        pairs = np.sort(_writers_of(census.matrix, rows) * cells + cell_by_row[rows])
        distinct = pairs[np.diff(pairs, prepend=pairs[:1] - 1) != 0]
        for counts, found in (messages, cell_by_row[rows]), (writers, distinct % cells):
            counts[:, index] = np.bincount(found, minlength=cells).reshape(shape[0], shape[2])
    return [listed[at] for at in heard], messages, writers


def _writers_of(matrix: Matrix, rows: Rows) -> NDArray[np.int64]:
    """A message without a sender counts as its own."""
    return np.where(matrix.sender[rows] > 0, matrix.sender[rows], -1 - rows)


def recent_days(scope: Scope) -> int:
    return max(1, min(RECENT_DAYS, scope.days // 2))


def rising_words(census: Census, scope: Scope) -> list[RisingWord]:
    """The period's last days against the four weeks before. Restricted messages give no words."""
    matrix, lately = census.matrix, replace(scope, since=scope.until - (recent_days(scope) - 1) * DAY)
    before = replace(scope, since=lately.since - EARLIER_DAYS * DAY, until=lately.since - DAY)
    counts = census.is_unrestricted & ~matrix.undated
    recent, earlier = (rows[counts[rows]] for rows in map(census.rows, (lately, before)))
    if not len(recent) or len(earlier) < FEWEST_EARLIER_MESSAGES:
        return []
    now, then = _word_counts(matrix, recent, earlier)
    rises = (now / len(recent)) / ((then + 0.5) / len(earlier))
    ids = np.flatnonzero((now >= SMALLEST_SHOWN) & (rises >= SMALLEST_RISE))
    surprise = _surprise(now[ids], then[ids], len(recent) / (len(recent) + len(earlier)))
    ids = ids[np.argsort(-surprise)][: np.count_nonzero(surprise >= SMALLEST_SURPRISE)]
    # Fillers rise whenever the mix of languages changes. Digits may be someone's number.
    fillers = stop_words(message_languages())
    telling = {
        pk: word
        for pk, word in zip(ids.tolist(), texts_of(ids), strict=True)
        if word not in fillers and not any(map(str.isdigit, word)) and len(word.encode()) > 2
    }
    ids = np.array(list(telling)[: 4 * RISING_WORDS], int)
    words = [
        RisingWord(
            telling[pk], int(now[pk]), float(rises[pk]) if then[pk] else None, lately.inbox_url(q=telling[pk])
        )
        for pk, writers in zip(ids.tolist(), _writer_counts(matrix, recent, ids), strict=True)
        if writers >= FEWEST_WRITERS
    ]
    return words[:RISING_WORDS]


def _word_counts(matrix: Matrix, *row_sets: Rows) -> NDArray[np.float32]:
    """[set, word]: how many messages have the word."""
    is_in = np.zeros((len(row_sets), len(matrix)), bool)
    for index, rows in enumerate(row_sets):
        is_in[index, rows] = True
    counts = np.zeros((len(row_sets), matrix.width), np.float32)
    for block, bag in matrix.bag_blocks():
        for index in np.flatnonzero(is_in[:, block].any(axis=1)).tolist():
            counts[index] += is_in[index, block].astype(np.float32) @ bag
    return counts


def _surprise(now: NDArray, then: NDArray, recent_share: float) -> NDArray:
    """Dunning's log-likelihood ratio."""
    total = now + then
    earlier = then * np.log(np.maximum(then, 1) / (total * (1 - recent_share)))
    return 2 * (now * np.log(now / (total * recent_share)) + earlier)


def _writer_counts(matrix: Matrix, rows: Rows, word_ids: NDArray) -> list[int]:
    """How many senders wrote each word, counted only until there are enough."""
    writers: list[set[int]] = [set() for _ in word_ids]
    is_in, is_open = np.zeros(len(matrix), bool), np.zeros(matrix.width, np.float32)
    is_in[rows], is_open[word_ids] = True, 1
    for block, bag in matrix.bag_blocks(int(rows.min())):
        if is_open.any() and is_in[block].any():
            hits = block.start + np.flatnonzero(is_in[block] & (bag @ is_open > 0))
            by_word = matrix.bag(hits)[:, word_ids].T.tolil().rows
            for word_id, found, positions in zip(word_ids, writers, by_word, strict=True):
                found.update(_writers_of(matrix, hits[positions]).tolist())
                is_open[word_id] = len(found) < FEWEST_WRITERS
    return list(map(len, writers))
