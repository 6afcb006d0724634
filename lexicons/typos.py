"""The cost of a typo: minus the logarithm of its probability, to base ten. The costs of edits add up."""

import re
from itertools import pairwise, product
from math import inf
from typing import Any

from rapidfuzz.distance import OSA, Levenshtein

_VOWELS = "aeiouy"
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEY_COLUMNS = ("qaz", "wsx", "edc", "rfv", "tgb", "yhn", "ujm", "ik", "ol")
_SOUND_ALIKE = ("ck", "cs", "sz", "kq", "gj", "fv", "bv", "bp", "dt", "mn", "lr", "gk", "bd")
_SOUND_ALIKE_ARABIC = ("ضظ", "ذز", "ذد", "ثس", "ثت", "سص", "تط", "هت", "اي", "اه")

CHEAPEST_EDIT = _DOUBLING = 1.0  # One letter for two, or two for one.
_SWAPPED = 1.6
_FIRST_LETTER = 1.0  # This is added, since people seldom get the first letter wrong.
_OMITTED = dict.fromkeys(_VOWELS + "اوي", 1.3) | dict.fromkeys("hw", 1.7)
_OMITTED_OTHER = 2.0
_INSERTED = dict.fromkeys(_VOWELS, 2.6) | {"e": 2.1, "h": 2.6}
_INSERTED_OTHER = 3.0
_REPLACED = {left + right: 2.7 for keys in _KEY_ROWS + _KEY_COLUMNS for left, right in pairwise(keys)}
_REPLACED |= dict.fromkeys(map("".join, product(_VOWELS, _VOWELS)), 2.0)
_REPLACED |= dict.fromkeys(_SOUND_ALIKE + _SOUND_ALIKE_ARABIC, 2.1)
_REPLACED |= {pair[::-1]: cost for pair, cost in _REPLACED.items()}
_REPLACED_OTHER = 3.4
_PHONETIC, _PER_EDIT = 2.0, 0.5  # A phonetic spelling has a fixed cost, and a small one for each edit.

_SOUNDS = {
    "ough": "o", "igh": "i", "tch": "C", "tio": "Co", "sch": "sk", "ch": "C", "sh": "C", "ph": "f", "th": "T",
    "wh": "w", "wr": "r", "kn": "n", "dg": "j", "qu": "kw", "ce": "s", "ci": "s", "cy": "s", "x": "ks",
}  # fmt: skip
_SOUND_SPELLING = re.compile("|".join(_SOUNDS))
_CONSONANT_SOUNDS = bytes.maketrans(b"cqzj", b"kksg")
_REPEATED = re.compile(rb"(.)(?=\1)")


def phonetic_key(word: str) -> bytes:
    """A rough key for the sound: the consonants, and whether the word starts or ends with a vowel.

    >>> phonetic_key("skul") == phonetic_key("school")
    True
    """
    sounds = _SOUND_SPELLING.sub(_sound_of, word).encode()
    consonants = _REPEATED.sub(b"", sounds.translate(_CONSONANT_SOUNDS, b"aeiouy"))
    return (b"a" if word[0] in _VOWELS else b"") + consonants + (b"a" if word[-1] in "aiouy" else b"")


def typo_cost(typed: str, word: str, limit: float = inf) -> float:
    """The cost of typing `typed` for `word`. Any cost over `limit` may be given as infinite."""
    cost = _FIRST_LETTER if typed[0] != word[0] else 0.0
    distance = OSA.distance(typed, word)
    # An added `s` is more likely an unknown plural than a typo.
    if not distance or cost + distance * CHEAPEST_EDIT > limit or typed == word + "s":
        return inf
    # The type stubs are wrong: these are triples.
    edits: list[Any] = Levenshtein.editops(typed, word).as_list()
    if distance == 1 and len(edits) == 2:
        return cost + _SWAPPED
    for edit, at, place in edits:
        if edit == "replace":
            cost += _REPLACED.get(typed[at] + word[place], _REPLACED_OTHER)
        elif edit == "insert":
            cost += _DOUBLING if _is_doubled(word, place) else _OMITTED.get(word[place], _OMITTED_OTHER)
        else:
            cost += _DOUBLING if _is_doubled(typed, at) else _INSERTED.get(typed[at], _INSERTED_OTHER)
    return cost


def phonetic_cost(typed: str, word: str, limit: float = inf) -> float:
    """The cost for two words with one phonetic key, where several edits may be one guess at spelling."""
    if limit <= 2 * CHEAPEST_EDIT:
        return inf
    distance = Levenshtein.distance(typed, word)
    is_plausible = 0 < distance <= len(word) / 2 and len(typed) <= len(word) + 1 and typed != word + "s"
    return min(typo_cost(typed, word, limit), _PHONETIC + _PER_EDIT * distance if is_plausible else inf)


def _sound_of(spelling: re.Match[str]) -> str:
    return _SOUNDS[spelling[0]]


def _is_doubled(word: str, at: int) -> bool:
    return word[at] == word[at - 1 : at] or word[at] == word[at + 1 : at + 2]
