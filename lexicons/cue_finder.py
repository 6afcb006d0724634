"""Finds the words and phrases of cue files in messages. docs/urgency.md describes the notation."""

import configparser
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexicons.corpus import BOUNDARY, Corpus
from lexicons.grammar import grammars_of_script, grammars_without_script
from lexicons.phrases import Occurrences, PhraseFinder, PhraseShapes
from lexicons.words import split_words

LONGEST_GAP = 3  # The most words that `...` stands for.
_IGNORE = "ignore"  # The group of phrases inside which a cue does not count.

Slots = tuple[tuple[str, ...], ...]  # For each word of a phrase, the patterns that may stand there.


def read_cue_file(path: Path) -> dict[str, list[str]]:
    """The cues by group, as the file writes them."""
    parser = configparser.ConfigParser()
    parser.read_string(path.read_text(encoding="utf-8"))
    return {group: [cue.strip() for cue in cues.split(",")] for group, cues in parser["cues"].items()}


class Cue(NamedTuple):
    group: str
    text: str
    languages: Sequence[str] = ()  # Its words match their forms in these.


def cues_in(files: Iterable[Path]) -> list[Cue]:
    """Each file is named after its language. A cue that several have comes once."""
    languages = defaultdict(list)
    for file in files:
        for group, cues in read_cue_file(file).items():
            for cue in cues:
                languages[group, cue].append(file.stem)
    return [Cue(*cue, its_languages) for cue, its_languages in languages.items()]


class _Patterns:
    """The slots of cues, by the words and the patterns with a `*` that may stand in them."""

    def __init__(self) -> None:
        self._slots: dict[str, list[int]] = defaultdict(list)
        # A pattern with a `*` has three letters or more. Few words have those three, so they are tried first.
        self._wildcards: dict[str, list[str]] = defaultdict(list)

    def add(self, pattern: str, slot: int) -> None:
        if "*" in pattern and pattern not in self._slots:
            self._wildcards[pattern.strip("*")[:3]].append(pattern)
        self._slots[pattern].append(slot)

    def slots_for(self, word: str) -> list[int]:
        slots = [*self._slots.get(word, ())]
        for at in range(len(word) - 2):
            for pattern in self._wildcards.get(word[at : at + 3], ()):
                letters = pattern.strip("*")
                if (
                    word.startswith(letters, at)
                    and (at == 0 or pattern[0] == "*")
                    and (at + len(letters) == len(word) or pattern[-1] == "*")
                ):
                    slots += self._slots[pattern]
        return slots


