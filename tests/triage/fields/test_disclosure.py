import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.optimize import linprog

from triage.fields.disclosure import hide_small

TABLES = arrays(
    int,
    array_shapes(min_dims=2, max_dims=2, max_side=5),
    elements=st.sampled_from([0, 0, 1, 3, 4, 5, 6, 9, 30, 200]),
    fill=st.nothing(),
)


def is_determined(table, hidden, cell):
    """Whether the totals and the shown cells leave this cell only one value."""
    rows, columns = np.indices(table.shape)
    lines = [rows == at for at in range(len(table)) if table.shape[1] > 1]
    lines += [columns == at for at in range(table.shape[1]) if len(table) > 1]
    known = {"A_eq": [line[hidden] for line in lines], "b_eq": [table[line & hidden].sum() for line in lines]}
    chosen = ((rows == cell[0]) & (columns == cell[1]))[hidden].astype(float)
    return -linprog(-chosen, **known).fun - linprog(chosen, **known).fun < 0.5


@given(TABLES.filter(lambda table: table.size > 1))
def test_no_small_count_is_shown_or_can_be_worked_out_from_the_shown_ones(table):
    shown = np.array(hide_small(table), float)
    hidden = np.isnan(shown)
    assert (shown[~hidden] == table[~hidden]).all() and hidden[table < 5].all()
    for cell in np.argwhere(hidden):
        assert not is_determined(table, hidden, cell) or is_determined(table, table >= 0, cell)
    for counts, is_hidden in (*zip(table, hidden, strict=True), *zip(table.T, hidden.T, strict=True)):
        assert is_hidden.all() or not is_hidden.any() or counts[is_hidden].sum() >= 5


def test_no_more_is_hidden_than_must_be():
    assert hide_small([[5, 6], [7, 8]]) == [[5, 6], [7, 8]]
    assert hide_small([40, 2, 9, 30]) == [[40, None, None, 30]]
    assert hide_small([40, 2, 9, 30], spare=[False, False, False, True]) == [[40, None, 9, None]]
    assert hide_small([40, 3, 4]) == [[40, None, None]]


def test_many_messages_from_few_people_are_a_small_count():
    assert hide_small([40, 12, 20], people=[30, 1, 20]) == [[40, None, None]]
