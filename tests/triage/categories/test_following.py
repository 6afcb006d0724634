"""What is kept between requests must equal what is worked out afresh."""

import random

import numpy as np
import pytest

from lexicons.keywords import Keyword
from triage.categories.learning import orders
from triage.categories.matrix import masks, word_rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.ledger import touch
from triage.categories.matrix.matchers import matcher_in
from triage.categories.matrix.vocabulary import ids_of, matcher_for
from triage.categories.verdicts import set_verdicts


def test_a_mask_is_worked_out_again_only_around_the_rows_that_changed(make_category, receive):
    water, ids, asked = make_category("water", "water"), receive(*(f"tap {n}" for n in range(63))), []

    def check():
        matrix = current_matrix()

        def compute(rows):
            asked.append(len(matrix.state[rows]))
            return np.stack([matrix.accepted[rows].any(), matrix.message_id[rows] % 2 == 0])

        found = masks.followed(matrix, "test", compute)
        assert np.array_equal(found, [matrix.accepted.any(), matrix.message_id % 2 == 0])
        found[:] = True  # It is a copy.

    check()
    check()
    for answer in ("yes", "no"):
        set_verdicts(None, water, [ids[3], ids[62]], answer)
        check()
    receive("one", "two", "three")
    check()
    set_verdicts(None, water, ids, "yes")
    check()
    assert asked == [63, 15, 15, 10, 66]


def test_a_matcher_is_made_again_only_for_a_new_word_that_it_wants(receive):
    keywords, made = [Keyword("pump"), Keyword("vaccin*")], []
    for text in ("the pump", "a school", "two pumps", "vaccination", "a clinic"):
        receive(text)
        made.append(matcher_in(current_matrix(), keywords))
    assert [made.index(each) for each in made] == [0, 0, 2, 3, 3]


@pytest.fixture
def indexed(monkeypatch, receive):
    monkeypatch.setattr(word_rows, "SEGMENT_ROWS", 8)
    dice = random.Random(0)
    words = ["no", "water", "waters", "bore", "hole", "borehole", "tank", "melon", "watter"]
    ids = receive("a secret", *(" ".join(dice.choices(words, k=3)) for _ in range(42)))
    word_rows.index_rows(current_matrix())
    return ids


def test_the_index_finds_what_reading_every_word_finds(indexed):
    matrix = current_matrix()
    (matrix.folder / "word-rows-16").unlink()
    for keywords in [
        [Keyword("water")],
        [Keyword("borehole"), Keyword("tank", "hint")],
        [Keyword("no water"), Keyword("mel*")],
        [Keyword("water"), Keyword("water melon", "exclusion")],
        [Keyword("water", without="waters")],
        [Keyword("unheard")],
    ]:
        matcher = matcher_for(keywords)
        expected = matcher.matches(matrix.ids, matrix.offsets)
        assert np.array_equal(word_rows.matching_rows(matrix, matcher), expected), keywords


def test_words_that_are_taken_away_leave_the_index(indexed):
    secret, folder = ids_of(["secret"])["secret"], current_matrix().folder
    assert secret in word_rows._read(folder, 0).words
    touch(indexed[:1], words=b"")
    matrix = current_matrix()
    assert word_rows._read(folder, 0) is None
    word_rows.index_rows(matrix)
    assert secret not in word_rows._read(folder, 0).words


@pytest.mark.parametrize("kind", ["score", "tiers", "newest", "oldest"])
def test_a_sample_changes_no_page(kind, indexed, monkeypatch):
    monkeypatch.setattr(orders, "SAMPLE_STEP", 3)
    matrix, dice = current_matrix(), np.random.default_rng()
    scores, tiers, matrix.received[:] = dice.integers(-3, 4, (3, len(matrix)))
    order = {
        "score": orders.ByScore(matrix, scores.astype(np.float32)),
        "tiers": orders.ByScore(matrix, scores.astype(np.float32), abs(tiers).astype(np.uint8)),
        "newest": orders.ByDate(matrix),
        "oldest": orders.ByDate(matrix, oldest_first=True),
    }[kind]
    mask = dice.random(len(matrix)) < 0.8
    whole = order.first(mask, None)
    for start, below in enumerate([None, *order.keys(whole).tolist()]):
        assert order.first(mask, 3, below).tolist() == whole[start : start + 3].tolist()
