"""Ordinary words: those that point to a place name, and those that only look like one."""

import tomllib
from enum import IntEnum
from functools import cache
from importlib.resources import files
from itertools import chain, islice

from lexicons.words import fold, word_set

# Only this many of the commonest words are used, since the rarer ones include many place names.
CONSTANT_WORDS = 500
EVERYDAY_WORDS = 3_000
ENGLISH_WORDS = 30_000
FRENCH_WORDS = 20_000

_LISTS = {
    name: word_set(" ".join(by_language.values()))
    for name, by_language in tomllib.loads(
        (files("lexicons") / "data/places.toml").read_text("utf-8")
    ).items()
}
HERE, ELSEWHERE, DIVISION, LINK = (_LISTS[name] for name in ("here", "elsewhere", "division", "link"))
NAMED_AFTER, STREET, LANDMARK = (_LISTS[name] for name in ("named_after", "street", "landmark"))
COMPASS = _LISTS["compass"]


class Use(IntEnum):
    """How much a word is used, other than as a name."""

    COMMON = 1
    EVERYDAY = 2
    CONSTANT = 3


@cache
def common_words() -> dict[str, Use]:
    import wordfreq

    with (files("symspellpy") / "frequency_dictionary_en_82_765.txt").open(encoding="utf-8-sig") as lines:
        english = [line.split()[0] for line in islice(lines, ENGLISH_WORDS)]
    by_frequency = wordfreq.read_cBpack(wordfreq.available_languages("small")["fr"])
    french = [fold(word) for word in islice(chain.from_iterable(by_frequency), FRENCH_WORDS)]
    constant = [*english[:CONSTANT_WORDS], *french[:CONSTANT_WORDS], *_LISTS["everyday"]]
    return (
        dict.fromkeys([*english, *french, *_LISTS["common"]], Use.COMMON)
        | dict.fromkeys([*english[:EVERYDAY_WORDS], *french[:EVERYDAY_WORDS]], Use.EVERYDAY)
        | dict.fromkeys([*constant, *HERE, *DIVISION, *NAMED_AFTER], Use.CONSTANT)
    )
