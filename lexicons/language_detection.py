"""Tells which of a line's languages a text is in.

py3langid knows most languages. One that it lacks is learnt from the line's own messages.
"""

import copy
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from lexicons.languages import language_codes
from lexicons.words import split_words

# The model's own list, so that a page need not load the model to tell. A test keeps the two equal.
_MODEL_LABELS = """ace af am an ar ary arz as az ba bcl be bg bn br bs ca crh cs cy da de dz el en eo es et eu
    ext fa fi fo fr fuv fy ga gcf gcr gd gl gom grc gu gug guw ha hbo he hi hr ht hu hy id ig is it ja jv ka
    kab kik kk km kn ko ku ky la lb lg lij ln lo lt ltg lv mg mk ml mn mr ms mt my ne nl nn no nso oc om or pa
    pcm pl ps pt qu ro ru rw sa sdh se si sk sl sn so sq sr st sv sw ta te tg th tk tl tr tt ug uk ur uz uzs
    vec vi vo wa wuu xh yo yue zh zu"""
# The model's label for each language that it knows.
LABELS = {label: label for label in _MODEL_LABELS.split()}
LABELS |= {"ff": "fuv", "fil": "tl", "gn": "gug", "ki": "kik", "nb": "no", "prs": "fa"}
# Text in none of the line's languages must have something else to resemble. `zxx` is codes and noise.
_OUTSIDERS = "am ar bn de en es fa fr ha hi id ln om pl pt ru rw so sw th tl tr yo zh zu zxx"

_LINE_ODDS = 20  # How much likelier one of the line's languages is than an outsider, before reading.
_SURE, _SURE_OF_SHORT = 0.55, 0.75
_FEWEST_WORDS = 3  # `ok thanks` is written by people of every language.
_ENOUGH_WORDS = 5
_LONG_WORD = 10  # Some scripts have no spaces, so this many letters count as a word too.
_MOST_CHARACTERS = 160
_NOT_LANGUAGE = re.compile(r"(?:https?:|www\.|[@#])\S*|[0-9]+")

FEWEST_EXAMPLES = 10
_LEARNT_MARGIN = 0.1


class Guess(NamedTuple):
    language: str  # It is empty if we are unsure.
    is_weak: bool  # The text says too little, so what is known of its writer should count for more.


class Detector:
    """`examples` has texts by their language, from which those that the model lacks are learnt."""

    def __init__(self, languages: Iterable[str], examples: Mapping[str, Sequence[str]] | None = None) -> None:
        self.languages = language_codes(languages)
        self._codes = {LABELS[code]: code for code in self.languages if code in LABELS}
        self._model = None
        if self._codes and len(self.languages) > 1:
            self._model = copy.copy(_whole_model())
            self._model.set_languages([*self._codes, *_OUTSIDERS.split()])
        self._learnt = {}
        for code in to_be_learnt(self.languages):
            own = (examples or {}).get(code, ())
            others = [text for other, texts in (examples or {}).items() if other != code for text in texts]
            if min(len(own), len(others)) >= FEWEST_EXAMPLES:
                self._learnt[code] = _Profile.of(own, others)
        # A language that is not learnt yet looks like an outsider, so outsiders are then to be expected.
        self._line_odds = _LINE_ODDS if len(self._learnt) == len(to_be_learnt(self.languages)) else 1

    def guess(self, text: str) -> Guess:
        if len(self.languages) == 1:
            return Guess(self.languages[0], True)
        pieces = _NOT_LANGUAGE.sub(" ", text[:_MOST_CHARACTERS].lower()).split()
        letters = f" {' '.join(pieces)} "
        words = max(len(pieces), len(letters) // _LONG_WORD)
        sure = _SURE if words >= _ENOUGH_WORDS else _SURE_OF_SHORT
        language = self._by_examples(letters) or self._by_model(letters, sure)
        return Guess(language, words < (_FEWEST_WORDS if language else _ENOUGH_WORDS))

    def _by_examples(self, text: str) -> str:
        if not self._learnt:
            return ""
        words = split_words(text)
        likeness, code = max((profile.likeness(words), code) for code, profile in self._learnt.items())
        return code if likeness > _LEARNT_MARGIN else ""

    def _by_model(self, text: str, sure: float) -> str:
        if self._model is None:
            return ""
        ours = [(chance, label) for label, chance in self._model.rank(text) if label in self._codes]
        inside = sum(chance for chance, _ in ours)
        chance, label = ours[0]
        return self._codes[label] if chance >= sure * (inside + (1 - inside) / self._line_odds) else ""


def to_be_learnt(languages: Sequence[str]) -> list[str]:
    """Those that the model lacks. A line of one language has nothing to tell apart."""
    return [code for code in languages if code not in LABELS] if len(languages) > 1 else []


@cache
def _whole_model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


class _Profile:
    """How much commoner each run of three letters is in one language than in the line's others."""

    def __init__(self, own: Iterable[list[str]], others: Iterable[list[str]]) -> None:
        ours, theirs = _shares(own), _shares(others)
        floor = min(ours.values(), default=1) / 2
        self._weights = {
            run: math.log((ours.get(run, 0) + floor) / (theirs.get(run, 0) + floor)) for run in ours | theirs
        }
        self._weigh = lru_cache(maxsize=20_000)(self._weight_of)

    @classmethod
    def of(cls, own: Sequence[str], others: Sequence[str]) -> "_Profile":
        """The model takes a language that it lacks for a relative, so some of `others` are really its own."""
        ours, theirs = [*map(split_words, own)], [*map(split_words, others)]
        first = cls(ours, theirs)
        return cls(ours, [words for words in theirs if first.likeness(words) <= 0])

    def likeness(self, words: list[str]) -> float:
        """The mean log-odds of a text's runs. A short text is drawn towards 0."""
        return sum(map(self._weigh, words)) / (sum(map(len, words)) + 10)

    def _weight_of(self, word: str) -> float:
        return sum(self._weights.get(run, 0) for run in _runs(word))


def _shares(texts: Iterable[list[str]]) -> dict[str, float]:
    counts: Counter[str] = Counter()
    for word, count in Counter(word for words in texts for word in words).items():
        for run in _runs(word):
            counts[run] += count
    total = counts.total()
    return {run: count / total for run, count in counts.items()}


def _runs(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[start : start + 3] for start in range(len(word))]
