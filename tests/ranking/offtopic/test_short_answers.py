import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ranking.offtopic.short_answers import AnswerForm

CLOSED = "Do you have safe water where you live?"
COUNT = "How many children in your home go to school?"
SOURCES = AnswerForm("Where do you get water?", ["Tap", "Borehole", "Rain water", "River", "Other"])


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        (CLOSED, "YES"),
        (CLOSED, "nooo!"),
        (CLOSED, "yse"),
        (CLOSED, "No, we do not. Thanks"),
        (CLOSED, "hapana"),
        ("U-Report: in the last week, did the clinic open? Tell us why.", "no"),
        ("Tell us if it rained. Reply YES or NO", "y"),
        ("Avez-vous de l'eau ?", "Oui"),
        ("¿Tiene agua?", "sí"),
        ("Je, una maji?", "ndiyo"),
        ("هل لديك ماء؟", "نعم"),
        (COUNT, "3"),
        (COUNT, "three children"),
        (COUNT, "none"),
        (COUNT, "٣"),
        ("How far is the clinic?", "about 2.5km"),
        ("Rate the clinic from 1 to 5", "4"),
        ("Your water source? A) tap B) river", "b"),
        ("Your water source? Reply 1 for tap, 2 for river", "2"),
    ],
)
def test_a_bare_answer_fits_a_question_that_asks_for_it(question, reply):
    assert AnswerForm(question).is_bare_answer(reply)


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        (CLOSED, "no food"),
        (CLOSED, "No. Help us"),
        (CLOSED, "yes my husband beats me"),
        (CLOSED, "7"),
        (CLOSED, ""),
        (COUNT, "yes"),
        (COUNT, "3 dead"),
        (COUNT, "children"),
        ("What do you need most?", "yes"),
    ],
)
def test_anything_more_or_else_is_no_bare_answer(question, reply):
    assert not AnswerForm(question).is_bare_answer(reply)


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("BOREHOLE", 1),
        ("we use the bore hol", 1),
        ("rainwater", 2),
        ("rivr", 3),
        ("2", 1),
        ("c.", 2),
        ("not tap, river", 3),
        ("tap and river", None),
        ("a man hit me", None),
        ("my mother", None),
        ("top", None),
        ("9", None),
    ],
)
def test_a_choice_is_found_despite_misspelling(reply, choice):
    assert SOURCES.choice_of(reply) == choice


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("Yes, but no soap", 0),
        ("oui", 0),
        ("no water", 1),
        ("no we don't", 1),
        ("no idea", None),
        ("not sure", 2),
    ],
)
def test_yes_and_no_count_when_they_open_the_reply(reply, choice):
    assert AnswerForm(CLOSED, ["Yes", "No", "Not sure"]).choice_of(reply) == choice


def test_a_number_that_is_a_choice_is_not_read_as_a_place_in_the_list():
    form = AnswerForm(COUNT, ["0", "1", "2", "12"])
    assert [form.choice_of(reply) for reply in ("0", "1", "12", "4", "1 or 2")] == [0, 1, 3, None, None]


def test_a_choice_with_a_plea_is_no_bare_answer():
    assert SOURCES.is_bare_answer("from the river")
    assert not SOURCES.is_bare_answer("river took my child")


@settings(max_examples=60)
@given(st.text(max_size=40), st.lists(st.text(max_size=10), max_size=4), st.text(max_size=40))
def test_any_text_gives_one_of_the_choices_or_none(question, choices, reply):
    form = AnswerForm(question, choices)
    assert form.choice_of(reply) in [None, *range(len(choices))]
    assert form.is_bare_answer(reply) in (True, False)
