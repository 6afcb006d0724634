"""What a phone number looks like: as a sender's address, and inside a text."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import phonenumbers

FEWEST_DIGITS = 7
# A run that touches a letter is more often a card's or a case's code, unless it is as long as this.
FEWEST_DIGITS_IN_A_WORD = 9
ENDING_DIGITS = 8  # These are the same in a number's local and international forms.
TEL, WHATSAPP, NAME = "tel", "whatsapp", "name"
# The chat apps that gateways relay, by the scheme of their addresses.
CHANNELS = {
    WHATSAPP: "WhatsApp",
    "telegram": "Telegram",
    "messenger": "Messenger",
    "facebook": "Messenger",
    "instagram": "Instagram",
    "viber": "Viber",
}

_DASHES = r"\-\u2010-\u2015\u2212"
_INVISIBLE = r"\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff"
_SEPARATORS = rf" \u00a0\u2009\u202f./(){_DASHES}{_INVISIBLE}"
_NO_DIGITS = bytes(set(range(128)) - set(b"0123456789"))
DIGIT = re.compile(r"\d")
INVISIBLE = re.compile(f"[{_INVISIBLE}]")
DIGIT_RUN = re.compile(rf"\d(?:[{_SEPARATORS}]{{0,3}}\d){{{FEWEST_DIGITS - 1},}}")
ONLY_A_NUMBER = re.compile(rf"\(?\+?[\d\s{_SEPARATORS}]+")
PLAIN_NUMBER = re.compile(r"\+?[\d\s().\-/]+")  # Other forms were once stored as names.
E164 = re.compile(r"\+[1-9][0-9]{6,14}")
CHANNEL_ADDRESS = re.compile(r"([a-z]+):\S+")  # such as RapidPro's telegram:772555111
DATE_OR_TIME = re.compile(
    rf"""(?<!\d)(?:
        (?P<date>\d{{1,4}}(?P<mark>[./{_DASHES}]|[ ][/{_DASHES}][ ])\d\d?(?P=mark)\d{{1,4}})
        | (?P<years>\d{{4}}[ ]?[/{_DASHES}][ ]?\d{{4}})
        | (?P<times>\d\d?:\d\d | \d\d?\.\d\d[ ]?[{_DASHES}][ ]?\d\d?\.\d\d)
    )(?!\d)""",
    re.VERBOSE,
)
DIALLING_CODE = re.compile(r"(?:\d{3}\)?|\d\)) ?$")
YEARS = range(1900, 2100)
# Mobile numbers lost a 1 in Mexico and gained a 9 in Brazil. WhatsApp and some networks keep the old forms.
OLD_MEXICAN = re.compile(r"(?:\+|00)?521([2-9]\d{9})")
OLD_BRAZILIAN = re.compile(r"\+55([1-9]{2})([6-9]\d{7})")
MEXICAN = re.compile(r"\+52(\d{10})")
BRAZILIAN = re.compile(r"\+55([1-9]{2})9([6-9]\d{7})")


class Address(NamedTuple):
    """One way to reach a person. All of a person's addresses have the same `number`."""

    number: str  # in E.164 where there is one, and otherwise the name, the short code or `telegram:123`
    can_reply: bool
    scheme: str = TEL
    whatsapp: str = ""  # as WhatsApp gave it, since it knows a person by no other form
    old_form: str = ""  # what was hashed before people had several addresses, if that is not `number`

    @property
    def destination(self) -> str:
        """What to hand to a gateway."""
        return self.whatsapp or self.number

    @property
    def is_phone(self) -> bool:
        return self.scheme == TEL or self.number.startswith("+")


