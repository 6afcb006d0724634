"""One language's word forms, read from its data file. docs/normalisation.md describes the format."""

import hashlib
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any, Literal, NamedTuple

import regex

from lexicons.syllables import join_syllables, split_syllables
from lexicons.words import fold_letters

FOLDER = Path(__file__).parent / "data" / "forms"
Use = Literal["keywords", "cues", "names"]


class Rule(NamedTuple):
    """A word that loses one of `prefixes` and one of `suffixes` is a form of each word in `gives`."""

    prefixes: list[str]
    suffixes: list[str]
    gives: list[str]  # `*` stands for the rest.
    shortest: int
    rest: re.Pattern[str] | None
    is_sure: bool


class Stage:
    """Affixes that take each other's place, such as the possessive endings."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._by_prefix: dict[str, list[Rule]] = defaultdict(list)
        self._by_suffix: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            has_prefix = any(rule.prefixes)
            for affix in rule.prefixes if has_prefix else rule.suffixes:
                (self._by_prefix if has_prefix else self._by_suffix)[affix].append(rule)
        self._prefix_sizes = _sizes(self._by_prefix, slice(1))
        self._suffix_sizes = _sizes(self._by_suffix, slice(-1, None))

    def bases(self, word: str) -> list[str]:
        """What is left after each affix that fits, the longest affix first."""
        found: list[str] = []
        for size in self._prefix_sizes.get(word[0], ()):
            for rule in self._by_prefix.get(word[:size], ()):
                for suffix in filter(word.endswith, rule.suffixes):
                    found += _given(rule, word[size : len(word) - len(suffix)])
        for size in self._suffix_sizes.get(word[-1], ()):
            for rule in self._by_suffix.get(word[-size:], ()):
                found += _given(rule, word[:-size])
        return found


def _sizes(affixes: Iterable[str], outer_letter: slice) -> dict[str, list[int]]:
    """The lengths of the affixes by their outermost letter, which rules out most words at one look."""
    sizes = defaultdict(set)
    for affix in affixes:
        sizes[affix[outer_letter]].add(len(affix))
    return {letter: sorted(lengths, reverse=True) for letter, lengths in sizes.items()}


def _given(rule: Rule, rest: str) -> list[str]:
    if len(rest) < rule.shortest or (rule.rest and not rule.rest.search(rest)):
        return []
    return [shape.replace("*", rest) for shape in rule.gives]


class Grammar:
    """Says which words a folded word may be a form of.

    It gives every reading that the affixes allow, and most are not words. That does no harm, since a reading
    only counts where it equals a keyword, a cue or a place name.
    """

    def __init__(self, language: str, table: Mapping[str, Any]) -> None:
        self.language, self._table = language, table
        self.script = regex.compile(rf"\p{{{table['script']}}}") if "script" in table else None
        self.dictionary: Literal["", "words", "lemmas"] = table.get("dictionary", "")
        self.has_forms = "keywords" in table or "families" in table
        self.inflects_names = "names" in table
        self._letters = _replacer(table.get("letters", ""))
        self._slips = _replacer(table.get("slips", ""))
        self._whole = set(self._words(table.get("whole", "")))
        self._never = set(self._words(table.get("never", "")))
        self._stages = cache(self._read_stages)

    def spelt(self, word: str) -> str:
        """The word with one letter for each set of equivalent ones."""
        return join_syllables(self._spelt_out(word))

    def bases(self, word: str, use: Use, *, sure: bool = False) -> list[str]:
        """The other words that this may be a form of. With `sure`, only those that it can hardly not be."""
        found = [self._spelt_out(word)]
        if use == "keywords" and not sure and found[0] not in self._whole:
            found = list(dict.fromkeys([*found, self._slips(found[0])]))
        for stage in self._stages(use, sure):
            for each in tuple(found):
                if each not in self._whole:
                    found += stage.bases(each)
        if found == [word]:
            return []
        bases = (join_syllables(each) for each in dict.fromkeys(found) if each not in self._never)
        return [base for base in bases if base != word]

    def stem(self, word: str, stages: int | None = None) -> str:
        """The word without the longest sure affix of each stage, or of the first few."""
        word = self._spelt_out(word)
        for stage in self._stages("keywords", True)[:stages]:
            if word not in self._whole:
                word = next(iter(stage.bases(word)), word)
        return join_syllables(word)

    @cached_property
    def families(self) -> dict[str, str]:
        """For each form that no rule explains, the first word of its family."""
        lines = self._table.get("families", "").splitlines()
        families = [[*map(join_syllables, self._words(line))] for line in lines]
        return {word: family[0] for family in families for word in family}

    def _spelt_out(self, word: str) -> str:
        return (split_syllables(self._letters(word)) or word) if self.script else word

    def _words(self, text: str) -> list[str]:
        return [self._spelt_out(word) for word in fold_letters(text).split()]

    def _read_stages(self, use: Use, sure: bool) -> list[Stage]:
        stages = [
            [self._rule(**each) for each in self._table["stages"][name]] for name in self._table.get(use, ())
        ]
        return [Stage(rule for rule in rules if rule.is_sure or not sure) for rules in stages]

    def _rule(
        self,
        prefix: str | list[str] = "-",
        suffix: str | list[str] = "-",
        gives: str = "*",
        shortest: int = 3,
        rest: str = "",
        sure: bool = False,
    ) -> Rule:
        condition = re.compile(rest) if rest else None
        return Rule(
            self._affixes(prefix), self._affixes(suffix), self._words(gives), shortest, condition, sure
        )

    def _affixes(self, slots: str | Sequence[str]) -> list[str]:
        """Every way to take one choice from each slot. `-` leaves a slot empty."""
        choices = map(self._words, [slots] if isinstance(slots, str) else slots)
        return sorted({"".join(chosen).replace("-", "") for chosen in product(*choices)})


def _replacer(pairs: str) -> Callable[[str], str]:
    """`pairs` is such as `ph>f c>k`. The longest that fits is used."""
    replacements = dict(pair.split(">") for pair in pairs.split())
    if not replacements:
        return str
    pattern = re.compile("|".join(map(re.escape, sorted(replacements, key=len, reverse=True))))
    return lambda word: pattern.sub(lambda found: replacements[found[0]], word)


@cache
def grammars() -> dict[str, Grammar]:
    return {
        file.stem: Grammar(file.stem, tomllib.loads(file.read_text(encoding="utf-8"))) for file in _files()
    }


@cache
def grammars_of_script(letter: str) -> tuple[Grammar, ...]:
    """Those that a word's first letter points to. They apply whatever the line's languages are."""
    if letter.isascii():
        return ()
    return tuple(each for each in grammars().values() if each.script and each.script.match(letter))


def grammars_without_script(languages: Iterable[str]) -> tuple[Grammar, ...]:
    found = (grammars().get(language) for language in languages)
    return tuple(each for each in found if each and not each.script)


@cache
def grammars_version() -> str:
    """Changes with any of the files."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in _files())).hexdigest()


def _files() -> list[Path]:
    return sorted(FOLDER.glob("*.toml"))