class CueFinder:
    """Finds cues in a corpus. It remembers where each word may stand, so small batches are quick.

    A cue matches the forms that its language's grammar allows for cues. Those leave out tenses, since `dying`
    is more urgent than `died`.
    """

    def __init__(
        self, cues: Sequence[Cue | tuple[str, str]], groups: Sequence[str], reduce: Callable[[str], str]
    ) -> None:
        """`reduce` is applied to words before comparing them."""
        listed = [Cue(*cue) for cue in cues]
        self._reduce, self.group_count = reduce, len(groups)
        self.groups = np.array([[*groups, _IGNORE].index(cue.group) for cue in listed])  # each cue's group
        self._has_gap = np.array(["..." in cue.text for cue in listed])
        parts = [
            (number, side, slots)
            for number, cue in enumerate(listed)
            for side, half in enumerate(cue.text.split("..."))
            for slots in _variants(half, reduce)
        ]
        self._patterns: dict[str, _Patterns] = defaultdict(_Patterns)  # By language, and "" for all.
        owned_slots = ((listed[number], slot) for number, _, slots in parts for slot in slots)
        for number, (cue, slot) in enumerate(owned_slots):
            for language, pattern in product(("", *cue.languages), slot):
                self._patterns[language].add(pattern, number)
        self._grammars = [each for each in grammars_without_script(self._patterns) if each.has_forms]
        self._shapes = PhraseShapes(
            [len(slots) for *_, slots in parts], [_anchor(slots) for *_, slots in parts]
        )
        self._cues = np.array([number for number, _, _ in parts])
        self._is_second_half = np.array([side == 1 for _, side, _ in parts])
        self._slots_of = lru_cache(maxsize=50_000)(self._look_up)

    def counts(self, corpus: Corpus) -> np.ndarray:
        """How many different cues of each group each message holds: int [messages, groups]."""
        found = self.find(corpus)
        rows, cues = np.divmod(np.unique(found.row * len(self.groups) + found.phrase), len(self.groups))
        cells = np.bincount(
            rows * self.group_count + self.groups[cues], minlength=len(corpus) * self.group_count
        )
        return cells.reshape(len(corpus), self.group_count)

    def find(self, corpus: Corpus) -> Occurrences:
        """Where cues stand outside ignored phrases. `phrase` holds the cue's number."""
        is_used = np.zeros(len(corpus.words), bool)
        is_used[corpus.ids] = True
        used, places = np.flatnonzero(is_used), (np.cumsum(is_used) - 1).take(corpus.ids)
        slots = [self._slots_of(corpus.words[word]) for word in used.tolist()]
        words = np.repeat(np.arange(len(used)), np.fromiter(map(len, slots), np.int64))
        finder = PhraseFinder(self._shapes, np.fromiter(chain.from_iterable(slots), np.int64), words)
        found = self._join_halves(finder.find(places, corpus.offsets), corpus.ids)
        return found.outside(self.groups[found.phrase] == self.group_count)

    def _join_halves(self, parts: Occurrences, ids: np.ndarray) -> Occurrences:
        """Whole cues: those without a gap, and second halves that closely follow their first."""
        is_second = self._is_second_half[parts.phrase]
        parts = parts._replace(phrase=self._cues[parts.phrase])
        has_gap = self._has_gap[parts.phrase]
        firsts, seconds = parts.where(has_gap & ~is_second), parts.where(is_second)
        if not len(firsts.row) or not len(seconds.row):
            return parts.where(~has_gap)
        order = np.lexsort((firsts.stop, firsts.phrase))
        ends = (firsts.phrase << 40 | firsts.stop)[order]
        nearest = firsts.where(
            order[np.searchsorted(ends, seconds.phrase << 40 | seconds.start, "right") - 1]
        )
        gap = seconds.start - nearest.stop
        boundaries = np.cumsum(ids == BOUNDARY)
        joined = seconds._replace(start=nearest.start).where(
            (nearest.phrase == seconds.phrase)
            & (nearest.row == seconds.row)
            & (gap >= 0)
            & (gap <= LONGEST_GAP)
            & (boundaries[nearest.start] == boundaries[seconds.start])
        )
        return Occurrences(*map(np.concatenate, zip(parts.where(~has_gap), joined, strict=True)))

    def _look_up(self, word: str) -> tuple[int, ...]:
        if not word:
            return ()
        slots = self._patterns[""].slots_for(self._reduce(word))
        for grammar in grammars_of_script(word[0]) or self._grammars:
            if patterns := self._patterns.get(grammar.language):
                for base in grammar.bases(word, "cues"):
                    slots += patterns.slots_for(self._reduce(base))
        return tuple(set(slots))


def _variants(cue: str, reduce: Callable[[str], str]) -> Iterator[Slots]:
    """`can't/cannot move` is two phrases, since its choices differ in length."""
    choices: list[list[Slots]] = []
    for piece in cue.split():
        options = [_patterns_in(option, reduce) for option in piece.split("/")]
        single = tuple(option[0] for option in options if len(option) == 1)
        longer: list[Slots] = [
            tuple((pattern,) for pattern in option) for option in options if len(option) > 1
        ]
        choices.append([(single,), *longer] if single else longer)
    for chosen in product(*choices):
        yield sum(chosen, ())


def _patterns_in(option: str, reduce: Callable[[str], str]) -> list[str]:
    words = [reduce(word) for word in split_words(option)]
    if option.endswith("*"):
        words[-1] += "*"
    if option.startswith("*"):
        words[0] = "*" + words[0]
    return words


def _anchor(slots: Slots) -> int:
    """Long words are rare, so the slot whose shortest word is longest is looked for first."""
    return max(range(len(slots)), key=lambda place: min(map(len, slots[place])))
