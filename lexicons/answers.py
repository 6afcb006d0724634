"""The words in which people answer a poll. The lists are model-written, and docs/polls.md describes them."""

import configparser
import fnmatch
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from lexicons.words import fold, fold_letters, split_words

_FOLDER = Path(__file__).parent / "data" / "answers"
ANSWER_LANGUAGES = ("en", "fr", "es", "pt", "ar", "sw", "ht", "ha", "so", "am", "uk", "lg")
LONGEST_PHRASE = 5
# For each list of labels: its role, its first number and its step.
_LABELS = {
    "numbers": ("number", 0, 1),
    "tens": ("number", 10, 10),
    "ordinals": ("ordinal", 1, 1),
    "letters": ("letter", 1, 1),
}
# A word with an affix may be another word altogether, so it never takes one of these roles.
_EXACT_ROLES = {"yes", "no", "number", "ordinal", "letter", "but", "because", "turn", "joiner", "doubt"}
_DIGITS_OR_LETTERS = re.compile(r"\d+|\D+")
_DRAWN_OUT = re.compile(r"(\D)\1{2,}|(\D)\2$")

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Sense:
    roles: frozenset[str] = frozenset()  # the names of the lists that have it
    number: int | None = None
    things: frozenset[str] = frozenset()

    def __or__(self, other: "Sense") -> "Sense":
        number = other.number if self.number is None else self.number
        return Sense(self.roles | other.roles, number, self.things | other.things)

    def __bool__(self) -> bool:
        return bool(self.roles or self.things)


def pieces_of(word: str) -> list[str]:
    """`option2` is two words."""
    return _DIGITS_OR_LETTERS.findall(word)


def _phrase(text: str) -> Phrase:
    return tuple(piece for word in split_words(text) for piece in pieces_of(word))


class Phrasebook:
    """One language's lists."""

    def __init__(self, language: str) -> None:
        parser = configparser.ConfigParser()
        parser.read_string((_FOLDER / f"{language}.txt").read_text(encoding="utf-8"))

        def lists(section: str) -> dict[str, list[str]]:
            found = parser[section].items() if section in parser else ()
            return {name: [entry.strip() for entry in text.split(",")] for name, text in found}

        senses: dict[Phrase, Sense] = defaultdict(Sense)
        self._patterns = {}
        for role, entries in lists("words").items():
            if patterns := [fnmatch.translate(fold_letters(entry)) for entry in entries if "*" in entry]:
                self._patterns[role] = re.compile("|".join(patterns))
            for entry in entries:
                if "*" not in entry:
                    senses[_phrase(entry)] |= Sense(frozenset([role]))
        for name, entries in lists("labels").items():
            role, first, step = _LABELS[name]
            for at, entry in enumerate(entries):
                for spelling in entry.split("/"):
                    senses[_phrase(spelling)] |= Sense(frozenset([role]), first + at * step)
        for thing, entries in lists("things").items():
            for entry in entries:
                senses[_phrase(entry)] |= Sense(things=frozenset([thing]))
        self.senses = dict(senses)
        self.words = {word for phrase in senses for word in phrase}
        affixes = defaultdict(list, {name: [*map(fold, some)] for name, some in lists("affixes").items()})
        self._prefixes, self._suffixes = ["", *affixes["prefixes"]], ["", *affixes["suffixes"]]
        self.negating = affixes["negating"]
        self._by_stem: dict[str, Sense] = defaultdict(Sense)
        for (word, *more), sense in self.senses.items():
            if not more and not sense.roles & _EXACT_ROLES:
                for stem in self.stems(word) if sense.things else [word]:
                    self._by_stem[stem] |= sense

    def stems(self, word: str) -> set[str]:
        """The word, and what is left of it without each of its affixes."""
        shortest = 2 if "ETHIOPIC" in unicodedata.name(word[0], "") else 3  # Each letter is a syllable.
        return {word} | {
            word[len(prefix) : len(word) - len(suffix)]
            for prefix in self._prefixes
            if word.startswith(prefix)
            for suffix in self._suffixes
            if word.endswith(suffix) and len(word) - len(prefix) - len(suffix) >= shortest
        }

    def guess(self, word: str) -> Sense:
        """For a word that is not listed as it is written: `yesss`, `rivers`, or one that fits a pattern."""
        if len(word) > 2 and (sense := self.senses.get((_DRAWN_OUT.sub(r"\1\2", word),))):
            return sense
        sense = Sense(frozenset(role for role, pattern in self._patterns.items() if pattern.match(word)))
        for stem in self.stems(word) & self._by_stem.keys():
            sense |= self._by_stem[stem]
        return sense


@cache
def phrasebook(language: str) -> Phrasebook:
    return Phrasebook(language)


@lru_cache(maxsize=50_000)
def may_have_sense(word: str) -> bool:
    """Whether it could play a part in some language, alone or in a phrase."""
    books = map(phrasebook, ANSWER_LANGUAGES)
    return word.isdecimal() or any(word in book.words or book.guess(word) for book in books)


@lru_cache(maxsize=1000)
def _listed(language: str, words: Phrase) -> frozenset[int]:
    """The positions of the words that this language's lists have."""
    senses = phrasebook(language).senses
    return frozenset(
        at
        for start in range(len(words))
        for stop in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1)
        if words[start:stop] in senses
        for at in range(start, stop)
    )


def languages_of(words: Phrase, expected: Sequence[str], question: Phrase = ()) -> tuple[str, ...]:
    """The languages in which to read a text, the likeliest first. English is always among them.

    One that is not expected joins them if it has most of the words, and more than they have together.
    """

    def size(language: str) -> int:
        return len(_listed(language, words))

    languages = [each for each in dict.fromkeys([*expected, "en"]) if each in ANSWER_LANGUAGES]
    known = frozenset().union(*(_listed(language, words) for language in languages))
    best = max(ANSWER_LANGUAGES, key=size)
    if size(best) > max(len(known), sum(not word.isdigit() for word in words) / 3):
        languages.append(best)
    return tuple(sorted(languages, key=lambda each: -size(each) - len(_listed(each, question)) / 2))
