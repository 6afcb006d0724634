"""Cuts a short text into terms, each with the part that it can play in an answer."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from lexicons.answers import LONGEST_PHRASE, Phrase, Sense, phrasebook, pieces_of
from lexicons.words import word_spans

# Words in these roles hold a sentence together, and say nothing of its subject.
GRAMMAR = ("filler", "being", "having", "speaker", "place", "courtesy", "label")
LINKS = ("because", "but", "turn", "joiner")
VERBS = ("choosing", "wishing")
DENIALS = ("denial", "denial_after")
BOUNDS = ("below", "above", "at_least", "at_most")
# A text with more words than this is no answer to a poll, and only these are read.
MOST_WORDS = 80
_SHORTEST_PHONE_NUMBER = 7
_MARKS = {"?": set("?؟፧"), ".": set(".!\n۔።;؛"), ",": set(",،፣፤:()/-–—=")}
_SIGNS = {"+": " or more ", "<": " under ", ">": " over ", "&": " and ", "#": " number ", "№": " number "}


class Word(NamedTuple):
    text: str
    mark: str  # The punctuation after it: "?", "." or ",", or none.


class Naming(Enum):
    """How a term stands for a choice."""

    NAME = auto()  # `borehole`
    PART = auto()  # `truck`, or a word for the same thing
    LABEL = auto()  # `2`, `two`, `b`, `second`
    AMOUNT = auto()  # `4`, for `3 to 5`
    YES_OR_NO = auto()


@dataclass(eq=False)
class Term:
    """A word or a listed phrase. `choices` are those that it could stand for."""

    words: Phrase
    sense: Sense
    mark: str
    choices: frozenset[int] = frozenset()
    naming: Naming | None = None
    is_echo: bool = False  # The question has it too.

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def is_strange(self) -> bool:
        """Whether it says something that an answer need not."""
        return not (self.is_echo or self.naming or self.plays(*GRAMMAR, *VERBS, *DENIALS, "yes", "no"))

    @property
    def is_known(self) -> bool:
        """The patterns for trouble are so wide that they fit misspellings too."""
        return bool(self.sense) and self.sense.roles != {"trouble"}

    @property
    def announces(self) -> bool:
        """As `option` does. `take` and `no` may come before any number."""
        return self.plays("label") and not self.plays("choosing", "denial")

    def plays(self, *roles: str) -> bool:
        return not self.sense.roles.isdisjoint(roles)

    def stand_for(self, choices: frozenset[int], naming: Naming | None) -> None:
        self.choices, self.naming = choices, naming


def words_of(text: str) -> list[Word]:
    text = "".join(map(_spelt_out, text[: MOST_WORDS * 20]))
    spans, words = word_spans(text), []
    for span, end in zip(spans, [*(span.start for span in spans[1:]), len(text)], strict=False):
        gap = text[span.end : end]
        *firsts, last = pieces_of(span.word)
        # A hyphen between letters joins them, as in `bore-hole`.
        is_hyphen = gap == "-" and len(last) > 1 and last.isalpha() and text[end : end + 1].isalpha()
        words += [*(Word(piece, "") for piece in firsts), Word(last, "" if is_hyphen else _mark_in(gap))]
    return words[:MOST_WORDS]


def _mark_in(gap: str) -> str:
    return next((mark for mark, forms in _MARKS.items() if not forms.isdisjoint(gap)), "")


@lru_cache(maxsize=5000)
def _spelt_out(character: str) -> str:
    """Signs become words. Numerals such as ② and ፪, which are no letters and no digits, become digits."""
    is_numeral = unicodedata.category(character) == "No" and unicodedata.numeric(character).is_integer()
    return f" {unicodedata.numeric(character):.0f} " if is_numeral else _SIGNS.get(character, character)


def plain(words: Sequence[Word]) -> Phrase:
    return tuple(word.text for word in words)


def term_at(words: Sequence[Word], start: int, languages: Sequence[str]) -> Term:
    """The longest listed phrase that starts here. Of two languages that have it, the first decides."""
    books = [phrasebook(language) for language in languages]
    for stop in range(min(start + LONGEST_PHRASE, len(words)), start, -1):
        if not any(word.mark for word in words[start : stop - 1]):
            phrase = plain(words[start:stop])
            if sense := next((book.senses[phrase] for book in books if phrase in book.senses), None):
                return Term(phrase, sense, words[stop - 1].mark)
    text, mark = words[start]
    if not text.isdecimal():
        return Term((text,), next(filter(None, (book.guess(text) for book in books)), Sense()), mark)
    is_phone = len(text) >= _SHORTEST_PHONE_NUMBER
    return Term((text,), Sense(frozenset(["courtesy" if is_phone else "number"]), int(text)), mark)


def terms_of(words: Sequence[Word], languages: Sequence[str]) -> list[Term]:
    terms, at = [], 0
    while at < len(words):
        terms.append(term_at(words, at, languages))
        at += len(terms[-1].words)
    return terms
