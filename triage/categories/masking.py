"""Phone numbers inside a message's text."""

import re

from triage.accounts.models import User

# Seven digits or more, as people type them. Dates are left alone.
NUMBER = re.compile(r"(?<!\d)(?!\d{1,4}[-.]\d\d?[-.]\d{2,4}(?![-.]?\d))\d(?:[ .\-()]{0,2}\d){6,}")
DIGIT = re.compile(r"\d")


def mask_numbers(text: str) -> str:
    """The same length as the text, so that positions in one hold in the other."""
    return NUMBER.sub(lambda number: DIGIT.sub("•", number[0]), text)


def text_for(user: User, text: str) -> str:
    return text if user.may_see_numbers else mask_numbers(text)
