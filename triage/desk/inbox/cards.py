"""Messages as the inbox shows them: highlighted, corrected, explained, and with duplicates grouped."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape

import numpy as np
from django.utils.safestring import SafeString

from ingest.models import Message
from lexicons.corpus import BOUNDARY
from lexicons.fillers import FILLERS
from lexicons.keywords import Keyword, match_spans
from lexicons.readings import corrected_text
from lexicons.words import split_words
from triage.categories.access.masking import mask_numbers, text_for
from triage.categories.access.visibility import known_categories
from triage.categories.learning.queues import implied_rows
from triage.categories.learning.search import keywords_to_highlight
from triage.categories.learning.shared_queue import SharedQueue, Suggestion
from triage.categories.matrix.arrays import BLOCK_ROWS
from triage.categories.matrix.vocabulary import stemmer, texts_of
from triage.desk.inbox.facts import Facts, facts_of
from triage.desk.inbox.selection import Found, Selection

MOST_FOLDED = 500
MOST_REASONS = 4
# A word is named only if it adds this share of what the strongest word adds to the score.
SMALLEST_SHARE = 0.15


@dataclass
class Card:
    message: Message
    ids: list[int]  # its own, then those of its repeats
    pieces: list[tuple[str, bool]]  # the text, cut where highlights start and end
    translation: str
    reading: str  # empty when nothing was corrected
    keywords: str
    facts: Facts
    repeats: bool  # Its ids are of several messages that say the same, and not of one case.
    is_below_fold: bool
    is_read: bool  # in the shared queue, which gave it an implied no in this category
    suggestions: Sequence[Suggestion]
    words_for: str = ""
    words_against: str = ""

    @property
    def highlighted(self) -> SafeString:
        parts = (
            f"<mark>{escape(piece)}</mark>" if marked else escape(piece) for piece, marked in self.pieces
        )
        return SafeString("".join(parts))

    @property
    def id_list(self) -> str:
        return ",".join(map(str, self.ids))

    @property
    def ticked(self) -> str:
        return " ".join(each.category.slug for each in self.suggestions if each.ticked)

    @property
    def listed(self) -> str:
        return " ".join(each.category.slug for each in self.suggestions if not each.ticked)


def cards_for(
    selection: Selection, found: Sequence[Found], *, fold: bool = True, highlight: Sequence[Keyword] = ()
) -> list[Card]:
    matrix, user = selection.matrix, selection.user
    folding = _cases if selection.lists_cases else _repeats
    repeats = folding(selection, found) if fold else {item.row: [item.message.pk] for item in found}
    found = [item for item in found if item.row in repeats]
    masked = [mask_numbers(item.message.text) for item in found]
    changes = [json.loads(item.message.entry.corrections) for item in found]
    translations = [mask_numbers(item.message.entry.translation) for item in found]
    keywords = highlight or _keywords_to_show(selection, found)
    all_hits = match_spans([*masked, *translations], [*changes, *[[]] * len(found)], keywords, stemmer())
    hits = all_hits[: len(found)]
    matched = [
        ", ".join({keyword.text: 1 for *_, keyword in [*own, *translated]})
        for own, translated in zip(hits, all_hits[len(found) :], strict=True)
    ]
    facts = facts_of(selection, list(repeats.values()))
    rows, category = [item.row for item in found], selection.category
    is_held = matrix.held[rows].has(category.pk) if category else matrix.held[rows].any()
    is_read = (
        implied_rows(matrix, category)[rows] if category and selection.is_ranked else [False] * len(rows)
    )
    cards = [
        Card(
            message=item.message,
            ids=repeats[item.row],
            pieces=_pieces(text_for(user, item.message.text), spans),
            translation=text_for(user, item.message.entry.translation),
            reading=corrected_text(text, changed) if changed else "",
            keywords=names if selection.category else "",
            facts=facts[item.message.pk],
            repeats=len(repeats[item.row]) > 1 and not selection.lists_cases,
            is_below_fold=bool(read or (item.keyword_match is False and not held)),
            is_read=bool(read),
            suggestions=item.suggestions,
        )
        for item, text, changed, spans, names, held, read in zip(
            found, masked, changes, hits, matched, is_held, is_read, strict=True
        )
    ]
    _explain(selection, cards, found)
    return cards


def _cases(selection: Selection, found: Sequence[Found]) -> dict[int, list[int]]:
    """For the first row of each case, the ids of all its messages that the selection holds."""
    matrix, rows = selection.matrix, np.flatnonzero(selection.mask)
    cases = matrix.case[rows]
    firsts = {int(matrix.case[item.row]) or -item.row - 1: item for item in reversed(found)}
    return {
        item.row: [item.message.pk, *matrix.message_id[rows[(cases == case) & (rows != item.row)]].tolist()]
        for case, item in firsts.items()
    }


def _repeats(selection: Selection, found: Sequence[Found]) -> dict[int, list[int]]:
    """For the first row of each set of repeats, the ids of all that the selection holds."""
    matrix = selection.matrix
    rows = [item.row for item in found]
    # Few rows share even the low bits of a key, and this sieve is far quicker than comparing whole keys.
    sieve = np.zeros(1 << 16, bool)
    sieve[matrix.fold[rows] & 0xFFFF] = True
    is_alike = np.zeros(len(matrix), bool)
    for block in (slice(first, first + BLOCK_ROWS) for first in range(0, len(matrix), BLOCK_ROWS)):
        if selection.mask[block].any():
            is_alike[block] = sieve.take(matrix.fold[block] & 0xFFFF)
    candidates = np.flatnonzero(is_alike & selection.mask)
    folds, places, holds = matrix.fold[candidates], matrix.place[candidates], matrix.held[candidates]
    repeats, seen = {}, set()
    for item in found:
        row = item.row
        if item.message.pk not in seen:
            alike = (folds == matrix.fold[row]) & (places == matrix.place[row])
            alike &= holds.equal_to(matrix.held[[row]])
            others = candidates[alike & (candidates != row)][: MOST_FOLDED - 1] if matrix.fold[row] else []
            repeats[row] = [
                item.message.pk,
                *(pk for pk in matrix.message_id[others].tolist() if pk not in seen),
            ]
            seen.update(repeats[row])
    return repeats


def with_other_suggestions(selection: Selection, found: Sequence[Found]) -> list[Found]:
    """In one category's queue: the other open categories that want each message, whoever works them."""
    others = [each for each in known_categories(selection.user) if not each.restricted]
    suggestions = SharedQueue(selection.matrix, others).suggestions(
        np.array([item.row for item in found], int)
    )
    return [
        replace(
            item, suggestions=[each for each in own if each.ticked and each.category != selection.category]
        )
        for item, own in zip(found, suggestions, strict=True)
    ]


