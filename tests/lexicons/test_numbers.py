import random
import subprocess
import sys

import phonenumbers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.refusals import without_numbers
from lexicons.numbers import ending_of, forms_of, is_number, mask_numbers, parse_address

NUMBER = "+256772123456"


@pytest.mark.parametrize(
    ("written", "country", "number", "can_reply"),
    [
        ("0772 123-456", "UG", NUMBER, True),
        ("0772\u2013123\u2013456", "UG", NUMBER, True),
        ("772123456", "UG", NUMBER, True),
        ("00256772123456", "UG", NUMBER, True),
        ("(+256) 772 123456", "", NUMBER, True),
        ("٠٧٧٢١٢٣٤٥٦", "UG", NUMBER, True),
        ("\u202a+256 772 123456\u202c", "", NUMBER, True),
        ("+2560772123456", "", NUMBER, True),
        ("256772123456", "", NUMBER, True),
        ("254712345678", "UG", "+254712345678", True),
        ("0772123456", "", "0772123456", True),
        ("8500", "UG", "8500", False),
        ("8500", "", "8500", False),
        ("1800FLOWERS", "US", "1800FLOWERS", False),
        ("whatsapp:+256772123456", "KE", NUMBER, True),
        ("whatsapp:256772123456", "DE", NUMBER, True),
        ("WhatsApp: 0772 123456", "UG", NUMBER, True),
        ("whatsapp:UG.1234567890", "UG", "whatsapp:UG.1234567890", True),
        ("telegram:772123456", "UG", "telegram:772123456", True),
        ("+5215512340002", "MX", "+525512340002", True),
        ("whatsapp:5215512340002", "", "+525512340002", True),
        ("+551187654321", "", "+5511987654321", True),
        ("+551132654321", "", "+551132654321", True),  # A landline has no ninth digit.
    ],
)
def test_an_address_names_one_person(written, country, number, can_reply):
    address = parse_address(written, country)
    assert (address.number, address.can_reply) == (number, can_reply)


@settings(max_examples=200)
@given(
    st.sampled_from(["", "whatsapp:", "+521", "+5511"]),
    st.text("+0123456789 ()-", max_size=18) | st.text(max_size=20),
    st.sampled_from(["", "UG", "HT", "US"]),
)
def test_a_stored_address_finds_itself(prefix, written, country):
    address = parse_address(prefix + written, country)
    assert parse_address(address.number, country).number == address.number
    assert parse_address(address.destination, country).number == address.number


@pytest.mark.parametrize("number", [NUMBER, "+525512340002", "+5511987654321", "telegram:772123456"])
def test_every_form_of_a_number_is_read_as_that_number(number):
    assert {parse_address(form).number for form in forms_of(number)} == {number}


@pytest.mark.parametrize(
    "number",
    [
        *("0772/123/456", "0772 - 123 - 456", "0772\u2013123\u2013456", "0772\u00a0123\u00a0456"),
        *("3712-34-56", "3712-10-12", "37-12-3456", "3712/3456", "06.12.10.20.30", "0772 12-10-20"),
        *("(0772) 123456", "٠٧٧٢/١٢٣/٤٥٦", "37123456/37123457", "509 2010-2012"),
    ],
)
def test_a_number_is_masked_however_it_is_written(number):
    assert not any(map(str.isdigit, mask_numbers(f"call {number} now")))
    assert not any(map(str.isdigit, without_numbers(f"No route to {number}")))
    assert is_number(number)


@pytest.mark.parametrize(
    "text",
    [
        *("12/01/2010", "1/31/2010", "2010-01-12", "12.01.2010", "12 - 01 - 2010", "١٢/٠١/٢٠١٠"),
        *("2010-01-12 16:53", "12/01/10 16:53", "camp 4 12/01/2010", "12/01/2010 - 15/01/2010"),
        *("12/01/10-15/01/10", "12-01-10 300 people", "2010/2011", "8.00 - 12.30", "card AB1234567"),
    ],
)
def test_dates_times_and_codes_are_left(text):
    assert mask_numbers(text) == text
    assert not is_number(text)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("12/01/2010 0772123456 13/01/2010", "12/01/2010 •••••••••• 13/01/2010"),
        ("block A1/3712345", "block A1/•••••••"),
        ("3712345 - 2nd floor", "••••••• - 2nd floor"),
        ("tel0772123456", "tel••••••••••"),
    ],
)
def test_a_number_is_told_from_its_neighbours(text, masked):
    assert mask_numbers(text) == masked


def test_every_countrys_mobile_numbers_are_masked_in_every_format():
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        example = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
        for style in range(4) if example and len(str(example.national_number)) >= 7 else ():
            written = phonenumbers.format_number(example, style)
            assert not any(map(str.isdigit, mask_numbers(written))), written


@settings(max_examples=300)
@given(st.text("0129 -/.:(a\u2013٣²", max_size=40))
def test_masking_changes_only_digits(text):
    assert all(a == b or (a.isdecimal() and b == "•") for a, b in zip(text, mask_numbers(text), strict=True))


def test_only_a_phone_number_has_an_ending():
    assert ending_of("whatsapp:256772123456") == ending_of("0772 123 456") == "72123456"
    assert ending_of("telegram:772123456") == ending_of("8500") == ending_of("Agent 772123456") == ""


def test_the_module_needs_no_django():
    check = "import sys, lexicons.numbers; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_a_number_in_international_form_is_read_as_it_is_with_a_space():
    """Only the one with the space goes through phonenumbers' parser."""
    chance = random.Random(0)
    for code in [*range(1, 1000), *[1, 7, 39, 44, 52, 54, 55] * 30]:
        for length in range(4, 14):
            national = "".join(chance.choices("0123456789", k=length))
            assert parse_address(f"+{code}{national}") == parse_address(f"+{code} {national}")
