"""Finds the place that a message is about, however it is spelt."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import compress, islice, product
from typing import NamedTuple
from unicodedata import normalize

from rapidfuzz import process
from rapidfuzz.distance import OSA

from lexicons.grammar import grammars, grammars_of_script, grammars_without_script
from lexicons.place_sounds import name_keys, sound_key
from lexicons.place_words import (
    COMPASS,
    DIVISION,
    ELSEWHERE,
    HERE,
    LANDMARK,
    LINK,
    NAMED_AFTER,
    STREET,
    Use,
    common_words,
)
from lexicons.stems import spelt
from lexicons.words import split_words, word_spans

CACHED_WORDS = 50_000
CACHED_FIELDS = 5000
# These are lengths of sound keys. The shorter a key, the more words have it by chance.
SHORTEST_SOUND_ALIKE = 3
SHORTEST_NEAR_MISS = 6
SURE_SOUND_ALIKE = 4
SURE_NEAR_MISS = 8
MOST_UNINFLECTED = 16  # The ways to read some words that are tried.
SHORTEST_REMNANT = 4  # Letters left of a name that lost its accented ones.


class Spelling(NamedTuple):
    """`use` is automatic, always (even if it is a common word) or never."""

    place: int
    name: str
    use: str = "automatic"


class Mention(NamedTuple):
    """Words `start` to `stop` of a message name one of `places`."""

    start: int
    stop: int
    places: frozenset[int]
    is_sure: bool


class Needs(IntEnum):
    """What must stand beside some words before they are read as a place."""

    NOTHING = 0
    PREPOSITION = 1
    DIVISION = 2


class _Match(NamedTuple):
    places: frozenset[int]
    needs: Needs


class PlaceFinder:
    """Matches names by spelling, then by sound, then with one typo. Each step needs more evidence.

    A name may be inflected in any language that has a grammar.

    >>> PlaceFinder([Spelling(7, "Léogâne")]).find("nou nan Leyogàn")
    7
    """

    def __init__(
        self, spellings: Iterable[Spelling], parents: Mapping[int, int | None] | None = None
    ) -> None:
        self._parents = parents or {}
        self._common = common_words()
        self._by_spelling: dict[str, set[int]] = defaultdict(set)
        self._by_sound: dict[str, set[int]] = defaultdict(set)
        self._always: set[str] = set()
        self._word_counts: dict[str, int] = {}
        self._name_words: dict[str, str] = {}  # Each word of a name, under its equivalent letters.
        self._grammars = [each for each in grammars_without_script(grammars()) if each.inflects_names]
        remnants: dict[str, set[int]] = defaultdict(set)
        for spelling in spellings:
            if words := split_words(spelling.name):
                self._add(spelling, words)
                if remnant := self._without_accented_letters(spelling, words):
                    remnants[remnant].add(spelling.place)
        self._by_spelling = {**remnants, **self._by_spelling}
        self._keys = sorted(self._word_counts)
        self._by_shape: dict[tuple[str, int], list[str]] = defaultdict(list)
        for key in (key for key in self._by_sound if len(key) >= SHORTEST_NEAR_MISS):
            for length in range(len(key) - 1, len(key) + 2):
                self._by_shape[key[0], length].append(key)
        self._step = lru_cache(CACHED_WORDS)(self._read_words)
        self._may_start = lru_cache(CACHED_WORDS)(lambda word: any(self._read_words(word)))
        self._may_name = lru_cache(CACHED_WORDS)(self._may_be_a_name)
        self.find_name = lru_cache(CACHED_FIELDS)(self._find_name)

    def _add(self, spelling: Spelling, words: list[str]) -> None:
        together = "".join(words)
        places = self._by_spelling[together]  # "never" leaves this empty, which also hides shorter names.
        self._name_words |= {spelt(word): word for word in words}
        keys = name_keys(*words)
        for key in keys:
            self._word_counts[key] = max(len(words), self._word_counts.get(key, 0))
        if spelling.use == "always":
            self._always.add(together)
        if spelling.use != "never":
            places.add(spelling.place)
            # A name such as "North" is not matched by sound, since even its exact spelling is weak evidence.
            if spelling.use == "always" or self._commonness(words) < Needs.DIVISION:
                for key in keys:
                    self._by_sound[key].add(spelling.place)

    def _without_accented_letters(self, spelling: Spelling, words: list[str]) -> str:
        """The name after a gateway drops accented letters (`ndws` for `Nòdwès`), or "" if that is unsafe."""
        if spelling.name.isascii() or spelling.use == "never":
            return ""
        rest = split_words(normalize("NFC", spelling.name).encode("ascii", "ignore").decode())
        is_distinct = len(rest) == len(words) and len("".join(rest)) >= SHORTEST_REMNANT
        return "".join(rest) if is_distinct and not self._commonness(rest) else ""

    def find(self, text: str) -> int | None:
        """The one place that a text is about, or None if it names none or is ambiguous."""
        words = split_words(text)
        mentions = self._mentions(text, words)
        return self._choose(mentions, words) if mentions else None

    def _find_name(self, field: str) -> int | None:
        """The place in a field that is known to hold one, so that common words need no evidence."""
        words = split_words(field)
        return self._choose(self._mentions(field, words, trusted=True), words)

    def _mentions(self, text: str, words: list[str], trusted: bool = False) -> list[Mention]:
        mentions, taken = [], 0
        for start in compress(range(len(words)), map(self._may_start, words)):
            if start < taken or not self._may_name(*words[start : start + 2]):
                continue
            for stop, match in reversed(self._matches_from(words, start)):
                if trusted or _has_evidence(match.needs, words, start, stop):
                    taken = stop
                    if match.places and not self._is_part_of_another_name(text, words, start, stop):
                        mentions.append(Mention(start, stop, match.places, not match.needs))
                    break
        return mentions

    def _may_be_a_name(self, first: str, second: str = "") -> bool:
        """Many short words could start a name, and the next word rules most of them out."""
        return bool(self._step(first)[0] or (second and any(self._read_words(first, second))))

    def _matches_from(self, words: list[str], start: int) -> list[tuple[int, _Match]]:
        matches = []
        for stop in range(start + 1, len(words) + 1):
            match, may_go_on = self._step(*words[start:stop])
            if match:
                matches.append((stop, match))
            if not may_go_on:
                break
        return matches

    def _read_words(self, *written: str) -> tuple[_Match | None, bool]:
        """What these words name, and whether a longer name starts with them."""
        match, may_go_on = self._read_as_they_are(written)
        # A word that is spelt as a name keeps that name's meaning, and its need of evidence.
        is_settled = match and (not match.needs or "".join(written) in self._by_spelling)
        if is_settled or not any(bases := [*map(self._name_bases, written)]):
            return match, may_go_on
        ways = product(*([word, *others] for word, others in zip(written, bases, strict=True)))
        for words in islice(ways, 1, MOST_UNINFLECTED):
            other, may_go_further = self._read_as_they_are(words)
            may_go_on |= may_go_further
            if other and "".join(words) in self._by_spelling:
                return other, may_go_on
        return match, may_go_on

    def _name_bases(self, word: str) -> list[str]:
        """The words of names that this may be a form of."""
        if word in self._common:
            return []
        its_grammars, names = grammars_of_script(word[0]) or self._grammars, self._name_words
        return [names[base] for each in its_grammars for base in each.bases(word, "names") if base in names]

    def _read_as_they_are(self, words: tuple[str, ...]) -> tuple[_Match | None, bool]:
        if "".join(words) not in self._by_spelling:  # A street number is often attached: "delmas33".
            words = (*words[:-1], words[-1].rstrip("0123456789") or words[-1])
        key = "".join(map(_cached_sound_key, words))
        return self._match(words, key), len(words) <= len(key) + 2 and self._may_go_on(words, key)

    def _may_go_on(self, words: Sequence[str], key: str) -> bool:
        at = bisect_left(self._keys, key)
        if key and any(other != key and other.startswith(key) for other in self._keys[at : at + 2]):
            return True
        if len(words) == 1 or len(key) < SURE_NEAR_MISS:
            return False
        # Allow one typo in the middle of a long name.
        similar = self._keys[bisect_left(self._keys, key[:5]) : bisect_left(self._keys, key[:5] + "\uffff")]
        return any(
            OSA.distance(key, other[: len(key) + extra], score_cutoff=1) <= 1
            for other in similar
            for extra in (-1, 0, 1)
            if len(other) > len(key) + 1
        )

    def _match(self, words: Sequence[str], key: str) -> _Match | None:
        together = "".join(words)
        commonness = self._commonness(words)
        all_common = all(word in self._common for word in words)
        # "no west" is not Nòdwès, but people do split long names, as in "poto prens".
        is_split = len(words) > self._word_counts.get(key, 1)
        if is_split and len(key) < (SURE_NEAR_MISS if all_common else SHORTEST_NEAR_MISS):
            return None
        if together in self._by_spelling:
            needs = Needs.NOTHING if together in self._always else commonness
            return _Match(frozenset(self._by_spelling[together]), needs)
        if commonness or len(key) < SHORTEST_SOUND_ALIKE:
            return None
        if key in self._by_sound:
            is_sure = len(key) >= SURE_SOUND_ALIKE + (len(words) > 1)
            return _Match(frozenset(self._by_sound[key]), Needs.NOTHING if is_sure else Needs.PREPOSITION)
        if len(words) < 3 and (all_common or self._common.get(words[-1]) is Use.CONSTANT):
            return None
        return self._near_miss(together, key, len(words))

    def _near_miss(self, together: str, key: str, word_count: int) -> _Match | None:
        if word_count > 1:  # Two letters typed in the wrong order can change the sound.
            for at in range(1, len(together) - 1):
                swapped = together[:at] + together[at + 1] + together[at] + together[at + 2 :]
                if swapped in self._by_spelling:
                    return _Match(frozenset(self._by_spelling[swapped]), Needs.NOTHING)
        similar = self._by_shape.get((key[0], len(key)), ())
        near = [
            other
            for other, _, _ in process.extract(key, similar, scorer=OSA.distance, score_cutoff=1, limit=None)
            if word_count <= self._word_counts[other] and _is_typo(key, other)
        ]
        if not near:
            return None
        # People leave vowels out, and some gateways drop every accented letter.
        lacks_vowel = any(len(other) > len(key) and _consonants(other) == _consonants(key) for other in near)
        if len(key) + lacks_vowel < SHORTEST_NEAR_MISS:
            return None
        is_sure = len(key) + 2 * lacks_vowel >= SURE_NEAR_MISS
        places = frozenset().union(*(self._by_sound[other] for other in near))
        return _Match(places, Needs.NOTHING if is_sure else Needs.PREPOSITION)

    def _commonness(self, words: Sequence[str]) -> Needs:
        content = [word for word in words if word not in LINK] or words
        if all(word in COMPASS for word in content):
            return Needs.DIVISION
        if len(content) > 1 or content[0] in LANDMARK or content[0] not in self._common:
            return Needs.NOTHING
        return (
            Needs.DIVISION
            if self._common[content[0]] >= Use.EVERYDAY and len(words) == 1
            else Needs.PREPOSITION
        )

    def _is_part_of_another_name(self, text: str, words: list[str], start: int, stop: int) -> bool:
        after = words[stop] if stop < len(words) else ""
        if (start and words[start - 1] in NAMED_AFTER) or after in STREET:
            return True
        if not after.isalpha() or _cached_sound_key("".join(words[start:stop])) not in _LANDMARK_KEYS:
            return False
        if self._common.get(after) is Use.CONSTANT:
            return False
        spans = word_spans(text)
        return not text[spans[stop - 1].end : spans[stop].start].strip(" -")

    def _choose(self, mentions: list[Mention], words: list[str]) -> int | None:
        """Choose the smallest place named. Among several, prefer where the writer is, and then the first."""
        certain = {place for mention in mentions if len(mention.places) == 1 for place in mention.places}
        resolved = [
            (place, mention) for mention in mentions if (place := self._resolve(mention, certain)) is not None
        ]
        larger = {ancestor for place, _ in resolved for ancestor in self._ancestors(place)}
        smallest = [(place, mention) for place, mention in resolved if place not in larger]

        def priority(candidate: tuple[int, Mention]) -> tuple[bool, int]:
            before = _word_before(words, candidate[1].start)
            return not candidate[1].is_sure, (before in ELSEWHERE) - (before in HERE)

        return min(smallest, key=priority)[0] if smallest else None

    def _resolve(self, mention: Mention, certain: set[int]) -> int | None:
        # If a town and its district have the same name, the district is right in both cases.
        places = [place for place in mention.places if mention.places.isdisjoint(self._ancestors(place))]
        if len(places) > 1:
            places = [place for place in places if not certain.isdisjoint(self._ancestors(place))]
        return places[0] if len(places) == 1 else None

    def _ancestors(self, place: int) -> list[int]:
        ancestors: list[int] = []
        while (parent := self._parents.get(place)) is not None and parent not in ancestors:
            ancestors.append(place := parent)
        return ancestors


_WITHOUT_VOWELS = str.maketrans("", "", "aeiou")
_LANDMARK_KEYS = frozenset().union(*(name_keys(word) for word in LANDMARK))
_cached_sound_key = lru_cache(CACHED_WORDS)(sound_key)


def _consonants(key: str) -> str:
    return key.translate(_WITHOUT_VOWELS)


def _is_typo(key: str, other: str) -> bool:
    """A replaced consonant usually makes another name, not a typo: Thomassin is not Thomassique."""
    mine, theirs = _consonants(key), _consonants(other)
    return len(key) > SURE_NEAR_MISS + 2 or len(mine) != len(theirs) or sorted(mine) == sorted(theirs)


def _has_evidence(needs: Needs, words: list[str], start: int, stop: int) -> bool:
    if needs is Needs.NOTHING:
        return True
    before = _word_before(words, start)
    if before in DIVISION or (stop < len(words) and words[stop] in DIVISION):
        return True
    # The preposition must come directly before: "in Cabaret" is the town, but "in the cabaret" is not.
    return needs is Needs.PREPOSITION and start > 0 and words[start - 1] in HERE


def _word_before(words: list[str], start: int) -> str:
    return next((word for word in reversed(words[max(start - 3, 0) : start]) if word not in LINK), "")
