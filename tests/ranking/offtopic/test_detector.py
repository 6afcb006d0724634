import numpy as np
import pytest

from lexicons.errors import InputError
from ranking.offtopic import evidence
from ranking.offtopic.detector import THRESHOLD, appraise

QUESTION = "Where does your family get drinking water?"
ANSWERS = [
    "we get drinking water from the borehole",
    "our family fetches water at the borehole pump",
    "drinking water comes from the river",
    "water from the borehole pump near the river",
    "the borehole pump",
]
PLEAS = ["my husband beats me", "soldiers burnt our house", "a child is missing since monday"]


def scores_of(replies, **options):
    return appraise([QUESTION] * len(replies), replies, **options).scores()


def test_pleas_are_off_topic_and_answers_are_not():
    assert list(scores_of(ANSWERS + PLEAS) > THRESHOLD) == [False] * 5 + [True] * 3


def test_other_replies_vouch_for_one_that_shares_no_word_with_the_question():
    replies = [
        *(f"our family gets drinking water at the {name}" for name in ("kiosk", "kiosk gate")),
        "the kiosk",
    ]
    assert scores_of(replies[-1:])[0] > THRESHOLD > scores_of(replies)[-1]


def test_the_starter_lists_know_a_subject_in_other_words():
    scores = appraise(["What food do you lack?"] * 2, ["everyone is hungry", "everyone is coughing"]).scores()
    assert scores[0] < THRESHOLD < scores[1]


def test_many_alike_pleas_do_not_become_the_topic():
    pleas = [
        f"soldiers attacked {place} help us {when}" for place in "ABCDEFGHIJ" for when in ("now", "fast")
    ]
    assert (scores_of(ANSWERS + pleas)[5:] > THRESHOLD).all()


def test_copies_and_order_change_nothing():
    replies = ANSWERS + PLEAS
    np.testing.assert_allclose(scores_of(replies[::-1] + PLEAS * 20)[:8][::-1], scores_of(replies), atol=1e-5)


def test_a_bare_no_is_on_topic_and_vouches_for_nothing():
    scores = appraise(["Did the school open?"] * 3, ["no", "NO!", "no food"]).scores()
    assert list(scores > THRESHOLD) == [False, False, True]


def test_a_known_answer_vouches_for_replies_like_it():
    replies = ["tanker truck on fridays", "the tanker truck", *PLEAS]
    assert scores_of(replies)[1] > THRESHOLD > scores_of(replies, answers=replies[:1])[1]


def test_replies_beyond_the_sample_of_peers_are_judged_too(monkeypatch):
    monkeypatch.setattr(evidence, "MAX_PEERS", 6)
    scores = scores_of(ANSWERS + PLEAS)
    assert scores[:5].max() < scores[5:].min()


@pytest.mark.parametrize("replies", [[], [""], ["???", "😀"], ["x" * 50_000]])
def test_replies_without_sense_are_off_topic(replies):
    assert list(scores_of(replies) > THRESHOLD) == [True] * len(replies)


def test_a_few_labels_keep_the_default_and_many_move_the_threshold():
    labels = [False] * 5 + [True] * 3
    few = appraise([QUESTION] * 8, ANSWERS + PLEAS)
    assert list(few.scores(few.fit(labels)) > THRESHOLD) == labels
    many, strict = appraise([QUESTION] * 400, (ANSWERS + PLEAS) * 50), [False] + [True] * 7
    assert (many.scores(many.fit(strict * 50)) > THRESHOLD).mean() > 0.5


def test_training_needs_both_labels():
    with pytest.raises(InputError, match="both"):
        appraise([QUESTION] * 3, PLEAS).fit([True] * 3)
