"""Whether a word of a reply is one of the poll's words, despite its ending or its spelling."""

from collections.abc import Sequence
from itertools import groupby

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from lexicons.answers import Phrase, phrasebook
from lexicons.dictionaries import DICTIONARY_LANGUAGES, dictionary_for
from ranking.offtopic.phrasing import Term

_ANOTHER_FORM = 0.5  # It is closer than a misspelling.
_SHORTEST_INFLECTED, _INFLECTED_LIKENESS = 5, 70


def is_alike(term: Term, other: Term, languages: Sequence[str], *, loosely: bool = False) -> bool:
    """`loosely` takes in any form of a longer word, such as the `we` form of a verb for its `you` form."""
    if term.words == other.words or term.sense.things & other.sense.things:
        return True
    if len(term.words) > 1 or len(other.words) > 1:
        return False
    if distance(term.words, other.words, languages, loosely or term.is_known) is not None:
        return True
    is_long = min(len(term.text), len(other.text)) >= _SHORTEST_INFLECTED
    is_inflected = is_long and fuzz.ratio(term.text, other.text) >= _INFLECTED_LIKENESS
    return loosely and is_inflected and not term.plays("trouble", "danger")


def distance(written: Phrase, name: Phrase, languages: Sequence[str], is_known: bool) -> float | None:
    """None if it is not that name. A real word is no misspelling, so `flood` is not `Food`."""
    if written == name:
        return 0
    text, wanted = "".join(written), "".join(name)
    if not (text.isalpha() and wanted.isalpha()):
        return None
    is_aligned = len(written) == len(name)
    pairs = zip(written, name, strict=False)
    if text == wanted or (is_aligned and all(_stems(a, languages) & _stems(b, languages) for a, b in pairs)):
        return _ANOTHER_FORM
    if is_known or (edits := _edits(text, wanted)) is None:
        return None
    if not is_aligned and (edits > 1 or text[0] != wanted[0]):
        return None
    dictionaries = (dictionary_for(each) for each in languages[:1] if each in DICTIONARY_LANGUAGES)
    return None if is_aligned and any(each.valid.issuperset(written) for each in dictionaries) else edits


def _edits(text: str, wanted: str) -> int | None:
    """A short word may differ only in doubled letters, and a first letter is seldom wrong."""
    if [letter for letter, _ in groupby(text)] == [letter for letter, _ in groupby(wanted)]:
        return 1
    allowed = (len(wanted) >= 4) + (len(wanted) >= 8) if text[0] == wanted[0] else int(len(wanted) >= 7)
    edits = OSA.distance(text, wanted, score_cutoff=allowed)
    return edits if edits <= allowed else None


def _stems(word: str, languages: Sequence[str]) -> set[str]:
    return set().union(*(phrasebook(language).stems(word) for language in languages))