@lru_cache(maxsize=20_000)
def parse_address(written: str, country: str = "") -> Address:
    """`country` is that of national numbers. A name or a short code stays, and cannot be replied to."""
    written = INVISIBLE.sub("", written).strip().removeprefix("tel:").strip()
    if ONLY_A_NUMBER.fullmatch(written):
        dialled = _in_e164(written, country)
        number = _renumbered(dialled)
        # We know no country here, but the gateway may still understand a national number.
        can_reply = number.startswith("+") or (not country and len(number) >= FEWEST_DIGITS)
        old_form = dialled if PLAIN_NUMBER.fullmatch(written) else written
        return Address(number, can_reply, old_form="" if old_form == number else old_form)
    scheme, _, value = written.partition(":")
    if scheme.lower() == WHATSAPP and ONLY_A_NUMBER.fullmatch(value := value.strip()):
        # WhatsApp gives the country's code, with or without a plus sign.
        number = _renumbered(_in_e164(value if value.startswith("0") else f"+{value}", country))
        if number.startswith("+"):
            as_given = CHANNEL_ADDRESS.fullmatch(written) and not value.startswith("0")
            return Address(number, True, WHATSAPP, written if as_given else f"{WHATSAPP}:{number}", written)
    if channel := CHANNEL_ADDRESS.fullmatch(written):
        return Address(written, True, channel[1])
    return Address(written, False, NAME)


def channel_of(address: str) -> str:
    """The scheme of a chat app's address. It is empty for any other, which we take to be reached by SMS."""
    scheme, colon, _value = address.partition(":")
    return scheme if colon and scheme in CHANNELS else ""


def forms_of(number: str) -> list[str]:
    """The number, and the other forms under which its owner may have been stored as a separate sender."""
    if not number.startswith("+"):
        return [number]
    phones = [number]
    if mexican := MEXICAN.fullmatch(number):
        phones += [f"521{mexican[1]}", f"00521{mexican[1]}", f"+521{mexican[1]}"]
    elif brazilian := BRAZILIAN.fullmatch(number):
        phones.append(f"+55{brazilian[1]}{brazilian[2]}")
    return phones + [f"{WHATSAPP}:{phone[cut:]}" for phone in phones if phone[0] == "+" for cut in (0, 1)]


def find_numbers(text: str, *, in_words: bool = False) -> Iterator[tuple[int, int]]:
    """Where each number starts and stops. `in_words` also finds the short ones that touch a letter."""
    if not DIGIT_RUN.search(text):
        return
    for run in DIGIT_RUN.finditer(DATE_OR_TIME.sub(_blank_date, text)):
        if in_words or len(DIGIT.findall(run[0])) >= FEWEST_DIGITS_IN_A_WORD:
            yield run.span()
        elif rest := DIGIT_RUN.search(text, *_apart_from_words(text, *run.span())):
            yield rest.span()


def replace_numbers(text: str, replacement: Callable[[str], str], *, in_words: bool = False) -> str:
    pieces, taken = [], 0
    for start, stop in find_numbers(text, in_words=in_words):
        pieces += [text[taken:start], replacement(text[start:stop])]
        taken = stop
    return "".join([*pieces, text[taken:]]) if pieces else text


def mask_numbers(text: str) -> str:
    """The same length as the text, so that positions in one hold in the other."""
    # Most texts have few digits, and counting them is three times as quick as a search.
    if text.isascii() and len(text.encode().translate(None, _NO_DIGITS)) < FEWEST_DIGITS:
        return text
    return replace_numbers(text, lambda number: DIGIT.sub("•", number))


def is_number(text: str) -> bool:
    """Whether the text is a phone number and nothing else."""
    return bool(ONLY_A_NUMBER.fullmatch(text)) and any(find_numbers(text))


def ending_of(written: str) -> str:
    """The digits by which a phone number is known in a text. It is empty for any other kind of address."""
    address = parse_address(written)
    ending = digits_of(address.number)[-ENDING_DIGITS:]
    return ending if address.is_phone and len(ending) == ENDING_DIGITS else ""


def digits_of(text: str) -> str:
    """In ASCII, from any script."""
    return phonenumbers.normalize_digits_only(text)


