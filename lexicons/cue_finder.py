"""Finds the words and phrases of cue files in messages. docs/urgency.md describes the notation."""

import configparser
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from pathlib import Path

import numpy as np

from lexicons.corpus import Corpus
from lexicons.phrases import Occurrences, Phrase, PhraseFinder
from lexicons.words import split_words

LONGEST_GAP = 3  # The most words that `...` stands for.
_IGNORE = "ignore"  # The group of phrases inside which a cue does not count.

Slots = tuple[tuple[str, ...], ...]  # For each word of a phrase, the patterns that may stand there.


def read_cue_file(path: Path) -> dict[str, list[str]]:
    """The cues by group, as the file writes them."""
    parser = configparser.ConfigParser()
    parser.read_string(path.read_text(encoding="utf-8"))
    return {group: [cue.strip() for cue in cues.split(",")] for group, cues in parser["cues"].items()}


def cues_in(files: Iterable[Path]) -> list[tuple[str, str]]:
    listed = ((group, cue) for file in files for group, cues in read_cue_file(file).items() for cue in cues)
    return list(dict.fromkeys(listed))


class CueFinder:
    """Finds cues in a corpus. It has its own vocabulary, so it is built once and small batches are quick.

    Cues match by their letters, not their stems: `dying` is more urgent than `died`.
    """

    def __init__(
        self, cues: Sequence[tuple[str, str]], groups: Sequence[str], reduce: Callable[[str], str]
    ) -> None:
        """`cues` holds pairs of a group and a cue. `reduce` is applied to words before comparing them."""
        self._reduce, self.group_count = reduce, len(groups)
        self.groups = np.array([[*groups, _IGNORE].index(group) for group, _ in cues])  # each cue's group
        self._has_gap = np.array(["..." in cue for _, cue in cues])
        parts = [
            (number, side, slots)
            for number, (_, cue) in enumerate(cues)
            for side, half in enumerate(cue.split("..."))
            for slots in _variants(half, reduce)
        ]
        patterns = sorted({pattern for _, _, slots in parts for slot in slots for pattern in slot})
        # 0 is the boundary between a message's readings, and 1 any word that no cue has.
        self._numbers = {pattern: number for number, pattern in enumerate(patterns, 2)}
        # A word takes the number of its narrowest pattern, so a wider pattern must accept that number too.
        covered = {pattern: [number] for pattern, number in self._numbers.items()}
        for pattern, number in self._numbers.items():
            for wider in _patterns_for(pattern.strip("*")):
                if wider in covered and "*" in wider and wider != pattern:
                    covered[wider].append(number)
        self._finder = PhraseFinder(
            [
                Phrase([[n for pattern in slot for n in covered[pattern]] for slot in slots], _anchor(slots))
                for _, _, slots in parts
            ]
        )
        self._cues = np.array([number for number, _, _ in parts])
        self._is_second_half = np.array([side == 1 for _, side, _ in parts])
        self._number_of = lru_cache(maxsize=50_000)(self._look_up)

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
        used, places = np.unique(corpus.ids, return_inverse=True)
        numbers = np.array([self._number_of(corpus.words[word]) for word in used.tolist()], dtype=np.int32)
        ids = numbers[places]
        found = self._join_halves(self._finder.find(ids, corpus.offsets), ids)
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
        boundaries = np.cumsum(ids == 0)
        joined = seconds._replace(start=nearest.start).where(
            (nearest.phrase == seconds.phrase)
            & (nearest.row == seconds.row)
            & (gap >= 0)
            & (gap <= LONGEST_GAP)
            & (boundaries[nearest.start] == boundaries[seconds.start])
        )
        return Occurrences(*map(np.concatenate, zip(parts.where(~has_gap), joined, strict=True)))

    def _look_up(self, word: str) -> int:
        if not word:
            return 0
        known = self._numbers
        return next((known[pattern] for pattern in _patterns_for(self._reduce(word)) if pattern in known), 1)


def _patterns_for(word: str) -> Iterator[str]:
    """Every pattern that would match the word, narrowest first."""
    yield word
    for length in range(min(len(word), 14), 2, -1):
        yield word[:length] + "*"
        yield "*" + word[-length:]
        for start in range(len(word) - length + 1):
            yield f"*{word[start : start + length]}*"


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
