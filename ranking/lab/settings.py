"""Everything that decides an experiment's result, apart from its messages."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from lexicons.errors import InputError
from lexicons.keywords import Keyword

WORD_GRAMS = {"unigrams": 1, "bigrams": 2, "trigrams": 3}
TAG_GRAMS = {"pos_unigrams": 1, "pos_bigrams": 2, "pos_trigrams": 3}
TAGGED = (*TAG_GRAMS, "word_pos")
EXTRACTORS = (*WORD_GRAMS, *TAGGED, "length", "non_stop_word", "characters", "stretchy")
LEARNERS = ("naive_bayes", "logistic", "svm", "tree", "pooled")

MAX_MESSAGES = 50_000
MAX_PATTERNS = 20
MAX_PATTERN_LENGTH = 200
MAX_PATTERN_REPEATS = 20_000
RANGES = {
    "shortest_characters": (1, 6),
    "longest_characters": (1, 6),
    "stretchy_words": (2, 3),
    "stretchy_gap": (1, 5),
    "min_messages": (1, 1000),
    "best_features": (0, 1_000_000),
    "folds": (2, 20),
    "development": (0, 40),
    "test": (0, 40),
    "seed": (0, 2**31 - 1),
}


@dataclass(frozen=True)
class Settings:
    extractors: Sequence[str] = ("unigrams",)
    counts: bool = False  # How often a feature occurs, rather than whether it does.
    punctuation: bool = False
    stem: bool = False
    skip_stop_words: bool = False
    shortest_characters: int = 3
    longest_characters: int = 4
    stretchy_words: int = 2
    stretchy_gap: int = 3
    patterns: Sequence[str] = ()
    columns: Sequence[str] = ()
    min_messages: int = 2  # A feature in fewer training messages is left out.
    best_features: int = 0  # How many to keep, by chi-squared. 0 keeps all.
    learner: str = "logistic"
    keywords: Sequence[str] = ()  # For pooled multinomials.
    folds: int = 10
    development: int = 20  # Per cent of the messages, as is `test`.
    test: int = 10
    seed: int = 1
    languages: Sequence[str] = ("en",)

    def check(self) -> None:
        for name, (least, most) in RANGES.items():
            if not least <= getattr(self, name) <= most:
                raise InputError(f"{name.replace('_', ' ').capitalize()} must be from {least} to {most:,}.")
        if not set(self.extractors) <= set(EXTRACTORS):
            raise InputError(f"Choose features among {', '.join(EXTRACTORS)}.")
        if not (self.extractors or self.patterns or self.columns):
            raise InputError("Choose at least one kind of feature.")
        if self.shortest_characters > self.longest_characters:
            raise InputError("The shortest character n-gram cannot be longer than the longest.")
        if self.needs_tags and "en" not in self.languages:
            raise InputError("Part-of-speech tags exist for English only.")
        if len(self.patterns) > MAX_PATTERNS:
            raise InputError(f"An experiment can have at most {MAX_PATTERNS} regular expressions.")
        for pattern in self.patterns:
            compile_pattern(pattern)
        for keyword in self.keywords:
            Keyword(keyword)

    @property
    def needs_tags(self) -> bool:
        return any(name in TAGGED for name in self.extractors)


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """Case does not count, unless the pattern says `(?-i:…)`."""
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise InputError(f"A regular expression can have at most {MAX_PATTERN_LENGTH} characters.")
    # Compiling has no time limit and expands each counted repeat. Verbose mode could hide a count.
    if re.search(r"\(\?[a-zA-Z01]*x", pattern):
        raise InputError("A regular expression cannot use verbose mode, (?x).")
    if math.prod(int(count) + 1 for count in re.findall(r"\{(\d+)", pattern)) > MAX_PATTERN_REPEATS:
        raise InputError(f"The regular expression {pattern!r} counts too many repeats.")
    if re.search(r"(\)[+{].*){9}", pattern):
        raise InputError(f"The regular expression {pattern!r} repeats too many groups.")
    try:
        return regex.compile(pattern, regex.IGNORECASE, cache_pattern=False)
    except Exception as error:  # Odd flags and deep nesting raise more than regex.error.
        raise InputError(f"The regular expression {pattern!r} is not valid: {error}.") from None
