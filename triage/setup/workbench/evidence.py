"""What the messages that a user may see say about keywords: previews, records and suggestions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lexicons.keywords import Keyword
from ranking.keyword_records import KeywordRecord, keyword_records
from triage.accounts.models import User
from triage.categories.access.visibility import known_categories
from triage.categories.keywords import folded
from triage.categories.learning.queues import wanted_rows
from triage.categories.learning.scores import keyword_matches, ranker_for, rankers_for
from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.matrix.vocabulary import matcher_for, stemmer, texts_of
from triage.categories.models import Category
from triage.desk.inbox.cards import Card, cards_for
from triage.desk.inbox.filters import Filters
from triage.desk.inbox.selection import Selection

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
    accepted: int  # of those that it would add or remove
    rejected: int
    examples: list[Card]
    taken_from: list[tuple[str, int]]  # what a restricting keyword would take out of other queues


@dataclass(frozen=True)
class Suggestion:
    word: str
    adds: int
    accepted: int
    judged: int


def preview(user: User, category: Category, keywords: Sequence[Keyword]) -> Preview:
    """What saving these would do. A hint moves no message into the top group, so it is shown as if strong."""
    selection = Selection(user, Filters())
    matrix, typed = selection.matrix, {folded(keyword.text) for keyword in keywords}
    listed = category.patterns()
    others = [keyword for keyword in listed if folded(keyword.text) not in typed]
    tried = [Keyword(k.text, "strong" if k.strength == "hint" else k.strength) for k in keywords]
    # Only messages with the typed words can change, so the whole list is tried on those alone.
    rows = np.flatnonzero(selection.visible & keyword_matches(matrix, [Keyword(k.text) for k in keywords]))
    before = keyword_matches(matrix, listed)[rows]
    exclusions = [keyword for keyword in others if keyword.strength == "exclusion"]
    if any(keyword.strength == "exclusion" for keyword in tried):
        after = matcher_for([*others, *tried]).matches(*matrix.sequences(rows))
    else:
        after = before | (
            matcher_for([*exclusions, *tried]).matches(*matrix.sequences(rows)) if exclusions else True
        )
    changed = rows[before != after]
    accepted, rejected = _verdicts(user, category, matrix, changed)
    shown = changed[np.linspace(len(changed) - 1, 0, min(EXAMPLES, len(changed)), dtype=int)]
    return Preview(
        added=int(np.count_nonzero(after & ~before)),
        removed=int(np.count_nonzero(before & ~after)),
        accepted=int(accepted.sum()),
        rejected=int(rejected.sum()),
        examples=cards_for(
            selection, selection.fetch(shown), fold=False, highlight=[Keyword(k.text) for k in keywords]
        ),
        taken_from=taken_from(user, [category], matrix, rows[after & ~before]) if category.restricted else [],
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
    taken = {*stemmer().stems([k.words[0] for k in listed if len(k.words) == 1])}
    taken |= set(category.dismissed_suggestions.values_list("stem", flat=True))
    candidates = []
    for word in texts_of(ranker.model.top_words(CANDIDATES)[0]):
        if (
            len(word) >= SHORTEST_SUGGESTION
            and not any(map(str.isdigit, word))
            and stemmer().stem(word) not in taken
        ):
            taken.add(stemmer().stem(word))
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


def _precision(record: KeywordRecord) -> float:
    return (record.accepted + 1) / (record.judged + 2)


def _verdicts(user: User, category: Category, matrix: Matrix, rows: Rows) -> tuple[Mask, Mask]:
    known = [category.pk] if category in known_categories(user) else []
    return matrix.accepted.has(*known)[rows], matrix.rejected.has(*known)[rows]
