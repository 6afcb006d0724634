"""Reduces a folded word to the stem that its inflected forms share."""

import re
from collections.abc import Callable, Iterable
from functools import cache

import Stemmer as snowball

from lexicons.languages import language_codes

ARABIC_ARTICLES = ("وال", "بال", "كال", "فال", "ولل", "لل", "ال")
_ARABIC_PREFIX = re.compile(rf"^(?:(?:{'|'.join(ARABIC_ARTICLES)})(?=..)|و(?=....))")
_ARABIC_SUFFIX = re.compile(r"(?<=...)(?:ها|ات|ون|ين|يه|ه|ي)$")

# Hindi and Nepali are left out: their stemmers drop vowels that tell words apart (पानी water, पान betel).
_SNOWBALL_LANGUAGES = {"ca", "da", "de", "el", "es", "eu", "fi", "fr", "hu", "hy", "id", "it", "lt", "nl"}
_SNOWBALL_LANGUAGES |= {"no", "pt", "ro", "ru", "sv", "tr"}
_IRREGULAR_ENGLISH = {"children": "child", "women": "woman", "men": "man", "teeth": "tooth", "feet": "foot"}
# Shorter stems join unrelated words: Spanish `comida` (food) and `como` (how) would both be `com`.
_SHORTEST_STEM = 4


class Stemmer:
    """Stems by each language's rules in turn, since a word does not say which language it is in.

    Arabic is known by its script, so it is stemmed whatever the languages are.
    """

    def __init__(self, languages: Iterable[str]) -> None:
        self.languages = language_codes(languages)
        self._steps: list[Callable[[str], str]] = [_stem_english] if "en" in self.languages else []
        self._steps += [_cautious(code) for code in sorted(_SNOWBALL_LANGUAGES.intersection(self.languages))]

    def stem(self, word: str) -> str:
        if is_arabic(word):
            return _ARABIC_SUFFIX.sub("", without_article(word))
        if word.isalpha():
            for step in self._steps:
                word = step(word)
        return word

    def stems(self, words: Iterable[str]) -> list[str]:
        return [self.stem(word) for word in words]


def without_article(word: str) -> str:
    """Arabic joins `the` and `and` to the next word. Words in other scripts stay as they are."""
    return _ARABIC_PREFIX.sub("", word)


def is_arabic(word: str) -> bool:
    return "\u0620" <= word[:1] <= "\u064a"


@cache
def _snowball(language: str) -> Callable[[str], str]:
    return snowball.Stemmer(language, maxCacheSize=0).stemWord


def _stem_english(word: str) -> str:
    return _snowball("en")(_IRREGULAR_ENGLISH.get(word, word))


def _cautious(language: str) -> Callable[[str], str]:
    """A Snowball stemmer that falls back to removing the plural if the stem would be too short."""
    plural_endings = {"fr": ("s", "x"), "es": ("s",), "pt": ("s",), "ca": ("s",)}.get(language, ())

    def stem(word: str) -> str:
        # The French stemmer recognises a participle by its accent, which folding has removed.
        accented = re.sub("ees?$", "é", word) if language == "fr" else word
        stemmed = _snowball(language)(accented).replace("é", "e")
        if len(stemmed) >= _SHORTEST_STEM:
            return stemmed
        return word[:-1] if len(word) > 3 and word.endswith(plural_endings) else word

    return stem
