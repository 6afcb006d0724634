import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicons.language_detection import LABELS, Detector, _whole_model

LINE = ["ht", "en", "sw", "ha", "so"]
ENGLISH = [
    f"{who} {what}"
    for who in ("we are in the camp and", "please come because", "my neighbours say that")
    for what in ("there is no water", "the children are sick", "the road is closed", "nobody has food")
]
ACHOLI = [
    f"{who} {what}"
    for who in ("wan watye i kem kany ki", "tim ber ikonywa pien", "jo me gangwa waco ni")
    for what in ("pii pe tye matwal", "lutino tye ka two", "yo dong oloro woko", "cam dong otum woko")
]


@pytest.fixture(scope="module")
def detector():
    return Detector(LINE)


@pytest.mark.parametrize(
    ("text", "language", "is_weak"),
    [
        ("Nou pa gen dlo depi twa jou nan kan an", "ht", False),
        ("NOU PA GEN MANJE POU TIMOUN YO", "ht", False),
        ("we hv no water in d camp pls help", "en", False),
        ("Hatuna maji kambini tangu jana, piga 0772123456", "sw", False),
        ("Ba mu da ruwa a sansanin tun jiya", "ha", False),
        ("Biyo ma haysano saddex maalmood https://example.org/the-water-report", "so", False),
        ("Nous n'avons pas d'eau depuis trois jours", "", False),
        ("У нас немає води вже три дні", "", False),
        ("ไม่มีน้ำดื่มในหมู่บ้านของเรามาสามวันแล้วโปรดช่วยเราด้วยครับ", "", False),
        ("tunahitaji maji", "sw", True),
        ("ok", "", True),
        ("1", "", True),
        ("", "", True),
    ],
)
def test_a_text_gets_one_of_the_lines_languages_or_none(detector, text, language, is_weak):
    assert detector.guess(text) == (language, is_weak)


@settings(max_examples=50)
@given(st.text(st.characters()))
def test_no_text_gets_a_language_that_the_line_lacks(detector, text):
    assert detector.guess(text).language in ("", *LINE)


def test_detectors_of_different_lines_do_not_disturb_each_other(detector):
    french = "Nous n'avons pas d'eau depuis trois jours"
    assert (Detector(["fra", "ht"]).guess(french).language, detector.guess(french).language) == ("fr", "")


def test_a_line_of_one_language_loads_no_model(monkeypatch):
    monkeypatch.setattr("lexicons.language_detection._whole_model", None)
    assert Detector(["ach"]).guess("anything at all, in any words") == ("ach", True)


def test_a_language_that_the_model_lacks_is_unknown_until_it_is_learnt():
    texts = ["lutino pe tye ki cam i gangwa", "the children have no food at our home"]
    for examples, first in [(ACHOLI[:9], ""), (ACHOLI, "ach")]:
        detector = Detector(["en", "ach"], {"ach": examples, "en": ENGLISH})
        assert [detector.guess(text).language for text in texts] == [first, "en"]


def test_the_listed_labels_are_the_models():
    assert {*LABELS.values(), "zxx"} == set(_whole_model().labels)
