"""Tokens and part-of-speech tags. Pages import this module to trace a feature back to its words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TypeVar

import regex

from lexicons.stems import Stemmer
from lexicons.words import split_as_typed, split_words
from ranking.lab.settings import WORD_GRAMS, Settings

Token = TypeVar("Token")

MAX_TEXT_LENGTH = 2000
MARK = regex.compile(r"[\p{P}\p{S}]")
TAG_SEPARATOR = " / "


def tokens_of(text: str, punctuation: bool) -> list[str]:
    """Folded words, with each punctuation mark or emoji between them if wanted."""
    words = split_words(text)
    return _interleaved(split_as_typed(text), words) if punctuation else words


def is_word(token: str) -> bool:
    return not MARK.match(token)


def tags_of(text: str, punctuation: bool) -> list[str]:
    """A Penn Treebank tag for each of `tokens_of`. The tagger sees the capitals and marks as typed."""
    from textblob.en import parser

    pieces = split_as_typed(text)
    # Its lexicon knows few words in capitals, and some people write in nothing else.
    words = [word.lower() if word.isupper() and len(word) > 1 else word for word in pieces[1::2]]
    marked = _interleaved(pieces, words)
    is_kept = _interleaved(pieces, [""] * len(words))
    tagged = zip(parser.find_tags(marked), is_kept, strict=True)
    return [tag for (_, tag), mark in tagged if punctuation or not mark]


def grams(tokens: Sequence[Token], size: int) -> Iterator[tuple[Token, ...]]:
    return zip(*(tokens[start:] for start in range(size)), strict=False)


def words_in(feature: str) -> list[str]:
    """The words of a feature that could be a keyword. Other features have none."""
    kind, _, text = feature.partition(":")
    words = text.partition(TAG_SEPARATOR)[0].split(" ")
    return words if kind in (*WORD_GRAMS, "word_pos") and all(map(is_word, words)) else []


def as_written(feature: str, texts: Iterable[str], settings: Settings) -> str | None:
    """The commonest spelling in these texts: a stem such as `hungri` would make a poor keyword."""
    wanted, stem = words_in(feature), cache(Stemmer(settings.languages).stem)
    spellings = Counter(
        " ".join(gram)
        for text in texts
        for gram in grams(split_words(text), len(wanted))
        if list(map(stem, gram) if settings.stem else gram) == wanted
    )
    return spellings.most_common(1)[0][0] if spellings else None


def _interleaved(pieces: Sequence[str], words: Sequence[str]) -> list[str]:
    tokens = MARK.findall(pieces[0])
    for word, gap in zip(words, pieces[2::2], strict=True):
        tokens += [word] if gap == " " else [word, *MARK.findall(gap)]
    return tokens
