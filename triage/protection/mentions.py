"""One person's phone number inside free text, however it is written."""

from phonenumbers import normalize_digits_only

from triage.categories.masking import NUMBER

BLACK = "███"  # No word, and the same whatever the passage's length.
ENDING_DIGITS = 8  # These are the same in a number's local and international forms.


def without_number(text: str, number: str) -> str:
    ending = normalize_digits_only(number)[-ENDING_DIGITS:]
    if len(ending) < ENDING_DIGITS:  # A name or a short code.
        return text
    return NUMBER.sub(lambda found: BLACK if ending in normalize_digits_only(found[0]) else found[0], text)
