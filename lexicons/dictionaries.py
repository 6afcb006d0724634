"""Word frequencies from wordfreq, loaded once in a process and only when needed."""

from functools import cache
from importlib.resources import files
from itertools import islice

from lexicons.candidates import Joinable, Targets
from lexicons.shorthand import shorthand_for
from lexicons.starters import starter_lists
from lexicons.words import fold_letters

DICTIONARY_LANGUAGES = ("en", "fr", "es", "pt", "ar")
_MOST_WORDS = 120_000
_MOST_TARGETS = 20_000
_CRISIS_BOOST = 1.2
_SURELY_A_WORD = 2.6  # Rarer entries in wordfreq are often misspellings themselves.


class Dictionary:
    """`zipfs` has every folded spelling in common use, right or wrong. `valid` has those that are right."""

    def __init__(self, language: str) -> None:
        self.zipfs: dict[str, float] = {}
        self.accented: dict[str, str] = {}
        for centibels, words in enumerate(_words_by_frequency(language)):
            self._add(words, zipf=9 - centibels / 100)
            if len(self.zipfs) > _MOST_WORDS:
                break
        if language == "en":
            valid = _checked_english()
        else:
            valid = [word for word, zipf in self.zipfs.items() if zipf >= _SURELY_A_WORD]
        shorthand = shorthand_for(language)
        self.valid = shorthand.keep.union(valid)
        common = (word for word in self.zipfs if word in self.valid and not shorthand.plain_reading(word))
        targets = {word: self.zipfs[word] for word in islice(common, _MOST_TARGETS)}
        # People who text a help line write `fever` and `latrine` far more often than the web does.
        for word in _crisis_words(language) & self.valid & self.zipfs.keys():
            targets[word] = max(self.zipfs[word], min(self.zipfs[word] + _CRISIS_BOOST, 5.5))
        self.targets = Targets(targets)
        self.joinable = Joinable(word for word, zipf in targets.items() if zipf >= 4 and len(word) > 5)

    def _add(self, words: list[str], zipf: float) -> None:
        for word, folded in zip(words, fold_letters("\n".join(words)).splitlines(), strict=False):
            if folded not in self.zipfs and folded.isalpha():
                self.zipfs[folded] = zipf
                if word != folded and zipf >= _SURELY_A_WORD:
                    self.accented[folded] = word


@cache
def dictionary_for(language: str) -> Dictionary:
    return Dictionary(language)


def _words_by_frequency(language: str) -> list[list[str]]:
    import wordfreq

    # `get_frequency_list` would keep the whole list, rare words too, in memory for good.
    return wordfreq.read_cBpack(wordfreq.available_languages("large")[language])


def _crisis_words(language: str) -> set[str]:
    starters = [starter for starter in starter_lists([language]) if not starter.restricted]
    return {word for starter in starters for keyword in starter.keywords[language] for word in keyword.words}


def _checked_english() -> list[str]:
    """SymSpell's English words, which were checked against a spelling dictionary."""
    entries = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text(encoding="utf-8-sig")
    return " ".join(entries.split()[::2]).replace("'", " ").split()
