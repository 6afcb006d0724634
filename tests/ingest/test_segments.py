import pytest
import smsutil
from hypothesis import given
from hypothesis import strategies as st

from ingest.segments import count_segments, is_gsm


@pytest.mark.parametrize(
    ("text", "segments"),
    [
        ("", 0),
        ("a" * 160, 1),
        ("a" * 161, 2),
        ("€" * 81, 2),
        ("a" * 152 + "€" + "a" * 152, 3),
        ("ç" + "a" * 70, 2),
        ("😀" * 35, 1),
        ("😀" * 36, 2),
        ("😀" * 67, 3),
    ],
    ids=range(9),
)
def test_known_lengths(text, segments):
    assert count_segments(text) == segments


def test_the_alphabet_is_smsutils():
    letters = [chr(code) for code in range(0x20, 0x2100)]
    assert list(filter(is_gsm, letters)) == list(filter(smsutil.is_valid_gsm, letters))


@given(st.lists(st.tuples(st.sampled_from("aé€[ç😀م"), st.integers(1, 160)), min_size=1, max_size=4))
def test_counts_agree_with_smsutil(runs):
    text = "".join(letter * times for letter, times in runs)
    assert count_segments(text) == len(smsutil.split(text).parts)
