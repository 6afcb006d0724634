import numpy as np
import pytest

from lexicons.corpus import Corpus, bag_of
from lexicons.readings import Change, Reading
from lexicons.words import split_words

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


def test_texts_are_split_together_as_each_is_alone():
    texts = ["No water!", "", "a ¶ b", "l'École", "x" * 99, "\0\n", "ውሃ የለም", "end"] * 60
    assert Corpus.from_texts(texts).sequences() == [split_words(text) for text in texts]
    assert Corpus.from_texts([]).sequences() == []


def test_edits_give_what_a_reading_stores():
    corpus = Corpus.from_texts(["u hos pital", "fine", "", "idk"])
    edits = [(0, 0, 1, ["you"]), (0, 1, 3, ["hospital"]), (3, 0, 1, ["i", "don", "t", "know"])]
    assert corpus.with_edits(edits).sequences() == [
        ["u", "hos", "pital", "", "you", "hospital"],
        ["fine"],
        [],
        ["idk", "", "i", "don", "t", "know"],
    ]


@pytest.mark.parametrize("cut", range(5))
def test_a_joined_corpus_is_the_same_wherever_it_was_cut(cut):
    texts = ["c b", "", "a b d", "e a"]
    whole, joined = (
        Corpus.from_texts(texts),
        Corpus.joined(map(Corpus.from_texts, [texts[:cut], texts[cut:]])),
    )
    assert (joined.words, joined.ids.tolist()) == (whole.words, whole.ids.tolist())
    assert joined.sequences() == whole.take(slice(cut)).sequences() + whole.take(slice(cut, 9)).sequences()
