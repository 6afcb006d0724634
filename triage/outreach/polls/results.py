"""What a poll's answers say: choices, common terms and splits by place and by field."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import QuerySet

from ingest.languages import message_languages
from lexicons.fillers import stop_words
from lexicons.readings import corrected_text
from lexicons.words import split_words
from triage.accounts.models import User
from triage.categories.access.visibility import visible_rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.vocabulary import stemmer
from triage.fields.tables import Table, used_splits
from triage.gazetteer.models import Place
from triage.outreach.polls.asking import people_reached
from triage.outreach.polls.models import Poll, Reply
from triage.outreach.polls.replies import visible_replies
from triage.outreach.polls.standing import IS_ANSWER
from triage.outreach.polls.turnout import Turnout, rate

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
    no_choice: int
    response_rate: float | None


@dataclass(frozen=True)
class Results:
    people: int
    asked: int | None  # None if anyone may answer
    response_rate: float | None
    choices: list[Tally]
    no_choice: int
    terms: list[Tally]
    places: list[PlaceResult]
    fields: list[Table]  # Each has a row for each choice, and one more if some people made none.
    response_rates: dict[str, list[float | None]]  # for the groups of each field


def results_of(user: User, poll: Poll) -> Results:
    matrix = current_matrix()
    readable = visible_rows(user, matrix)
    turnout = Turnout(poll, matrix, readable)
    overall = Counter(person.choice for person in turnout.answered)
    tables = [turnout.table(split) for split in used_splits(matrix, readable)] if overall else []
    asked = people_reached(user, poll) if poll.audience else None
    return Results(
        people=overall.total(),
        asked=asked,
        response_rate=rate(overall.total(), asked or 0),
        choices=[Tally(name, overall[at]) for at, name in enumerate(poll.choices)],
        no_choice=overall[None],
        terms=_common_terms(visible_replies(user).filter(IS_ANSWER, poll=poll, is_bare=False)),
        places=_by_place(turnout),
        fields=[table for table, _ in tables],
        response_rates={table.field.slug: rates for table, rates in tables},
    )


def _by_place(turnout: Turnout) -> list[PlaceResult]:
    """A place where people were asked is listed even if nobody answered."""
    asked = Counter(map(turnout.place_of, turnout.people))
    made: dict[int | None, Counter[int | None]] = {pk: Counter() for pk in asked}
    for person in turnout.answered:
        made[turnout.place_of(person)][person.choice] += 1
    names = dict(Place.objects.filter(pk__in=list(filter(None, made))).values_list("pk", "name"))
    places = [
        PlaceResult(
            pk,
            names.get(pk or 0, ""),
            counts.total(),
            [counts[at] for at in range(len(turnout.poll.choices))],
            counts[None],
            rate(counts.total(), asked[pk]) if turnout.knows_who_was_asked else None,
        )
        for pk, counts in made.items()
    ]
    return sorted(places, key=lambda place: (place.id is None, -place.people, place.name))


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
    for word in sorted(writers.keys() - stop_words(message_languages())):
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
