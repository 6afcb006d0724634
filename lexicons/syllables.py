"""Writes Ethiopic syllables as consonants and vowels, since an ending changes a word's last syllable."""

import re

# Unicode gives each consonant a row of eight syllables. The sixth has no vowel, and stands for the consonant.
_VOWELS = ("e", "u", "i", "a", "y", "", "o", "w")
_SPLIT = {
    row + order: chr(row + 5) + vowel
    for row in range(0x1200, 0x1358, 8)
    for order, vowel in enumerate(_VOWELS)
}
_JOINED = {letters: chr(code) for code, letters in _SPLIT.items()}
_SYLLABLE = re.compile(f"[\u1200-\u1357][{''.join(_VOWELS)}]?")


def split_syllables(word: str) -> str:
    """Other scripts stay as they are.

    >>> split_syllables("ቤቶች")
    'ብyትoች'
    """
    return word if word.isascii() else word.translate(_SPLIT)


def join_syllables(word: str) -> str:
    return word if word.isascii() else _SYLLABLE.sub(lambda found: _JOINED.get(found[0], found[0]), word)