def _in_e164(written: str, country: str) -> str:
    """Returns only the digits if it cannot be a phone number."""
    if _is_in_e164(written):
        return written
    digits = digits_of(written)
    if written.lstrip("(").startswith("+"):
        number = _parse(f"+{digits}", "")
    else:
        number = _parse(digits, country)
        # Many gateways drop the plus sign, from foreign numbers too. No country's code starts with 0.
        abroad = digits.removeprefix("00")
        if not abroad.startswith("0") and not (number and phonenumbers.is_valid_number(number)):
            foreign = _parse(f"+{abroad}", "")
            if foreign and (phonenumbers.is_valid_number(foreign) or (not number and len(digits) > 10)):
                number = foreign
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) if number else digits


def _is_in_e164(written: str) -> bool:
    """Whether parsing would surely change nothing. Most gateways write so, and parsing is slow."""
    if E164.fullmatch(written):
        for cut in (2, 3, 4):
            if plan := _numbering_plan(int(written[1:cut])):
                national, (lengths, prefix) = written[cut:], plan
                return len(national) in lengths and not prefix.match(national)
    return False


@cache
def _numbering_plan(country_code: int) -> tuple[frozenset[int], re.Pattern[str]] | None:
    """The lengths of a country's numbers, and the beginnings that parsing may take off them."""
    region = phonenumbers.region_code_for_country_code(country_code)
    plan = phonenumbers.PhoneMetadata.metadata_for_region(region)
    if not (plan and plan.general_desc):
        return None
    lengths = frozenset(plan.general_desc.possible_length) - set(plan.general_desc.possible_length_local_only)
    return lengths, re.compile(f"0|{plan.national_prefix_for_parsing or 0}")


def _parse(written: str, country: str) -> phonenumbers.PhoneNumber | None:
    try:
        number = phonenumbers.parse(written, country or None)
    except phonenumbers.NumberParseException:
        return None
    reason = phonenumbers.is_possible_number_with_reason(number)
    return number if reason == phonenumbers.ValidationResult.IS_POSSIBLE else None


def _renumbered(number: str) -> str:
    if mexican := OLD_MEXICAN.fullmatch(number):
        return f"+52{mexican[1]}"
    if brazilian := OLD_BRAZILIAN.fullmatch(number):
        return f"+55{brazilian[1]}9{brazilian[2]}"
    return number


def _apart_from_words(text: str, start: int, stop: int) -> tuple[int, int]:
    """The run without a first or a last group of digits that belongs to a word."""
    if text[max(start - 1, 0) : start].isalpha():
        while start < stop and text[start].isdecimal():
            start += 1
    if text[stop : stop + 1].isalpha():
        while start < stop and text[stop - 1].isdecimal():
            stop -= 1
    return start, stop


def _blank_date(found: re.Match[str]) -> str:
    """Hides a real date, time or span of years from the search for numbers."""
    groups = re.findall(r"\d+", found[0])
    values = list(map(int, groups))
    before = found.string[max(found.start() - 5, 0) : found.start()]
    after = found.string[found.end() : found.end() + 4]
    if found["times"]:
        is_real = max(values[::2]) <= 24 and max(values[1::2]) < 60
    elif found["years"]:
        is_real = values[0] in YEARS and 0 < values[1] - values[0] <= 10 and not DIALLING_CODE.search(before)
    elif re.search(rf"\d{re.escape(found['mark'])}$", before) or re.match(
        rf"{re.escape(found['mark'])}\d", after
    ):
        is_real = False  # It is a part of something longer, such as 06.12.10.20.30.
    elif len(groups[0]) == 4:
        is_real = values[0] in YEARS and _is_day(values[1], values[2])
    elif len(groups[2]) == 4:
        is_real = values[2] in YEARS and _is_day(values[0], values[1])
    else:
        # Three pairs of digits are also how many numbers end, as in 0772 12-10-20.
        ends_a_number = found["mark"] != "/" and DIALLING_CODE.search(before)
        is_real = len(groups[2]) == 2 and _is_day(values[0], values[1]) and not ends_a_number
    return "\0" * len(found[0]) if is_real else found[0]


def _is_day(first: int, second: int) -> bool:
    """Whether these are a day and a month, in either order."""
    return 1 <= min(first, second) <= 12 and max(first, second) <= 31
