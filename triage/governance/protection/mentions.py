"""One person's phone number inside free text, however it is written."""

from lexicons.numbers import digits_of, ending_of, replace_numbers

BLACK = "███"  # It is not a word, and it does not show the length of the passage.


def without_number(text: str, number: str) -> str:
    """A name, a short code or a Telegram id is no number, and changes nothing."""
    if not (ending := ending_of(number)):
        return text
    return replace_numbers(text, lambda found: BLACK if ending in digits_of(found) else found, in_words=True)