def _keywords_to_show(selection: Selection, found: Sequence[Found]) -> list[Keyword]:
    keywords = list(selection.ranker.keywords) if selection.ranker else []
    if selection.is_shared:
        matched = {each.category for item in found for each in item.suggestions if each.keyword_match}
        theirs = (
            ranker.keywords for ranker in selection.shared_queue.panel.rankers if ranker.category in matched
        )
        keywords = [keyword for listed in theirs for keyword in listed if keyword.strength == "strong"]
    return keywords + keywords_to_highlight(selection.filters.q)


def _pieces(text: str, spans: Sequence[tuple[int, int, Keyword]]) -> list[tuple[str, bool]]:
    pieces, done = [], 0
    for start, end, _keyword in spans:
        if end > done:
            start = max(start, done)
            pieces += [(text[done:start], False), (text[start:end], True)]
            done = end
    return [*pieces, (text[done:], False)]


def _explain(selection: Selection, cards: Sequence[Card], found: Sequence[Found]) -> None:
    """Names the message's own words that moved its score most, leaving out filler words."""
    model = selection.ranker.model if selection.ranker and selection.is_ranked else None
    if model is None:
        return
    matrix, chosen = selection.matrix, []
    for item in found:
        row = item.row
        word_ids = matrix.bag_ids[matrix.bag_offsets[row] : matrix.bag_offsets[row + 1]]
        shares = model.shares(word_ids, matched=bool(item.keyword_match))
        # A corrected word is stored twice. Name it once, as it is read.
        sequence = matrix.words_of(row).tolist()
        as_read = set(
            sequence[len(sequence) - sequence[::-1].index(BOUNDARY) :] if BOUNDARY in sequence else sequence
        )
        shares[[word_id not in as_read for word_id in word_ids.tolist()]] = 0
        floor = max(SMALLEST_SHARE * np.abs(shares).max(initial=0), 1e-3)
        order = np.argsort(-shares)
        chosen.append(
            (
                word_ids[order[shares[order] > floor]].tolist(),
                word_ids[order[shares[order] < -floor]][::-1].tolist(),
            )
        )
    all_ids = list({word_id for sides in chosen for side in sides for word_id in side})
    texts = dict(zip(all_ids, texts_of(all_ids), strict=True))
    for card, sides in zip(cards, chosen, strict=True):
        shown = split_words(" ".join([card.keywords, *(piece for piece, marked in card.pieces if marked)]))
        words_for, words_against = ([texts[pk] for pk in ids if texts[pk] not in FILLERS] for ids in sides)
        card.words_for = ", ".join([word for word in words_for if word not in shown][:MOST_REASONS])
        card.words_against = ", ".join(words_against[: MOST_REASONS - 1])
