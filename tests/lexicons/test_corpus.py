import numpy as np

from lexicons.corpus import Corpus, bag_of
from lexicons.readings import Change, Reading

READINGS = [
    Reading(["no", "wata", "no"], ["no", "water", "no"], [Change(1, 2, ["water"])]),
    Reading([], [], []),
    Reading(["water"], ["water"], []),
]


def test_a_changed_message_keeps_both_its_versions():
    corpus = Corpus.from_readings(READINGS)
    assert [corpus.words[number] for number in corpus.take([0]).ids] == [
        "no",
        "wata",
        "no",
        "",
        "no",
        "water",
        "no",
    ]


def test_the_bag_has_each_word_once_and_no_boundary():
    corpus = Corpus.from_readings(READINGS)
    assert corpus.bag.toarray().tolist() == [[0, 1, 1, 1], [0, 0, 0, 0], [0, 0, 0, 1]]
    assert corpus.bag.nnz == 4


def test_taking_rows_keeps_their_order_and_words():
    corpus = Corpus.from_readings(READINGS)
    assert (corpus.take([2, 1, 0, 2]).bag != corpus.bag[[2, 1, 0, 2]]).nnz == 0
    assert len(corpus.take([])) == 0


def test_a_bag_is_made_from_a_slice_of_read_only_arrays():
    ids = np.array([3, 2, 1, 2], dtype=np.int32)
    ids.flags.writeable = False
    assert bag_of(ids, np.array([1, 4]), 4).toarray().tolist() == [[0, 1, 1, 0]]
