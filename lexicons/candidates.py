"""Finds the words that a misspelling may stand for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import combinations, product

from lexicons.typos import phonetic_key

_PREFIX = 7  # SymSpell indexes this many letters of each word.
_WORDS_PER_SOUND = 4
_MOST_RUNS = 5
_RUN = re.compile(r"(.)\1+")
_ONE_DIGIT = re.compile(r"([a-z]*)(\d)(?!(?:st|nd|rd|th|am|pm|k[gm]?|[lmpst])$)([a-z]*)")
_DIGIT_SOUNDS = {"0": "o", "1": "one i", "2": "to", "3": "e", "4": "for fore", "8": "ate ait eat"}

is_stretched = re.compile(r"(.)\1\1").search


class Targets:
    """Words that a correction may lead to, each with its Zipf frequency: log10 of uses in a billion words."""

    def __init__(self, zipfs: Mapping[str, float]) -> None:
        self.zipfs = dict(sorted(zipfs.items(), key=lambda entry: (-entry[1], entry[0])))
        # Very common words get a lower prior, or every short string would be corrected to one of them.
        self.priors = {word: min(zipf, 5 + 0.75 * (zipf - 5)) for word, zipf in self.zipfs.items()}

    def near(self, keys: list[str]) -> Iterator[tuple[str, ...]]:
        """Groups of the words about one edit from these `deletion_keys`. A word may be in several."""
        return filter(None, map(self._by_deletion.get, keys))

    def sounding_like(self, sound: bytes) -> tuple[str, ...]:
        """The commonest words with this phonetic key."""
        return self._by_sound.get(sound, ())

    def build_indexes(self) -> None:
        """Otherwise each is built at its first use."""
        _ = self._by_deletion, self._by_sound

    @cached_property
    def _by_deletion(self) -> dict[str, tuple[str, ...]]:
        """The index of the SymSpell method. Its library's `lookup` ranks by plain edit distance."""
        # Tuples of text are smaller than lists, and the garbage collector does not walk them.
        index: dict[str, tuple[str, ...]] = {}
        for word in self.zipfs:
            alone = (word,)
            for key in set(deletion_keys(word)):
                index[key] = index[key] + alone if key in index else alone
        return index

    @cached_property
    def _by_sound(self) -> dict[bytes, tuple[str, ...]]:
        groups = defaultdict(list)
        for word in self.zipfs:
            groups[phonetic_key(word)].append(word)
        return {sound: tuple(words[:_WORDS_PER_SOUND]) for sound, words in groups.items()}


class Joinable(frozenset[str]):
    """Long, common words, which a stray space may have cut in two."""

    @cached_property
    def halves(self) -> frozenset[str]:
        """The pieces that such a cut can leave, with two letters or more each."""
        cuts = ((word, cut) for word in self for cut in range(2, len(word) - 1))
        return frozenset(half for word, cut in cuts for half in (word[:cut], word[cut:]))


class Neighbourhood:
    """Tests whether correcting or splitting a spelling could turn it into one of the given words."""

    def __init__(self, words: Iterable[str]) -> None:
        self._targets = Targets(dict.fromkeys(filter(str.isalpha, words), 0.0))
        self._words = tuple(self._targets.zipfs)
        self._sounds = set(map(phonetic_key, self._words))
        self._openings = {word[:2] for word in self._words}
        self._may_start = cache(self._is_like_a_start)

    def __contains__(self, typed: str) -> bool:
        return typed.endswith(self._words) or (self._may_start(typed[:3]) and self._is_near(typed))

    def _is_like_a_start(self, start: str) -> bool:
        """A quick test on the first letters. Many words share them, so the result caches well."""
        letters, sound = set(start[:2]), phonetic_key(start)[:1]
        return (
            not start.isalpha()
            or not all(map(letters.isdisjoint, self._openings))
            or any(other.startswith(sound) for other in self._sounds)
        )

    def _is_near(self, typed: str) -> bool:
        return bool(
            typed.startswith(self._words)
            or any(self._targets.near(deletion_keys(typed)))
            or phonetic_key(typed) in self._sounds
            or self._targets.zipfs.keys()
            & (unstretched_forms(typed) if is_stretched(typed) else digit_readings(typed))
        )


def deletion_keys(word: str) -> list[str]:
    """A word's keys in a SymSpell index: its start, whole and with each letter left out."""
    start = word[:_PREFIX]
    return [start, *map("".join, combinations(start, len(start) - 1))]


def unstretched_forms(typed: str) -> list[str]:
    """The word with each run of a letter cut to one or two."""
    pieces = _RUN.split(typed)  # Every second piece is a letter that was repeated.
    if len(pieces) // 2 > _MOST_RUNS or len(set(typed)) == 1:
        return []
    choices = [(piece, piece * 2) if at % 2 else (piece,) for at, piece in enumerate(pieces)]
    return ["".join(letters) for letters in product(*choices)]


def digit_readings(typed: str) -> list[str]:
    """An English word with its one digit sounded out. Ordinals, measures and short codes give none."""
    found = _ONE_DIGIT.fullmatch(typed)
    if not found or len(typed) < 4:
        return []
    return [found[1] + sound + found[3] for sound in _DIGIT_SOUNDS.get(found[2], "").split()]
