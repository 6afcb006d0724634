import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicons.errors import InputError
from lexicons.languages import language_codes
from lexicons.stems import Stemmer
from lexicons.words import MAX_WORD_LENGTH, split_as_typed, split_words, word_spans

AWKWARD = "aB4 '-\0\u200d\u200b\u0301\ud800İßﷺﹰـمَน้ำपा水ｶﾞ😀\ufe0f٣"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("L'ÉCOLE, blok C7!", ["l", "ecole", "blok", "c7"]),
        ("e\u0301cole cœur Straße ƙasa", ["ecole", "coeur", "strasse", "kasa"]),
        ("ＷＡＴＥＲ 𝐟𝐨𝐨𝐝", ["water", "food"]),
        ("إِلَى المـــدرسة ٣٥", ["الي", "المدرسه", "35"]),
        ("पानी, पान", ["पानी", "पान"]),
        ("мой ёж", ["мой", "еж"]),
        ("没有水ok", ["没", "有", "水", "ok"]),
        ("chol\u200dera wa\xadter", ["cholera", "water"]),
        ("no\0water\ud83d now\x1b", ["no", "water", "now"]),
        ("😀 !!", []),
    ],
)
def test_text_is_cut_into_folded_words(text, words):
    assert split_words(text) == words


@pytest.mark.parametrize("letter", ["a", "é"])
@pytest.mark.parametrize("length", [MAX_WORD_LENGTH + 1, 5_000])
def test_an_endless_word_is_cut_short(letter, length):
    assert [len(word) for word in split_words(letter * length)] == [MAX_WORD_LENGTH]


@settings(max_examples=300)
@given(
    st.text(st.sampled_from(AWKWARD)) | st.text(st.characters()) | st.text(st.characters(max_codepoint=127))
)
def test_every_way_to_cut_a_text_agrees(text):
    spans, pieces = word_spans(text), split_as_typed(text)
    assert [span.word for span in spans] == split_words(text)
    assert [text[span.start : span.end] for span in spans] == pieces[1::2]
    assert "".join(pieces) == text
    assert not any(regex.search(r"[\p{C}\p{Z}]", span.word) for span in spans)


@pytest.mark.parametrize(
    ("languages", "forms"),
    [
        ("en", "child children"),
        ("en,fr", "drink drinking drinks"),
        ("en,fr", "blesse blessees blesser"),
        ("fr", "eau eaux"),
        ("es", "comida comidas"),
        ("en", "مدرسه المدرسه بالمدرسه"),
    ],
)
def test_forms_of_a_word_share_a_stem(languages, forms):
    assert len(set(Stemmer(languages.split(",")).stems(forms.split()))) == 1


@pytest.mark.parametrize(
    ("languages", "words"),
    [("es", "comida como"), ("en,fr", "rape rap"), ("hi", "पानी पान"), ("ht", "manje manj")],
)
def test_unrelated_words_keep_apart(languages, words):
    assert len(set(Stemmer(languages.split(",")).stems(words.split()))) == 2


def test_language_codes_are_taken_as_people_write_them():
    assert language_codes("EN-gb, fra,,lg,en") == ("en", "fr", "lg")
    with pytest.raises(InputError, match="ISO 639"):
        language_codes(["English"])
