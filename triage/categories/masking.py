"""Phone numbers inside a message's text."""

import re

from triage.accounts.models import User

# Seven digits or more, as people type them. Dates are left alone.
NUMBER = re.compile(r"(?<!\d)(?!\d{1,4}[-.]\d\d?[-.]\d{2,4}(?![-.]?\d))\d(?:[ .\-()]{0,2}\d){6,}")
DIGIT = re.compile(r"\d")
# A run that touches a letter is more often a card's or a case's code, unless it is as long as this.
FEWEST_DIGITS_IN_A_WORD = 9


def mask_numbers(text: str) -> str:
    """The same length as the text, so that positions in one hold in the other."""
    return NUMBER.sub(_mask, text)


def _mask(number: re.Match[str]) -> str:
    masked, digits = DIGIT.subn("•", number[0])
    neighbours = (
        number.string[max(number.start() - 1, 0) : number.start()] + number.string[number.end() :][:1]
    )
    return number[0] if digits < FEWEST_DIGITS_IN_A_WORD and any(map(str.isalpha, neighbours)) else masked


def text_for(user: User, text: str) -> str:
    return text if user.may_see_numbers else mask_numbers(text)
