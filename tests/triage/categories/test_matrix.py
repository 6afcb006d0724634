import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.models import Message
from triage.categories.learning.orders import best, ranked_keys
from triage.categories.matrix import changes as matrix_changes
from triage.categories.matrix.arrays import COLUMNS, REPLACED, SET_COLUMNS
from triage.categories.matrix.cache import Store, current_matrix
from triage.categories.matrix.ledger import rebuild_matrices, touch
from triage.categories.matrix.vocabulary import texts_of
from triage.categories.models import State
from triage.categories.reading.rereading import reread_later
from triage.categories.verdicts import set_verdicts


def contents(matrix):
    return {
        int(matrix.message_id[row]): (
            texts_of(matrix.words_of(row)),
            [getattr(matrix, name)[row] for name in COLUMNS],
            [sorted(*getattr(matrix, name)[[row]].tolist()) for name in SET_COLUMNS],
        )
        for row in np.flatnonzero(matrix.state != REPLACED)
    }


def rewrite(pk, text, work):
    Message.objects.filter(pk=pk).update(text=text)
    reread_later([pk])
    work()


def test_catching_up_gives_what_a_rebuild_gives(make_category, receive, work, monkeypatch):
    monkeypatch.setattr(matrix_changes, "CHUNK_ROWS", 2)
    water = make_category("water", "water")
    ids = receive("no water", "", "dry well", "hello there", "😀")
    current_matrix()
    set_verdicts(None, water, ids[:2], "yes")
    touch(ids[3:], state=State.SPAM)
    rewrite(ids[2], "dry borehole", work)
    receive("one more")
    caught_up = contents(current_matrix())

    rebuild_matrices()
    assert contents(current_matrix()) == caught_up
    assert caught_up[ids[2]][0] == ["dry", "borehole"]


def test_replaced_words_do_not_linger_in_the_files(receive, work):
    (pk,) = receive("secret words")
    rewrite(pk, "gone", work)
    matrix = current_matrix()
    assert set(texts_of([*matrix.ids, *matrix.bag_ids])) == {"", "gone"}


def test_an_append_that_was_cut_short_is_done_again(receive, monkeypatch):
    ids = receive("first")
    current_matrix()
    with monkeypatch.context() as patch:
        patch.setattr(Store, "_save_header", lambda store: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            receive("second")
    assert current_matrix().message_id.tolist() == [ids[0], Message.objects.latest("pk").pk]


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.booleans(), st.floats(-50, 50, width=32) | st.just(1.0)), max_size=40),
    st.integers(1, 7),
)
def test_pages_give_every_row_once_keyword_first(rows, page_size):
    matches = np.array([match for match, _ in rows], bool)
    scores = np.array([score for _, score in rows], np.float32) + np.float32(0)
    keys = ranked_keys(np.arange(1, len(rows) + 1), scores, matches)
    walked = []
    while len(page := best(keys, page_size, int(keys[walked[-1]]) if walked else None)):
        walked += page.tolist()
    assert walked == sorted(range(len(rows)), key=lambda row: (not matches[row], -scores[row], row))
