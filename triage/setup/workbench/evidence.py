"""What the messages that a user may see say about keywords: previews, records and suggestions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Q

from ingest.languages import message_languages
from lexicons.fillers import stop_words
from lexicons.keywords import Keyword
from ranking.keyword_records import KeywordRecord, keyword_records
from triage.accounts.models import User
from triage.categories.access.visibility import known_categories
from triage.categories.keywords import edited, listed_in
from triage.categories.learning.queues import wanted_rows
from triage.categories.learning.scores import keyword_matches, ranker_for, rankers_for
from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.matrix.vocabulary import matcher_for, stemmer, texts_of
from triage.categories.models import Category, Strength
from triage.categories.models import Keyword as StoredKeyword
from triage.desk.inbox.cards import Card, cards_for
from triage.desk.inbox.filters import Filters
from triage.desk.inbox.selection import Selection
from triage.setup.workbench.lists import parse_keywords

EXAMPLES = 5
CANDIDATES = 200
MOST_SUGGESTIONS = 15
SHORTEST_SUGGESTION = 3
# A word in fewer messages could identify one person.
FEWEST_MESSAGES = 3
# A suggestion is this many times as common in the category as outside it, which `and` never is.
DISTINCTNESS = 3
# The lowest share of yes among the verdicts on a suggestion's matches, with add-one smoothing.
LEAST_PRECISION = 0.25


@dataclass(frozen=True)
class Preview:
    added: int
    removed: int
    hinted: int  # those with one of the hints and no strong keyword
    hidden: int  # of those that it would add
    accepted: int  # of those that it would add or remove, or else of the hinted
    rejected: int
    examples: list[Card]
    taken_from: list[tuple[str, int]]  # what a restricting keyword would take out of other queues


@dataclass(frozen=True)
class Suggestion:
    word: str
    adds: int
    accepted: int
    judged: int


def preview_typed(user: User, category: Category, *, removal: bool, **typed: str) -> Preview:
    if removal:
        return preview(user, category, remove=[typed["text"]])
    return preview(user, category, parse_keywords(**typed))


def preview(
    user: User, category: Category, save: Sequence[Keyword] = (), remove: Sequence[str] = ()
) -> Preview:
    """What `edit_keywords` would do to the messages that the list matches."""
    selection, listed = Selection(user, Filters()), listed_in(category)
    matrix, wanted = selection.matrix, edited(listed, save, remove)
    touched = [Keyword(text) for text in (*(keyword.text for keyword in save), *remove)]
    # Only messages with these words can change, so the whole list is tried on those alone.
    rows = np.flatnonzero(selection.visible & keyword_matches(matrix, touched))
    before = keyword_matches(matrix, list(listed.values()))[rows]
    hits, saved = matcher_for(list(wanted.values())).hits(*matrix.sequences(rows)), edited({}, save, ())
    after = hits @ np.array([each.strength == "strong" for each in wanted.values()], bool)
    is_hinted = ~after & hits @ np.array([key in saved for key in wanted], bool)
    changed = rows[before != after] if (before != after).any() else rows[is_hinted]
    accepted, rejected = _verdicts(user, category, matrix, changed)
    shown = changed[np.linspace(len(changed) - 1, 0, min(EXAMPLES, len(changed)), dtype=int)]
    # A keyword does not hide what is hidden already, or what cleared staff have released.
    is_open = ~matrix.held[rows].any() & ~matrix.rejected.has(category.pk)[rows]
    hidden = rows[after & ~before & is_open & category.restricted]
    return Preview(
        added=int(np.count_nonzero(after & ~before)),
        removed=int(np.count_nonzero(before & ~after)),
        hinted=int(np.count_nonzero(is_hinted)),
        hidden=len(hidden),
        accepted=int(accepted.sum()),
        rejected=int(rejected.sum()),
        examples=cards_for(selection, selection.fetch(shown), fold=False, highlight=touched),
        taken_from=taken_from(user, [category], matrix, hidden) if category.restricted else [],
    )


def taken_from(user: User, takers: Sequence[Category], matrix: Matrix, rows: Rows) -> list[tuple[str, int]]:
    """How many of these rows each other open category has accepted or wants, most first."""
    rows = rows[~matrix.held[rows].any()]
    counts = []
    others = Category.objects.filter(restricted=False, archived=False)
    for ranker in rankers_for(others.exclude(pk__in=[each.pk for each in takers])):
        accepted, rejected = _verdicts(user, ranker.category, matrix, rows)
        theirs = accepted | (wanted_rows(matrix, ranker)[rows] & ~rejected)
        counts.append((ranker.category.name, int(np.count_nonzero(theirs))))
    return sorted((item for item in counts if item[1]), key=lambda item: -item[1])


def cost_of_restricting(user: User, categories: Sequence[Category]) -> tuple[int, list[tuple[str, int]]]:
    """What making open categories restricted would hide: in all, and from each other queue."""
    selection = Selection(user, Filters())
    matrix = selection.matrix
    hidden = np.zeros(len(matrix), bool)
    for category in (each for each in categories if not each.restricted):
        matches = keyword_matches(matrix, category.patterns())
        hidden |= (matches & ~matrix.rejected.has(category.pk)) | matrix.accepted.has(category.pk)
    rows = np.flatnonzero(selection.visible & hidden)
    return len(rows), taken_from(user, categories, matrix, rows)


def records(user: User, category: Category) -> list[KeywordRecord]:
    selection = Selection(user, Filters())
    matrix, keywords = selection.matrix, category.patterns()
    rows = np.flatnonzero(selection.visible)
    hits = matcher_for(keywords).hits(matrix.ids, matrix.offsets)[rows]
    return keyword_records(keywords, hits, *_verdicts(user, category, matrix, rows))


def suggestions(user: User, category: Category) -> list[Suggestion]:
    """Words that the model finds relevant and the list lacks, if they would move a waiting message up."""
    ranker = ranker_for(category)
    if ranker.model is None or category not in known_categories(user):
        return []
    selection = Selection(user, Filters())
    matrix, listed = selection.matrix, category.patterns()
    stems = stemmer()
    taken, beginnings = _listed_words(category)
    taken |= set(category.dismissed_suggestions.values_list("stem", flat=True))
    candidates, fillers = [], stop_words(message_languages())
    for word in texts_of(ranker.model.top_words(CANDIDATES)[0]):
        if (
            len(word) >= SHORTEST_SUGGESTION
            and word not in fillers
            and not any(map(str.isdigit, word))
            and not word.startswith(beginnings)
            and taken.isdisjoint((stems.stem(word), *stems.other_bases(word)))
        ):
            taken.add(stems.stem(word))
            candidates.append(Keyword(word))
    candidates = candidates[: 3 * MOST_SUGGESTIONS]
    hits, matches = matcher_for(candidates).hits(matrix.ids, matrix.offsets), keyword_matches(matrix, listed)
    rows = np.flatnonzero(selection.visible & ~matches)
    found = keyword_records(candidates, hits[rows], *_verdicts(user, category, matrix, rows))
    is_ours = matches | matrix.accepted.has(category.pk)
    here, elsewhere = (
        hits[side].getnnz(axis=0) / max(np.count_nonzero(side), 1)
        for side in (selection.visible & is_ours, selection.visible & ~is_ours)
    )
    useful = [
        record
        for record, is_distinct in zip(found, here >= DISTINCTNESS * elsewhere, strict=True)
        if is_distinct and record.matches >= FEWEST_MESSAGES and _precision(record) > LEAST_PRECISION
    ]
    useful.sort(key=lambda record: -_precision(record))
    return [Suggestion(r.keyword.text, r.matches, r.accepted, r.judged) for r in useful[:MOST_SUGGESTIONS]]


def _listed_words(category: Category) -> tuple[set[str], tuple[str, ...]]:
    """The keys and beginnings on this list or another. Needs come together, so `water` predicts `food`."""
    others = Q(category__archived=False) & ~Q(strength=Strength.EXCLUSION)
    listed = StoredKeyword.objects.filter(Q(category=category) | others).exclude(folded__contains=" ")
    words, keys = set(listed.values_list("folded", flat=True)), stemmer().keys
    beginnings = tuple(word[:-1] for word in words if word.endswith("*"))
    return {key for word in words if not word.endswith("*") for key in keys(word)}, beginnings


def _precision(record: KeywordRecord) -> float:
    return (record.accepted + 1) / (record.judged + 2)


def _verdicts(user: User, category: Category, matrix: Matrix, rows: Rows) -> tuple[Mask, Mask]:
    known = [category.pk] if category in known_categories(user) else []
    return matrix.accepted.has(*known)[rows], matrix.rejected.has(*known)[rows]
