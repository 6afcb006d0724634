"""What a poll's on-topic replies say: choices, common terms and splits by place and by field."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from django.db.models import BigIntegerField, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from lexicons.fillers import FUNCTION_WORDS
from lexicons.readings import corrected_text
from lexicons.words import split_words
from ranking.offtopic.phrasing import PADDING
from triage.accounts.models import User
from triage.categories.access.visibility import visible_messages, visible_rows
from triage.categories.matrix.arrays import Rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.vocabulary import stemmer
from triage.fields.tables import Table, used_splits
from triage.gazetteer.models import Place
from triage.outreach.polls.models import Poll, Reply
from triage.outreach.polls.replies import visible_replies

TERMS = 20
TERM_SAMPLE = 2000


@dataclass(frozen=True)
class Tally:
    name: str
    people: int


@dataclass(frozen=True)
class PlaceResult:
    id: int | None  # None for those whose place is unknown
    name: str
    people: int
    choices: list[int]


@dataclass(frozen=True)
class Results:
    people: int
    choices: list[Tally]
    no_choice: int
    terms: list[Tally]
    places: list[PlaceResult]
    fields: list[Table]  # Each has a row for each choice, and one more if some people made none.


def results_of(user: User, poll: Poll) -> Results:
    """Each person counts once, with their latest choice. A message without a sender counts as a person."""
    answers = visible_replies(user).filter(poll=poll, off_topic=False)
    # A plain `yes` names no place, so we use the sender's last message that named one.
    placed = visible_messages(user).filter(sender=OuterRef("message__sender"), entry__place__isnull=False)
    last_place = Subquery(placed.order_by("-pk").values("entry__place")[:1])
    rows = answers.order_by("message__received_at", "pk").values_list(
        "pk",
        "message__sender",
        "choice",
        Coalesce("message__entry__place", last_place, output_field=BigIntegerField()),
    )
    votes: dict[int, tuple[int | None, int | None, int]] = {}
    for pk, sender_id, choice, place_id in rows:
        person = sender_id or -pk
        if choice is not None or person not in votes:
            votes[person] = choice, place_id, pk

    by_place: dict[int | None, Counter[int | None]] = defaultdict(Counter)
    for choice, place_id, _ in votes.values():
        by_place[place_id][choice] += 1
    names = dict(Place.objects.filter(pk__in=list(filter(None, by_place))).values_list("pk", "name"))
    places = [
        PlaceResult(
            pk, names.get(pk or 0, ""), counts.total(), [counts[at] for at in range(len(poll.choices))]
        )
        for pk, counts in by_place.items()
    ]
    overall = Counter(choice for choice, _, _ in votes.values())
    return Results(
        people=len(votes),
        choices=[Tally(name, overall[at]) for at, name in enumerate(poll.choices)],
        no_choice=overall[None],
        terms=_common_terms(answers.filter(is_bare=False)),
        places=sorted(places, key=lambda place: (place.id is None, -place.people, place.name)),
        fields=_by_field(user, poll, {pk: choice for choice, _, pk in votes.values()}),
    )


def _by_field(user: User, poll: Poll, choices: dict[int, int | None]) -> list[Table]:
    """`choices` are by the message that counts for each person."""
    matrix = current_matrix()
    readable = visible_rows(user, matrix)

    def rows_with(*wanted: int | None) -> Rows:
        return np.flatnonzero(readable & matrix.mask_of(pk for pk in choices if choices[pk] in wanted))

    options = [*range(len(poll.choices)), None]
    everyone, parts = rows_with(*options), [rows_with(each) for each in options] if poll.choices else []
    if parts and not len(parts[-1]):
        parts.pop()
    return [split.table(everyone, parts) for split in used_splits(matrix, readable)] if choices else []


def _common_terms(answers: QuerySet[Reply]) -> list[Tally]:
    """Words that two people or more used, by stem. Anything with a digit could be a phone number."""
    rows = answers.order_by("-pk").values_list(
        "pk", "message__sender", "message__text", "message__entry__corrections"
    )
    writers = defaultdict(set)
    for pk, sender_id, text, changes in rows[:TERM_SAMPLE]:
        for word in split_words(corrected_text(text, json.loads(changes))):
            writers[word].add(sender_id or -pk)
    forms, stem = defaultdict(list), stemmer().stem
    for word in sorted(writers.keys() - FUNCTION_WORDS - PADDING):
        if len(word) > 1 and not any(map(str.isdigit, word)):
            forms[stem(word)].append(word)
    terms = [
        Tally(
            max(words, key=lambda word: len(writers[word])),
            len(set().union(*map(writers.__getitem__, words))),
        )
        for words in forms.values()
    ]
    return sorted((term for term in terms if term.people > 1), key=lambda term: -term.people)[:TERMS]
