"""Keys under which different spellings of one place name meet.

Official names are often French while people write what they hear, so `Croix-des-Bouquets` must meet
`kwadebouke`. A written word has one key. A name has several, since it may be said in several ways.
"""

import re
from functools import lru_cache
from itertools import islice, product

from lexicons.stems import spelt

MAX_KEYS_PER_NAME = 200
CACHED_NAMES = 150_000


def _rules(*pairs: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in pairs]


_SAME_SOUND = _rules(
    ("ph", "f"),
    ("[cs]h", "C"),
    ("h", ""),
    ("c(?=[eiy])|z", "s"),
    ("qu?|c", "k"),
    ("g(?=[eiy])", "j"),
    ("gu(?=[eiy])", "g"),
    ("[iy]+", "i"),
    ("^k(?=[bdfmpt]|$)", "ka"),
    ("(?<=[aeo])i(?=[aeo])", ""),
    ("e?au", "o"),
    ("oi|oa", "ua"),
    ("ou|w", "u"),
    ("[ae]i", "e"),
    ("m(?=[bp])", "n"),
    (r"(\D)\1+", r"\1"),
    ("r(?=o)|(?<=[bfgkpt])r(?=[aei])", "u"),
    ("r(?![aei])", ""),
    ("uu", "u"),
)
# These steps turn French spelling into its sound. People may write the result of any step.
_FRENCH_STEPS = [
    _rules(("(?<=.)[sx]$", "")),
    _rules(
        ("(?<![sx])t(?=i[eo]n)", "s"),
        ("ce$", "s"),
        ("(?<=...)e$", ""),
        ("(?<=.[aeiounr])[tdp]$|(?<=n)c$", ""),
    ),
    _rules(
        ("(?<=[tdbv])[rl]$", ""), ("(?<=r)e(?=[bcfgt][aeiou])", ""), ("(?<=[aeiu]i)ll?", "y"), ("eu", "e")
    ),
    _rules(("(?<![aeo])in(?![aeiouny])", "en"), ("(?<![aeoqg])u(?![aeio])", "i")),
]
_NOT_FRENCH = re.compile("[kw]|[aio]$|[^aeo]u$|aa|^[mn][bdgpt]")
_SHORT_FORMS = {
    "saint": ["st"], "sainte": ["ste", "st"], "petit": ["ti", "pt"], "petite": ["ti", "tit"],
    "mont": ["mt"], "mount": ["mt"], "fort": ["ft"], "aux": ["os"], "des": ["d"], "de": ["d"],
    "grand": ["gd"], "grande": ["gd", "gde"], "croix": ["cx"],
}  # fmt: skip
_PARTICLES = {"de", "des", "du", "d", "l", "a", "au"}


def sound_key(word: str) -> str:
    """The key of one folded word. In other scripts than Latin, only equivalent letters meet."""
    return _apply(_SAME_SOUND, spelt(word))


@lru_cache(CACHED_NAMES)  # A finder is built again each time staff add a name.
def name_keys(*words: str) -> tuple[str, ...]:
    """The keys of a name's folded words, written together or apart."""
    ways = [_ways_to_say(word) for word in words]
    for position in range(1, len(words) - 1):
        if words[position] in _PARTICLES:
            ways[position].append("")
    if len(words) > 1 and words[0] == "les":  # People write "aux Cayes" for Les Cayes.
        ways[0] += ["aux", "au"]
    for position, word in enumerate(words[:-1]):  # These two sound alike there: Belet Weyne, Beledweyne.
        if word[-1] in "td" and _NOT_FRENCH.search(words[position + 1]):
            ways[position] += [word[:-1] + "t", word[:-1] + "d"]
    keys = set()
    if len(words) > 1 and words[0] == "cap":  # People write "au Cap" for any name that starts with Cap.
        keys.add(sound_key("aucap"))
    for said in islice(product(*ways), MAX_KEYS_PER_NAME):
        keys |= {"".join(map(sound_key, said)), sound_key("".join(said))}
    return tuple(keys - {""})


def _ways_to_say(word: str) -> list[str]:
    ways = [word]
    for step in () if _NOT_FRENCH.search(word) else _FRENCH_STEPS:
        ways.append(_apply(step, ways[-1]))
    # The fullest and the shortest come first, in case a long name has too many combinations.
    ordered = [word, ways[-1], *_SHORT_FORMS.get(word, ()), *ways]
    return list({sound_key(way): way for way in ordered}.values())


def _apply(rules: list[tuple[re.Pattern[str], str]], word: str) -> str:
    for pattern, replacement in rules:
        if pattern.search(word):  # Few rules fit a word, and a search is quicker than a replacement.
            word = pattern.sub(replacement, word)
    return word
