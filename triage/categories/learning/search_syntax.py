"""Reads what was typed in the search box: words, phrases, `OR`, `-word` and `#id`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lexicons.numbers import mask_numbers
from lexicons.words import split_words

# Languages disagree on which mark opens and which closes, so any mark does either.
QUOTES = '"“”„‟«»‹›″＂「」『』〝〞'
SINGLE_QUOTES = "'‘’‚‛"
TOKEN = re.compile(
    rf"""(?P<minus>[-−–])?(?:
        [{QUOTES}](?P<phrase>[^{QUOTES}]*)[{QUOTES}]?
        # A single mark is an apostrophe, unless a pair of them stands around whole words.
        | [{SINGLE_QUOTES}](?P<single>\S.*?)[{SINGLE_QUOTES}](?!\w)
        | \#(?P<id>\d{{1,18}})(?![\w-])
        # A last mark that has no partner, as in `5" pipe`, opens nothing.
        | (?P<word>(?:[^\s{QUOTES}]|[{QUOTES}](?![^{QUOTES}]*[{QUOTES}]))+)
    )""",
    re.VERBOSE | re.DOTALL,
)
# Text that is pasted from a right-to-left page has these unseen marks around its signs.
DIRECTION_MARKS = re.compile(r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
AFTER_A_STAR = re.compile(r"(?<=\*)\W+$")


@dataclass(frozen=True)
class Term:
    """Some words to find, or else the id of a message or a case."""

    text: str = ""
    id: int | None = None
    is_phrase: bool = False
    is_excluded: bool = False


def parse_query(query: str) -> list[list[Term]]:
    """Groups of alternatives, of which a message must fit every one. Any text can be read.

    >>> [[term.text for term in group] for group in parse_query("kotido water OR «no food»")]
    [['kotido'], ['water', 'no food']]
    """
    groups: list[list[Term]] = []
    is_alternative = False
    for term in _terms(DIRECTION_MARKS.sub("", query)):
        if term in (Term("OR"), Term("AND")):
            is_alternative = term.text == "OR"
            continue
        if term.id is not None or split_words(term.text):
            if is_alternative and groups:
                groups[-1].append(term)
            else:
                groups.append([term])
            is_alternative = False
    return groups


def _terms(query: str) -> Iterator[Term]:
    # Phone numbers are not among a message's words. A long id only looks like one.
    masked = mask_numbers(query)
    for found in TOKEN.finditer(query):
        kind, is_excluded = str(found.lastgroup), bool(found["minus"])
        if kind == "id":
            yield Term(id=int(found[kind]), is_excluded=is_excluded)
        else:
            text = AFTER_A_STAR.sub("", masked[found.start(kind) : found.end(kind)].strip())
            yield Term(text, is_phrase=kind != "word", is_excluded=is_excluded)
