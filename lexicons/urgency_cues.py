"""Words and phrases that raise or lower a message's urgency, in every language that we have lists for.

All the lists apply to every message, since a person in danger writes in whichever language comes first.
"""

import configparser
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

import numpy as np

from lexicons.corpus import Corpus
from lexicons.phrases import Occurrences, Phrase, PhraseFinder
from lexicons.stems import Stemmer
from lexicons.words import split_words

CUE_LANGUAGES = ("en", "fr", "es", "ar", "sw", "ht")
LONGEST_GAP = 3  # The most words that `...` stands for.


# What one cue of each group adds to the log-odds, before anything is learnt.
GROUPS = {
    "self_harm": 3.0,
    "sexual_violence": 3.0,
    "child_alone": 3.0,
    "trapped": 2.6,
    "life": 2.6,
    "threat": 2.6,
    "rescue": 2.6,
    "plea": 1.0,
    "need": 0.5,
    "hunger": 0.9,
    "injury": 0.9,
    "illness": 1.0,
    "death": 0.2,
    "missing": 0.7,
    "violence": 0.2,
    "worsening": 0.6,
    "warning": 0.7,
    "instruction": 0.5,
    "contact": 0.5,
    "supplies": 0.5,
    "damage": 0.3,
    "hazard": 0.1,
    "severity": 0.1,
    "urgent": 0.9,
    "time": 0.4,
    "vulnerable": 0.3,
    "report": 0.6,
    "location": 0.5,
    "forecast": 0.3,
    "outage": 0.7,
    "responders": 0.5,
    "at_large": 0.6,
    "first_report": 0.6,
    "affected": 0.3,
    "bearing": 0.4,
    "thanks": -0.6,
    "sympathy": -1.2,
    "chatter": -0.9,
    "comment": -0.5,
    "enquiry": -0.6,
    "over": -0.6,
    "giving": -0.6,
    "aftermath": -0.3,
    "dispute": -0.9,
    "promotion": -0.5,
    "musing": -0.5,
}
ALWAYS_URGENT = ("self_harm", "sexual_violence", "child_alone")
_IGNORE = "ignore"  # Phrases inside which a cue does not count.
_GROUP_NUMBERS = {name: number for number, name in enumerate([*GROUPS, _IGNORE])}
_FOLDER = Path(__file__).parent / "data" / "urgency"
_stem_arabic = Stemmer([]).stem

Slots = tuple[tuple[str, ...], ...]  # For each word of a phrase, the patterns that may stand there.


def read_cues(language: str) -> dict[str, list[str]]:
    """One language's cues by group, as its file writes them."""
    parser = configparser.ConfigParser()
    parser.read_string((_FOLDER / f"{language}.txt").read_text(encoding="utf-8"))
    return {group: [cue.strip() for cue in cues.split(",")] for group, cues in parser["cues"].items()}


def cue_words(languages: Iterable[str]) -> list[str]:
    """The words of the graver cues, for spelling correction to prefer: `bleding` is `bleeding`."""
    grave = [
        cue
        for language in sorted(set(languages).intersection(CUE_LANGUAGES))
        for group, cues in read_cues(language).items()
        if group in GROUPS and GROUPS[group] >= 0.9
        for cue in cues
    ]
    options = " ".join(grave).replace("/", " ").split()
    return sorted({option for option in options if option.isalpha() and len(option) > 3})


@cache
def cue_finder() -> "CueFinder":
    cues = [
        (group, cue)
        for language in CUE_LANGUAGES
        for group, each in read_cues(language).items()
        for cue in each
    ]
    return CueFinder(list(dict.fromkeys(cues)))


class CueFinder:
    """Built once, over the cues' own vocabulary, so that a batch of one message costs next to nothing.

    Cues match by their letters, not their stems: `dying` is more urgent than `died`.
    """

    def __init__(self, cues: list[tuple[str, str]]) -> None:
        self._groups = np.array([_GROUP_NUMBERS[group] for group, _ in cues])
        self._has_gap = np.array(["..." in cue for _, cue in cues])
        parts = [
            (number, side, slots)
            for number, (_, cue) in enumerate(cues)
            for side, half in enumerate(cue.split("..."))
            for slots in _variants(half)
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
        """How many different cues of each of GROUPS each message holds: int [messages, groups]."""
        found = self.find(corpus)
        rows, cues = np.divmod(np.unique(found.row * len(self._groups) + found.phrase), len(self._groups))
        cells = np.bincount(rows * len(GROUPS) + self._groups[cues], minlength=len(corpus) * len(GROUPS))
        return cells.reshape(len(corpus), len(GROUPS))

    def find(self, corpus: Corpus) -> Occurrences:
        """Where cues stand outside ignored phrases. `phrase` holds the cue's number."""
        used, places = np.unique(corpus.ids, return_inverse=True)
        numbers = np.array([self._number_of(corpus.words[word]) for word in used.tolist()], dtype=np.int32)
        ids = numbers[places]
        found = self._join_halves(self._finder.find(ids, corpus.offsets), ids)
        return found.outside(self._groups[found.phrase] == _GROUP_NUMBERS[_IGNORE])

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
        return next((known[pattern] for pattern in _patterns_for(_stem_arabic(word)) if pattern in known), 1)


def _patterns_for(word: str) -> Iterator[str]:
    """Every pattern that would match the word, narrowest first."""
    yield word
    for length in range(min(len(word), 14), 2, -1):
        yield word[:length] + "*"
        yield "*" + word[-length:]


def _variants(cue: str) -> Iterator[Slots]:
    """`can't/cannot move` is two phrases, since its choices differ in length."""
    choices: list[list[Slots]] = []
    for piece in cue.split():
        options = [_patterns_in(option) for option in piece.split("/")]
        single = tuple(option[0] for option in options if len(option) == 1)
        longer: list[Slots] = [
            tuple((pattern,) for pattern in option) for option in options if len(option) > 1
        ]
        choices.append([(single,), *longer] if single else longer)
    for chosen in product(*choices):
        yield sum(chosen, ())


def _patterns_in(option: str) -> list[str]:
    words = [_stem_arabic(word) for word in split_words(option)]
    if option.endswith("*"):
        words[-1] += "*"
    if option.startswith("*"):
        words[0] = "*" + words[0]
    return words


def _anchor(slots: Slots) -> int:
    """Long words are rare, so the slot whose shortest word is longest is looked for first."""
    return max(range(len(slots)), key=lambda place: min(map(len, slots[place])))
