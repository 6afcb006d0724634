"""Cuts text into folded words. Messages, keywords, place names and searches all pass through here."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

MAX_WORD_LENGTH = 64  # Longer runs are cut to this, so that any word fits a database index.
END_OF_TEXT = "¶"  # It is no word and not ASCII, but it fits one byte.

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
# Unicode counts two apostrophes and the Arabic stretching stroke as letters. None starts a word.
_LETTER = rf"[[\p{{L}}\p{{Nd}}]--[{_UNSPACED}&&\p{{L}}]--[ʼʻـ]]"
_INVISIBLE = r"[\p{Cf}--\u200b]"  # Joiners and direction marks. A zero-width space separates words.
_WORD = regex.compile(
    rf"[{_UNSPACED}&&\p{{L}}][\p{{M}}ำຳﾞﾟ]*|{_LETTER}(?:{_INVISIBLE}*+[{_LETTER}\p{{M}}ـ])*+", regex.V1
)
_OPTIONAL_MARKS = regex.compile(r"\p{M}(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}\p{Nd}].)\p{M}*")
_NOT_OF_A_WORD = regex.compile(r"[^\p{L}\p{M}\p{Nd}]|[\p{Variation_Selector}ʼ]")
_LETTER_VARIANTS = dict(zip("øłđðıɓɗƙƴɛɔёٱىیةکۀœæ", [*"olddibdkyeoеاييهكه", "oe", "ae"], strict=True))
_ASCII_WORD = re.compile("([A-Za-z0-9]+)")
_ASCII_WORDS = bytes(
    ord(letter.lower() if _ASCII_WORD.match(letter) or letter == END_OF_TEXT else " ")
    for letter in map(chr, range(256))
)
_ASCII_SHAPE = bytes(code != ord(" ") for code in _ASCII_WORDS)  # Every letter and digit becomes 1.
_TOO_LONG = bytes([1] * (MAX_WORD_LENGTH + 1))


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
    if text.isascii():
        return _split_ascii(text)
    return [word for piece in text.split() for word in _words_of_piece(piece)]


def split_texts(texts: Iterable[str]) -> list[str]:
    """The words of many texts in one list, which is quicker to make than a list for each.

    >>> split_texts(["No water", "", "École"])
    ['no', 'water', '¶', '¶', 'ecole', '¶']
    """
    words = []
    for is_ascii, run in groupby(texts, str.isascii):
        if is_ascii:
            words += _split_ascii(f" {END_OF_TEXT} ".join([*run, ""]))
        else:
            for text in run:
                words += split_words(text)
                words.append(END_OF_TEXT)
    return words


def word_set(text: str) -> frozenset[str]:
    return frozenset(split_words(text))


def word_spans(text: str) -> list[Span]:
    """The same words as `split_words`, each with its place in the text."""
    if text.isascii():
        return [
            Span(found[0][:MAX_WORD_LENGTH], *found.span()) for found in _ASCII_WORD.finditer(text.lower())
        ]
    return [Span(word, *found.span()) for found in _WORD.finditer(text) if (word := fold(found[0]))]


def fold(word: str) -> str:
    """One word without case, Latin accents, Arabic letter variants or invisible characters."""
    if word.isascii():
        return word[:MAX_WORD_LENGTH].lower()
    # The word is also cut before folding, since Unicode normalisation is quadratic in a run of marks.
    letters = _NOT_OF_A_WORD.sub("", fold_letters(_NOT_OF_A_WORD.sub("", word)[: 4 * MAX_WORD_LENGTH]))
    return "".join(str(unicodedata.decimal(letter, letter)) for letter in letters[:MAX_WORD_LENGTH])


def fold_letters(text: str) -> str:
    """Folds the letters and leaves all else, so that a whole dictionary can be folded in one call."""
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    letters = unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", letters.replace("ـ", "")))
    for variant, plain in _LETTER_VARIANTS.items():
        letters = letters.replace(variant, plain)
    return letters


def split_as_typed(text: str) -> list[str]:
    """Split the text into separators and words in turn. Word i, as typed, is piece `2 * i + 1`."""
    if text.isascii():
        return _ASCII_WORD.split(text)
    cuts = [0, *(cut for span in word_spans(text) for cut in span[1:]), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


def _split_ascii(text: str) -> list[str]:
    raw = text.encode("latin-1")
    words = raw.translate(_ASCII_WORDS).decode("latin-1").split()
    if _TOO_LONG in raw.translate(_ASCII_SHAPE):
        return [word[:MAX_WORD_LENGTH] for word in words]
    return words


def _words_of_piece(piece: str) -> tuple[str, ...]:
    split = _split_piece if len(piece) > MAX_WORD_LENGTH else _split_short_piece
    return split(piece)


def _split_piece(piece: str) -> tuple[str, ...]:
    return tuple(filter(None, map(fold, _WORD.findall(piece))))


_split_short_piece = lru_cache(maxsize=30_000)(_split_piece)
