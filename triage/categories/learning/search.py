"""Finds the rows that fit a query, with its words in any form or spelling."""

from contextlib import suppress
from functools import lru_cache, reduce
from itertools import chain
from operator import or_

import numpy as np
from django.db.models import Q
from django.db.models.functions import Length
from django.utils.translation import gettext as _
from rapidfuzz import process
from rapidfuzz.distance import OSA

from lexicons.errors import InputError
from lexicons.keywords import MAX_KEYWORD_LENGTH, SHORTEST_PREFIX, Keyword
from lexicons.words import split_words
from triage.categories.learning.scores import keyword_matches
from triage.categories.learning.search_syntax import Term, parse_query
from triage.categories.matrix.arrays import Mask, Matrix
from triage.categories.matrix.vocabulary import words_starting
from triage.categories.models import Usage

MOST_TERMS = 12
SHORTEST_MISSPELLING = 4
SHORTEST_WITHOUT_USAGE = 5
MOST_SPELLINGS = 30
# A word is taken for a misspelling of a neighbour that is this many times more common.
RARITY = 5


def search_rows(matrix: Matrix, query: str) -> Mask:
    """The rows that fit, hidden ones too. A query that cannot be run raises `InputError`."""
    groups = parse_query(query)
    if sum(map(len, groups)) > MOST_TERMS:
        raise InputError(_("Search for at most %d words.") % MOST_TERMS)
    mask = np.full(len(matrix), bool(groups))
    for group in groups:
        mask &= reduce(or_, (_rows_of(matrix, term) for term in group))
    return mask


def keywords_to_highlight(query: str) -> list[Keyword]:
    """The words that a query asks for, without those that it excludes or that cannot be searched for."""
    keywords = []
    for term in chain.from_iterable(parse_query(query)):
        if term.text and not term.is_excluded:
            with suppress(InputError):
                keywords.append(_keyword(term.text))
    return keywords


def _rows_of(matrix: Matrix, term: Term) -> Mask:
    if term.id is None:
        keyword = _keyword(term.text)
        spellings = [] if term.is_phrase else _near_spellings(term.text)
        found = keyword_matches(matrix, [keyword, *map(Keyword, spellings)])
    else:
        # The case of the message with this id is not looked up, since that message may be hidden.
        found = matrix.mask_of([term.id]) | ((matrix.case == term.id) & (term.id > 0))
    return ~found if term.is_excluded else found


def _keyword(text: str) -> Keyword:
    """Refuses in the words of a search, and in the reader's language."""
    if len(text) > MAX_KEYWORD_LENGTH:
        raise InputError(_("Search for a word or phrase of at most %d characters.") % MAX_KEYWORD_LENGTH)
    try:
        return Keyword(text)
    except InputError:
        raise InputError(
            _("Put * only at the end of a word, after %d letters or more, as in vaccin*.") % SHORTEST_PREFIX
        ) from None


def _near_spellings(term: str) -> list[str]:
    """Stored words one slip away, but not `flood` for `food`: two common words are two words."""
    word, *others = split_words(term)
    if others or term.endswith("*") or len(word) < SHORTEST_MISSPELLING or not word.isalpha():
        return []
    alike = (
        words_starting(word[0]).alias(size=Length("text")).filter(size__range=(len(word) - 1, len(word) + 1))
    )
    # One slip leaves one half of the word as it is, so the database can drop nearly all the others.
    half = len(word) // 2
    alike = alike.filter(Q(text__startswith=word[:half]) | Q(text__endswith=word[half + 1 :]))
    near = process.extract(
        word, list(alike.values_list("text", flat=True)), scorer=OSA.distance, score_cutoff=1, limit=None
    )
    usage = _usage(*Usage.objects.values_list("entries", flat=True))

    def is_variant(other: str) -> bool:
        rarer, commoner = sorted([usage.get(word, 1), usage.get(other, 1)])
        return commoner >= RARITY * rarer or (
            rarer < RARITY and min(len(word), len(other)) >= SHORTEST_WITHOUT_USAGE
        )

    return [other for other, _distance, _index in near if other.isalpha() and is_variant(other)][
        :MOST_SPELLINGS
    ]


@lru_cache(maxsize=1)
def _usage(*counted_at: int) -> dict[str, int]:
    return Usage.load().counts
