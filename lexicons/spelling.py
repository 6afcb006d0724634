"""Proposes a correction for one word, out of context.

It uses a noisy channel model: a candidate's Zipf frequency, minus the cost of the typo, must exceed the
frequency of the word as typed. All figures are logarithms to base ten.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lexicons.candidates import Joinable, deletion_keys, digit_readings, is_stretched, unstretched_forms
from lexicons.dictionaries import dictionary_for
from lexicons.readings import folded_words
from lexicons.shorthand import Shorthand, shorthand_for
from lexicons.stems import is_arabic
from lexicons.typos import CHEAPEST_EDIT, phonetic_cost, phonetic_key, typo_cost
from lexicons.vocabulary import Vocabulary

_FAIRLY_SURE, _SURE = 1.5, 3.0  # These are values of `Proposal.margin`.
_LONGEST_WORD = 24
_COMMON = 4.3
_EXTRA_COST = 1.3  # A typo may cost this much more if many senders use the corrected word.
_HARD_TO_BEAT = 3.0  # With this score from the deployment's own words, the dictionary is not searched.
_SPLIT_COST = 10.6  # Subtracting 9 turns two Zipf frequencies into their pair's. The rest is the typo's cost.
_LAUGHTER = re.compile(r"[aeiou]*(?:[hj]+[aeiou]+){2,}[hj]*")
# By length, the assumed frequency of a name or rare word that no list has. A long string is seldom one.
_UNSEEN_ZIPF = [max(4.0 - 0.5 * length, -0.5) for length in range(_LONGEST_WORD + 1)]
# By length: the frequency that a string tends to have in a language that it does not come from.
_CHANCE_ZIPF = (0, 6.2, 5.3, 4.2, 3.2, 2.6, 2.2)
_FOREIGN = -1.5


class Proposal(NamedTuple):
    margin: float  # The amount by which it scores above the word as typed.
    shown: tuple[str, ...]
    folded: Sequence[str]


class Speller:
    """Corrects towards the deployment's own words. This is all that a language without a dictionary gets."""

    has_dictionary = False
    # The highest cost of a typo that is corrected, by the word's length. Short words have many real
    # neighbours: Swahili `kujipa` (to give oneself) is one letter from `kujiua` (suicide).
    _max_costs: tuple[float, ...] = (0, 0, 0, -1, 0.2, 1.4, 1.7, 2.0, 2.1, 2.7, 3.5)

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.shorthand = Shorthand([])
        self.valid: frozenset[str] = frozenset()
        self.zipfs = vocabulary.targets.zipfs  # These are the words that a correction may lead to.
        self.joinable = Joinable()
        self._vocabulary = vocabulary
        self._sources = [vocabulary.targets] if self.zipfs else []
        self._listed: dict[str, float] = {}
        self._accented: dict[str, str] = {}
        self._as_typed_bonus = 1.5  # Without a dictionary, a rare word is far more often a real one.

    def evidence(self, word: str, proposal: Proposal | None) -> float:
        """How far a word shows that the text around it is in this language."""
        return 0.0

    def build_indexes(self) -> None:
        """Otherwise each is built at its first use, which in forked processes means several times."""
        for source in self._sources:
            source.build_indexes()
        _ = self.joinable.halves

    def spelling(self, word: str) -> str:
        """A folded word with its accents back."""
        return self._accented.get(word, word)

    def propose(self, typed: str) -> Proposal | None:
        if not 3 <= len(typed) <= _LONGEST_WORD or not self._sources:
            return None
        if not typed.isalpha() or _LAUGHTER.fullmatch(typed):
            return None
        if is_stretched(typed):
            return self._unstretched(typed)
        as_typed = self._as_typed_bonus + max(
            _UNSEEN_ZIPF[len(typed)], self._listed.get(typed, -9.0) + 0.5, self._vocabulary.zipf(typed) - 2
        )
        best = self._best_word(typed, as_typed)
        if best[0] < as_typed + _FAIRLY_SURE and self.has_dictionary:
            best = self._best_split(typed, best)
        score, words = best
        if not words or self._vocabulary.is_established(typed, " ".join(words)):
            return None
        return self._proposal(score - as_typed, *words)

    def _proposal(self, margin: float, *words: str) -> Proposal:
        return Proposal(margin, tuple(map(self.spelling, words)) if self._accented else words, words)

    def _best_word(self, typed: str, lowest: float) -> tuple[float, tuple[str, ...]]:
        best, choice, keys = lowest, "", deletion_keys(typed)
        limit = self._max_costs[min(len(typed), len(self._max_costs) - 1)]
        for source in self._sources:
            priors, tried = source.priors, set()
            for words in source.near(keys):
                for word in words:  # Commonest first.
                    headroom = priors[word] - best
                    if headroom <= CHEAPEST_EDIT:
                        break
                    if word in tried or word == choice:
                        continue
                    tried.add(word)
                    cost = typo_cost(typed, word, headroom)
                    if cost < headroom and cost <= limit + _EXTRA_COST * self._vocabulary.is_common(word):
                        best, choice = priors[word] - cost, word
            if best > max(lowest + _FAIRLY_SURE, _HARD_TO_BEAT):
                break
        if best < lowest + _FAIRLY_SURE and self.has_dictionary:
            sound = phonetic_key(typed)
            for source in self._sources:
                for word in source.sounding_like(sound):
                    headroom = source.priors[word] - best
                    if (cost := phonetic_cost(typed, word, headroom)) < headroom:
                        best, choice = source.priors[word] - cost, word
        return best, (choice,) if choice else ()

    def _best_split(self, typed: str, best: tuple[float, tuple[str, ...]]) -> tuple[float, tuple[str, ...]]:
        zipfs = self.zipfs
        for cut in range(2, len(typed) - 1):
            if typed[:cut] in zipfs and typed[cut:] in zipfs:
                halves = (typed[:cut], typed[cut:])
                if all(zipfs[half] >= max(_COMMON, 8 - len(half)) for half in halves):
                    best = max(best, (zipfs[halves[0]] + zipfs[halves[1]] - _SPLIT_COST, halves))
        return best

    def _unstretched(self, typed: str) -> Proposal | None:
        forms = unstretched_forms(typed)
        if not self.shorthand.keep.isdisjoint(forms):
            return None
        zipf, word = self._commonest(forms)
        reading = next(filter(None, map(self.shorthand.plain_reading, forms)), ())
        if reading and zipf < _COMMON:
            return Proposal(_SURE, reading, folded_words(reading))
        return self._proposal(_SURE, word) if zipf else None

    def _commonest(self, words: list[str]) -> tuple[float, str]:
        return max(((self.zipfs.get(word, 0.0), word) for word in words), default=(0.0, ""))


