"""Whether two models really differ on the same messages."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import bdtr

from ranking.lab.results import Predictions
from ranking.lab.scores import cross_table, kappa_of

RESAMPLES = 400
SIGNIFICANT = 0.05


class Difference(NamedTuple):
    matrix: list[list[int]]  # A row for each prediction of the first model, a column for each of the second.
    only_first_right: int
    only_second_right: int
    p_value: float
    favours_second: bool  # Whether it is the better one in more groups.
    kappa_gain: float  # The second's kappa less the first's.
    kappa_gain_interval: tuple[float, float]  # 95%.

    @property
    def is_significant(self) -> bool:
        return self.p_value < SIGNIFICANT


def difference(
    first: Predictions, rows: np.ndarray, second: Predictions, second_rows: np.ndarray, classes: int
) -> Difference:
    """The two lists of rows name the same messages, with the same labels. There must be at least one.

    Repeats and one sender's messages are not independent, so each group is one piece of evidence. The test
    is the exact sign test over groups, which is McNemar's where every group is a single message.
    """
    actual, said = first.actual[rows], (first.predicted[rows], second.predicted[second_rows])
    groups = np.unique(first.group[rows], return_inverse=True)[1]
    gains = (said[1] == actual).astype(int) - (said[0] == actual)
    by_group = np.bincount(groups, gains)
    wins, losses = int((by_group > 0).sum()), int((by_group < 0).sum())

    tallies = [
        sparse.csr_matrix(
            (np.ones(len(rows)), (actual.astype(int) * classes + predicted, groups)),
            shape=(classes**2, len(by_group)),
        )
        for predicted in said
    ]

    def gain(draws: np.ndarray) -> float:
        before, after = (kappa_of((tally @ draws).reshape(classes, classes)) for tally in tallies)
        return float(after - before)

    random, size = np.random.default_rng(0), len(by_group)
    resampled = [
        gain(np.bincount(random.integers(size, size=size), minlength=size)) for _ in range(RESAMPLES)
    ]
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return Difference(
        cross_table(*said, classes).tolist(),
        int((gains < 0).sum()),
        int((gains > 0).sum()),
        min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5))),
        wins > losses,
        gain(np.ones(size)),
        (low, high),
    )
