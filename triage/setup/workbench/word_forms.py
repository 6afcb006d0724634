"""The forms that keywords match, and those that they might, in the messages that a user may see."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from lexicons.keywords import Keyword, KeywordMatcher, index_words
from lexicons.proposals import FormProposer
from triage.accounts.models import User
from triage.categories.access.visibility import visible_rows
from triage.categories.learning.scores import keyword_matches
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.vocabulary import corpus_of, matcher_for, stemmer, texts_of
from triage.categories.models import Category

MOST_FORMS = 100  # of each keyword: itself, and then the commonest
MOST_PROPOSALS = 10
PROPOSAL_MESSAGES = 20_000  # Forms are proposed from the words of the newest.


@dataclass(frozen=True)
class Form:
    text: str
    messages: int
    is_taken_out: bool
    is_own: bool  # It is the keyword as written, which cannot be taken out.


@dataclass(frozen=True)
class Proposal:
    word: str
    keyword: Keyword
    adds: int


def forms_by_keyword(user: User, category: Category) -> dict[Keyword, list[Form]]:
    """A form that was taken out is counted too, so that an expert sees what putting it back would bring."""
    matrix, keywords = current_matrix(), category.patterns()
    matcher = matcher_for([replace(keyword, without="") for keyword in keywords])
    counted = matcher.count_forms(matrix.ids, matrix.offsets, visible_rows(user, matrix))
    word_ids = list({word for _number, words in counted for word in words})
    texts = dict(zip(word_ids, texts_of(word_ids), strict=True))
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    for (number, words), count in counted.items():
        counts[number][" ".join(map(texts.__getitem__, words))] = count
    return {keyword: _forms(keyword, counts[number]) for number, keyword in enumerate(keywords)}


def _forms(keyword: Keyword, counts: dict[str, int]) -> list[Form]:
    """One that is taken out keeps its place, so that a second click puts the same one back."""
    out = keyword.forms_taken_out
    in_order = sorted(
        {*counts, *out}, key=lambda text: (not keyword.is_written_as(text), -counts.get(text, 0), text)
    )
    return [
        Form(text, counts.get(text, 0), is_taken_out=text in out, is_own=keyword.is_written_as(text))
        for at, text in enumerate(in_order)
        if at < MOST_FORMS or text in out
    ]


def proposals(user: User, category: Category) -> list[Proposal]:
    """Words that look like forms of a keyword, and that the list does not match. Those that add most lead."""
    matrix, listed, stems = current_matrix(), category.patterns(), stemmer()
    visible = visible_rows(user, matrix)
    corpus, _word_ids = corpus_of(matrix, np.flatnonzero(visible)[-PROPOSAL_MESSAGES:])
    proposer = FormProposer(corpus.words)
    found = {
        form: keyword
        for keyword in sorted(listed, key=lambda keyword: keyword.strength == "strong")
        if len(keyword.words) == 1 and not keyword.is_prefix and keyword.strength != "exclusion"
        for form in proposer.forms_of(keyword.words[0])
    }
    dismissed = set(category.dismissed_suggestions.values_list("stem", flat=True))
    # A word that a dictionary knows would match already, if it were a form.
    words = [word for word in found if stems.stem(word) not in dismissed and not stems.is_known(word)]
    single = [replace(keyword, without="") for keyword in listed if len(keyword.words) == 1]
    matcher = KeywordMatcher(single, stems, index_words(words, stems))
    matched = {at for ids in matcher.word_ids for at in ids.tolist()}
    words = [word for at, word in enumerate(words) if at not in matched]
    hits = matcher_for([*map(Keyword, words)]).hits(matrix.ids, matrix.offsets)
    adds = hits[np.flatnonzero(visible & ~keyword_matches(matrix, listed))].getnnz(axis=0).tolist()
    useful = [Proposal(word, found[word], count) for word, count in zip(words, adds, strict=True) if count]
    return sorted(useful, key=lambda each: (-each.adds, each.word))[:MOST_PROPOSALS]
