"""Which words are forms of which. Keywords, search, cues and place names all ask here."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from importlib.metadata import version

import Stemmer as snowball

from lexicons.grammar import Grammar, grammars, grammars_of_script, grammars_version, grammars_without_script
from lexicons.languages import language_codes
from lexicons.words import fold

# Hindi and Nepali are left out: their stemmers drop vowels that tell words apart (पानी water, पान betel).
_SNOWBALL_LANGUAGES = {"ca", "da", "de", "el", "es", "eu", "fi", "fr", "hu", "hy", "id", "it", "lt", "nl"}
_SNOWBALL_LANGUAGES |= {"no", "pt", "ro", "ru", "sv", "tr"}
_IRREGULAR_ENGLISH = {"children": "child", "women": "woman", "men": "man", "teeth": "tooth", "feet": "foot"}
# Shorter stems join unrelated words: Spanish `comida` (food) and `como` (how) would both be `com`.
_SHORTEST_STEM = 4
_REVISION = 1  # Raise it when a change to the code gives any word another stem or other bases.
_CACHED_WORDS = 60_000  # A refit asks for all its words twice, so they must fit.


class Stemmer:
    """Goes by all the line's languages at once, since a word does not say which language it is in.

    A word has one stem, which the models use. It may also have other bases, since `ruwan` could be a word
    of its own or a form of `ruwa`. A keyword matches a word whose stem or other base is among its `keys`.
    """

    def __init__(self, languages: Iterable[str]) -> None:
        self.languages = language_codes(languages)
        self._steps: list[Callable[[str], str]] = [_stem_english] if "en" in self.languages else []
        self._steps += [_cautious(code) for code in sorted(_SNOWBALL_LANGUAGES.intersection(self.languages))]
        self._grammars = tuple(each for each in grammars_without_script(self.languages) if each.has_forms)

    def stem(self, word: str) -> str:
        for grammar in grammars_of_script(word[:1]):
            word = grammar.stem(word)
        if word.isalpha():
            for step in self._steps:
                word = step(word)
        return word

    def stems(self, words: Iterable[str]) -> list[str]:
        return [self.stem(word) for word in words]

    def shared_stems(self, words: Sequence[str]) -> list[str]:
        """For each word of a vocabulary, the shortest of its bases that is some word's stem there."""
        stems = self.stems(words)
        in_use = set(stems)
        return [
            min([stem, *in_use.intersection(bases)], key=lambda base: (len(base), base)) if bases else stem
            for stem, bases in zip(stems, map(self.other_bases, words), strict=True)
        ]

    def other_bases(self, word: str) -> tuple[str, ...]:
        """Beside its stem: the words that it may be a form of, and their stems."""
        return _other_bases(self.languages, word) if word and self._grammars_of(word) else ()

    def keys(self, word: str) -> list[str]:
        """What a keyword's word is looked up by: its stem, and the stems of its sure bases."""
        return list(dict.fromkeys(self.stems([word, *self._bases(word, sure=True)])))

    def is_known(self, word: str) -> bool:
        """Whether it is a word of its own in the dictionary of one of the line's languages."""
        listed = (each for each in grammars_without_script(self.languages) if each.dictionary == "words")
        return any(word in _dictionary(each.language) for each in listed)

    def _grammars_of(self, word: str) -> tuple[Grammar, ...]:
        return grammars_of_script(word[0]) or self._grammars

    def _bases(self, word: str, *, sure: bool) -> list[str]:
        """Where a dictionary knows the word, it is believed: `danger` is not `d'anger`."""
        its_grammars = self._grammars_of(word)
        with_lemmas = (each for each in its_grammars if each.dictionary == "lemmas")
        lemmas = (
            _dictionary(each.language).get(word) for each in with_lemmas if each.language in self.languages
        )
        bases = [spelt(fold(lemma)) for lemma in lemmas if lemma]
        if not bases:
            bases = [base for each in its_grammars for base in each.bases(word, "keywords", sure=sure)]
            if bases and word.isascii() and self.is_known(word):
                bases = []
        heads = (each.families.get(base) for each in its_grammars for base in (word, *bases))
        return [*bases, *filter(None, heads)]


@lru_cache(_CACHED_WORDS)
def _other_bases(languages: tuple[str, ...], word: str) -> tuple[str, ...]:
    stemmer = stemmer_for(languages)
    bases, stem = stemmer._bases(word, sure=False), stemmer.stem(word)
    # A stem that lost a prefix stays among them, since a keyword with a `*` does not look at stems.
    return tuple(sorted({*bases, *stemmer.stems(bases)} - ({stem} if word.startswith(stem) else set())))


stemmer_for = cache(Stemmer)


def has_word_forms(language: str) -> bool:
    """Whether a keyword in this language matches its inflected forms."""
    return language in _SNOWBALL_LANGUAGES or language in grammars()


@cache
def forms_version() -> str:
    """Changes whenever stored stems and bases may be out of date."""
    return f"{_REVISION} {grammars_version()[:32]} {version('simplemma')} {version('PyStemmer')}"


def spelt(word: str) -> str:
    """A word with one letter for each set of equivalent ones in its script."""
    for grammar in grammars_of_script(word[:1]):
        word = grammar.spelt(word)
    return word


def without_article(word: str) -> str:
    """Without what its script surely joins to a word first, such as Arabic `the` and `and`."""
    for grammar in grammars_of_script(word[:1]):
        word = grammar.stem(word, stages=1)
    return word


def is_arabic(word: str) -> bool:
    return "\u0620" <= word[:1] <= "\u064a"


@cache
def _dictionary(language: str) -> Mapping[str, str]:
    """simplemma's forms and their lemmas. They stay packed, to save memory."""
    from simplemma.strategies.dictionaries import StreamDictionaryFactory

    return StreamDictionaryFactory().get_dictionary(language)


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
