"""Who sees the phone numbers inside a message's text."""

from lexicons.numbers import mask_numbers
from triage.accounts.models import User

__all__ = ["mask_numbers", "text_for"]


def text_for(user: User, text: str) -> str:
    return text if user.may_see_numbers else mask_numbers(text)
