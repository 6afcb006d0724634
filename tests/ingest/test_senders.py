import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest import senders
from ingest.models import Sender
from ingest.outbox import queue_text
from ingest.senders import Address, find_sender, read_address, sender_ids
from lexicons.errors import InputError

NUMBER = "+256772123456"


@pytest.mark.parametrize(
    ("written", "country", "number", "can_reply"),
    [
        ("0772 123-456", "UG", NUMBER, True),
        ("772123456", "UG", NUMBER, True),
        ("00256772123456", "UG", NUMBER, True),
        ("٠٧٧٢١٢٣٤٥٦", "UG", NUMBER, True),
        ("\u202a+256 772 123456\u202c", "", NUMBER, True),
        ("+2560772123456", "", NUMBER, True),
        ("256772123456", "", NUMBER, True),
        ("254712345678", "UG", "+254712345678", True),
        ("0772123456", "", "0772123456", True),
        ("8500", "UG", "8500", False),
        ("8500", "", "8500", False),
        ("1800FLOWERS", "US", "1800FLOWERS", False),
        ("whatsapp:+256772123456", "UG", "whatsapp:+256772123456", True),
    ],
)
def test_numbers_are_normalised(written, country, number, can_reply):
    assert read_address(written, country) == (number, can_reply)


@settings(max_examples=150)
@given(
    st.text("+0123456789 ()-", max_size=18) | st.text(max_size=20), st.sampled_from(["", "UG", "HT", "US"])
)
def test_a_stored_number_finds_itself(written, country):
    number = read_address(written, country).number
    assert read_address(number, country).number == number


def test_one_person_is_one_sender_and_a_name_cannot_be_answered(hear):
    assert len({hear(sender=written).sender for written in ("0772123456", "256772123456", NUMBER)}) == 1
    assert find_sender("0772 123 456", "UG").number == NUMBER
    with pytest.raises(InputError, match="no number"):
        queue_text(hear(sender="MTN").sender, "Thank you")


def test_no_column_holds_the_number(hear):
    assert re.fullmatch("[0-9A-F]{4}", hear().sender.pseudonym)
    assert "772123456" not in str(Sender.objects.values().get())


def test_a_pseudonym_that_is_taken_grows(db, monkeypatch):
    monkeypatch.setattr(senders, "_pseudonym", lambda digits: "A" * digits)
    sender_ids([Address(name, False) for name in "abc"])
    assert sorted(Sender.objects.values_list("pseudonym", flat=True)) == ["AAAA", "AAAAA", "AAAAAA"]


def test_pseudonyms_have_six_digits_at_a_million_senders(db, hear):
    Sender.objects.create(pk=1_000_000, pseudonym="0000")
    assert len(hear().sender.pseudonym) == 6


def test_an_erased_sender_who_writes_again_keeps_their_stop_and_can_lift_it(hear):
    hear("STOP")
    Sender.objects.update(number_encrypted="", can_reply=False)
    assert hear().sender.opted_out
    assert queue_text(hear("START").sender, "Welcome back").sender.number == NUMBER
