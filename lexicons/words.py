"""Cuts text into folded words. Messages, keywords, place names and searches all pass through here."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

MAX_WORD_LENGTH = 64  # Longer runs are cut to this, so that any word fits a database index.

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
# Unicode counts two apostrophes and the Arabic stretching stroke as letters. None starts a word.
_LETTER = rf"[[\p{{L}}\p{{Nd}}]--[{_UNSPACED}&&\p{{L}}]--[ʼʻـ]]"
_INVISIBLE = r"[\p{Cf}--\u200b]"  # Joiners and direction marks. The zero-width space does part words.
_WORD = regex.compile(
    rf"[{_UNSPACED}&&\p{{L}}][\p{{M}}ำຳﾞﾟ]*|{_LETTER}(?:{_INVISIBLE}*+[{_LETTER}\p{{M}}ـ])*+", regex.V1
)
_OPTIONAL_MARKS = regex.compile(
    r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}\p{Nd}])\p{M}+|[^\p{L}\p{M}\p{Nd}]|[\p{Variation_Selector}ʼ]"
)
_LETTER_VARIANTS = str.maketrans(
    dict(zip("øłđðıɓɗƙƴɛɔёٱىیةکۀ", "olddibdkyeoеاييهكه", strict=True)) | {"œ": "oe", "æ": "ae", "ـ": ""}
)
_ASCII_WORDS = bytes(
    ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else ord(" ") for code in range(256)
)


class Span(NamedTuple):
    """A folded word, and where it stands in the text as sent."""

    word: str
    start: int
    end: int


def split_words(text: str) -> list[str]:
    """The folded words of a text, in order. A script without spaces gives one word for each cluster.

    >>> split_words("L'ÉCOLE, blok C7!")
    ['l', 'ecole', 'blok', 'c7']
    """
    if not text.isascii():
        return [word for piece in text.split() for word in _words_of_piece(piece)]
    words = text.encode().translate(_ASCII_WORDS).decode().split()
    if (
        len(text) - 2 * len(words) >= MAX_WORD_LENGTH - 1
        and max(map(len, words), default=0) > MAX_WORD_LENGTH
    ):
        return [word[:MAX_WORD_LENGTH] for word in words]
    return words


def word_spans(text: str) -> list[Span]:
    """The same words as `split_words`, each with its place in the text."""
    return [Span(word, *found.span()) for found in _WORD.finditer(text) if (word := fold(found[0]))]


def fold(word: str) -> str:
    """One word without case, Latin accents, Arabic letter variants or invisible characters."""
    if word.isascii():
        return word[:MAX_WORD_LENGTH].lower()
    # The cut comes first as well, since Unicode normalisation is quadratic in a run of marks.
    letters = unicodedata.normalize("NFKD", word[: 4 * MAX_WORD_LENGTH].replace("ـ", ""))
    letters = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", letters.casefold()))
    letters = unicodedata.normalize("NFC", letters).translate(_LETTER_VARIANTS)
    return "".join(str(unicodedata.decimal(letter, letter)) for letter in letters[:MAX_WORD_LENGTH])


def _words_of_piece(piece: str) -> tuple[str, ...]:
    split = _split_piece if len(piece) > MAX_WORD_LENGTH else _split_short_piece
    return split(piece)


def _split_piece(piece: str) -> tuple[str, ...]:
    return tuple(filter(None, map(fold, _WORD.findall(piece))))


_split_short_piece = lru_cache(maxsize=30_000)(_split_piece)
