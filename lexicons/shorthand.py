"""Abbreviations, and the contexts in which they hold."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lexicons.words import split_words, word_set

_FOLDER = Path(__file__).parent / "data" / "shorthand"


class Rule(NamedTuple):
    """The words `short` are read as `read`, which folds to `folded`.

    An empty `before` or `after` sets no condition.
    """

    short: list[str]
    read: tuple[str, ...]
    folded: list[str]
    before: frozenset[str] = frozenset()
    after: frozenset[str] = frozenset()
    unless_before: frozenset[str] = frozenset()
    unless_after: frozenset[str] = frozenset()

    def fits(self, words: list[str], stop: int) -> bool:
        """Whether the rule holds for the words that end at `stop`."""
        start = stop - len(self.short)
        following = words[stop] if stop < len(words) else ""
        if (self.before and following not in self.before) or words[start:stop] != self.short:
            return False
        previous = words[start - 1] if start else ""
        if self.after and previous not in self.after:
            return False
        return following not in self.unless_before and previous not in self.unless_after


class Shorthand:
    """One language's abbreviations. `rules` is keyed by the last word, with the longest rules first."""

    def __init__(self, rules: Iterable[Rule], keep: str = "", labels: str = "") -> None:
        by_last_word = defaultdict(list)
        for rule in sorted(rules, key=lambda rule: -len(rule.short)):
            by_last_word[rule.short[-1]].append(rule)
        self.rules = dict(by_last_word)
        self.keep = word_set(keep)
        self.labels = word_set(labels)

    def plain_reading(self, word: str) -> tuple[str, ...]:
        """How a word is read whatever stands beside it; empty if it is no such abbreviation."""
        return next((rule.read for rule in self.rules.get(word, ()) if rule.fits([word], 1)), ())


def plain_rules(pairs: Iterable[tuple[str, str]]) -> list[Rule]:
    """Rules from abbreviations and their readings. Those with no word on either side are left out."""
    rules = (_rule(short, read) for short, read in pairs)
    return [rule for rule in rules if rule.short and rule.folded]


def _rule(short: str, read: str, **conditions: str) -> Rule:
    word_sets = {name: word_set(words) for name, words in conditions.items()}
    return Rule(split_words(short), tuple(read.split()), split_words(read), **word_sets)


@cache
def shorthand_for(language: str) -> Shorthand:
    path = _FOLDER / f"{language}.toml"
    if not path.exists():
        return Shorthand([])
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    rules = [_rule(**entry) for entry in table.get("in_context", [])]
    rules += plain_rules(
        (short, full) for full, shorts in table["always"].items() for short in shorts.split()
    )
    return Shorthand(rules, table["keep"], table["labels"])
