"""Finds the rows that have every term of a query, in any form or spelling."""

import re
from functools import lru_cache

import numpy as np
from django.db.models.functions import Length
from django.utils.translation import gettext as _
from rapidfuzz import process
from rapidfuzz.distance import OSA

from lexicons.errors import InputError
from lexicons.keywords import Keyword
from lexicons.words import split_words
from triage.categories.access.masking import mask_numbers
from triage.categories.learning.scores import keyword_matches
from triage.categories.matrix.arrays import Mask, Matrix
from triage.categories.matrix.vocabulary import words_starting
from triage.categories.models import Usage

MOST_TERMS = 12
TERM = re.compile(r'"([^"]+)"|(\S+)')
SHORTEST_MISSPELLING = 4
SHORTEST_WITHOUT_USAGE = 5
MOST_SPELLINGS = 30
# A word is taken for a misspelling of a neighbour that is this many times more common.
RARITY = 5


def search_rows(matrix: Matrix, query: str) -> Mask:
    """Quotes make an exact phrase, and a trailing `*` a prefix."""
    terms = [
        (phrase, word) for phrase, word in TERM.findall(mask_numbers(query)) if split_words(phrase or word)
    ]
    if len(terms) > MOST_TERMS:
        raise InputError(_("Search for at most %d words.") % MOST_TERMS)
    mask = np.full(len(matrix), bool(terms))
    for phrase, word in terms:
        spellings = [phrase or word, *(_near_spellings(word) if word else [])]
        mask &= keyword_matches(matrix, [Keyword(spelling) for spelling in spellings])
    return mask


def _near_spellings(term: str) -> list[str]:
    """Stored words one slip away, but not `flood` for `food`: two common words are two words."""
    word, *others = split_words(term)
    if others or term.endswith("*") or len(word) < SHORTEST_MISSPELLING or not word.isalpha():
        return []
    alike = (
        words_starting(word[0]).alias(size=Length("text")).filter(size__range=(len(word) - 1, len(word) + 1))
    )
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
