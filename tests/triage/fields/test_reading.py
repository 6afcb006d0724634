import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.fields.models import Field
from triage.fields.ready_made import READY_MADE

SEX, AGE, DISABILITY = (Field(slug=slug, **READY_MADE[slug]) for slug in ("sex", "age", "disability"))


@pytest.mark.parametrize(
    ("field", "value", "spellings"),
    [
        (SEX, "F", ["F", " f.", "FEMALE", "Femme", "feminin", "أنثى"]),
        (SEX, "M", ["m", "Male", "homme", "Garcon"]),
        (SEX, "", ["", "?", "1", "M/F", "prefer not to say"]),
        (DISABILITY, "no", ["N", "non", "FALSE"]),
        (DISABILITY, "", ["N/A", "don't know"]),
        (AGE, "17", ["17", "17.0", "17,5", "17 years", "17ans", "Age: 17", "١٧", "17 years 3 months"]),
        (AGE, "", ["#DIV/0!", "#N/A"]),
        (AGE, "0", ["0", "6 months", "3 semaines", "under 1"]),
        (AGE, "18–24", ["18-24", "18 – 24", "18 to 24 years", "de 18 à 24 ans"]),
        (AGE, "0–17", ["<18", "under 18", "moins de 18 ans", "17 or younger"]),
        (AGE, "60+", ["60+", "60 and over", "over 59", ">=60"]),
        (AGE, "", ["-3", "999", "2009", "2009-03-01", "3/4/2009", "24-18", "adult", "not 17", "under 0"]),
    ],
)
def test_values_are_read_as_people_write_them(field, value, spellings):
    assert {written: field.read(written) for written in spellings} == dict.fromkeys(spellings, value)


def test_a_span_is_in_a_band_only_if_all_of_it_is():
    bands = [AGE.group_of(written) for written in ("17", "18", "20-24", "65+", "15-19", "25+")]
    assert [band and band.value for band in bands] == ["12–17", "18–24", "18–24", "60+", None, None]


@given(st.text() | st.text("0123456789 -+<>.,aytos²٣"), st.sampled_from([SEX, AGE]))
def test_any_text_is_read_without_an_error_and_what_is_stored_reads_as_itself(written, field):
    stored = field.read(written)
    assert field.read(stored) == stored
    assert field.group_of(stored) == field.group_of(written)