class DictionarySpeller(Speller):
    """Corrects towards one language's common words, and towards the deployment's own."""

    has_dictionary = True
    _max_costs = (0, 0, 0, 2.2, 2.9, 4.0, 9.0)

    def __init__(self, vocabulary: Vocabulary, language: str) -> None:
        super().__init__(vocabulary)
        dictionary = dictionary_for(language)
        self.shorthand = shorthand_for(language)
        self.valid, self.joinable = dictionary.valid, dictionary.joinable
        self.zipfs = self.zipfs | dictionary.targets.zipfs
        self._in_script: Callable[[str], bool] = is_arabic if language == "ar" else str.isascii
        self._sources.append(dictionary.targets)
        self._listed, self._accented = dictionary.zipfs, dictionary.accented
        # The more forms a language gives each word, the more real words its list lacks.
        self._as_typed_bonus = {"en": 0.0, "ar": 1.0}.get(language, 0.5)

    def evidence(self, word: str, proposal: Proposal | None) -> float:
        if proposal:
            return min(proposal.margin + _FOREIGN, 1.0)
        if word in self.shorthand.rules and self.shorthand.plain_reading(word):
            return 1.0 if len(word) > 2 or not word.isalpha() else 0.2
        valid = word in self.valid
        # Numbers, keywords and words in another script say nothing against the language.
        if not valid and (
            not self._in_script(word) or word.isdigit() or word in self._vocabulary.domain_words
        ):
            return 0.0
        beyond_chance = self._listed.get(word, 0.0) - _CHANCE_ZIPF[min(len(word), len(_CHANCE_ZIPF) - 1)]
        return max(min(beyond_chance, 2.0 if valid else 0.0), _FOREIGN)


class EnglishSpeller(DictionarySpeller):
    """Also knows digits for sounds (`4get`) and dropped g's (`bleedin`)."""

    def propose(self, typed: str) -> Proposal | None:
        if not typed.isalpha():
            zipf, word = self._commonest(digit_readings(typed))
            return self._proposal(_SURE, word) if zipf >= _COMMON else None
        if (
            typed.endswith("in")
            and len(typed) > 4
            and self.zipfs.get(typed + "g", 0) > self._listed.get(typed, 0)
        ):
            return self._proposal(_SURE, typed + "g")
        return super().propose(typed)


def speller_for(language: str, vocabulary: Vocabulary) -> Speller:
    return (EnglishSpeller if language == "en" else DictionarySpeller)(vocabulary, language)
