"""Hides the counts in a table that could give a person away."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

SMALLEST_SHOWN = 5

Cells = NDArray[np.bool_]


def hide_small(
    counts: ArrayLike, people: ArrayLike | None = None, *, also: ArrayLike = False, spare: ArrayLike = False
) -> list[list[int | None]]:
    """None stands for a count of under five people, or for one that would reveal such a count by subtraction.

    The reader is taken to know the total of every row and column. If the counts are of messages, give the
    `people` who wrote them. The cells in `also` are hidden anyway, and those in `spare` are given up first.

    >>> hide_small([[2, 30, 40], [20, 9, 50], [25, 35, 45]])
    [[None, None, 40], [None, None, 50], [25, 35, 45]]
    """
    table = np.array(counts, np.int64, ndmin=2)
    sizes = table if people is None else np.array(people, np.int64, ndmin=2)
    hidden = (sizes < SMALLEST_SHOWN) | np.asarray(also)
    costs = np.where(spare, 1.0, table + 1.0)
    checked = np.zeros(table.shape, bool)
    while (hidden & ~checked).any():
        for lines in ((hidden, sizes, costs), (hidden.T, sizes.T, costs.T)):
            for line in zip(*lines, strict=True):
                _cover_line(*line)
        unchecked, checked = np.argwhere(hidden & ~checked), hidden.copy()
        for row, column in unchecked if min(table.shape) > 1 else ():
            _cover_cell(hidden, table > 0, costs, row, column)
    return np.where(hidden, np.array(None), table).tolist()


def _cover_line(hidden: Cells, sizes: NDArray, costs: NDArray) -> None:
    """The line's total gives the sum of its hidden cells. That must be of two cells and five people."""
    while hidden.any() and not hidden.all() and (hidden.sum() < 2 or sizes[hidden].sum() < SMALLEST_SHOWN):
        hidden[np.where(hidden, np.inf, costs).argmin()] = True


def _cover_cell(hidden: Cells, is_filled: Cells, costs: NDArray, row: int, column: int) -> None:
    """Rows and columns can be combined, so the cell must be a corner of a hidden rectangle.

    One can then be moved from two opposite corners to the other two, and every total stays the same.
    """
    extra = np.where(hidden, 0, costs)
    can_rise = is_filled[:, [column]] & is_filled[row]
    can_fall = is_filled & is_filled[row, column]
    prices = np.where(can_rise | can_fall, extra + extra[:, [column]] + extra[row], np.inf)
    prices[row], prices[:, column] = np.inf, np.inf
    other_row, other_column = divmod(int(prices.argmin()), prices.shape[1])
    if 0 < prices[other_row, other_column] < np.inf:
        hidden[np.ix_([row, other_row], [column, other_column])] = True
