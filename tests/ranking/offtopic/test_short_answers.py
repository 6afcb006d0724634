import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ranking.offtopic.short_answers import AnswerForm

CLOSED = "Do you have safe water where you live?"
COUNT = "How many children in your home go to school?"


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


@settings(max_examples=60)
@given(st.text(max_size=40), st.text(max_size=40))
def test_any_text_is_a_bare_answer_or_not(question, reply):
    assert AnswerForm(question).is_bare_answer(reply) in (True, False)
