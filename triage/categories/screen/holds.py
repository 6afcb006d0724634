"""Holds messages by rule: for a restricted keyword, or because the screen suspects them."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from django.db.models import Q, QuerySet

from lexicons.readings import Reading
from lexicons.words import split_words
from ranking.screen.rules import Judgement, Rules
from triage.categories.access.masking import mask_numbers
from triage.categories.access.restrictions import (
    STEP,
    SUSPICIONS,
    lift,
    restrict,
    restrict_by_rule,
    restrict_without_sharing,
)
from triage.categories.learning.scores import keyword_matches
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.id_sets import among
from triage.categories.matrix.ledger import changing, touch
from triage.categories.matrix.vocabulary import stemmer
from triage.categories.models import Answer, Category, Cause, Entry, Restriction, SpellingRule, State, Verdict
from triage.categories.screen import screening


class Finding(NamedTuple):
    message_id: int
    category: Category
    cause: Cause
    score: float
    is_urgent: bool
    is_in_translation: bool


def current_rules(
    *, with_screen: bool, with_encoder: bool = False, only: Category | None = None
) -> Rules[Category]:
    restricted = [only] if only else list(Category.objects.filter(restricted=True))
    targets = screening.targets_of(screening.screened_categories()) if restricted and with_screen else {}
    abbreviations = SpellingRule.objects.exclude(reading="").values_list("word", flat=True)
    return Rules(
        {category: category.patterns() for category in restricted},
        stemmer(),
        partial(screening.current_screen, with_encoder=with_encoder),
        targets,
        screening.threshold() if targets else 1,
        set(abbreviations) if restricted else (),
    )


def masked_texts(entries: Sequence[Entry]) -> list[str]:
    """The messages, and then the translations that some of them have."""
    texts = [entry.message.text for entry in entries] + [
        each.translation for each in entries if each.translation
    ]
    return [*map(mask_numbers, texts)]


def find_holds(rules: Rules[Category], entries: Sequence[Entry]) -> list[Finding]:
    """By the stored corrections."""
    if not rules.keywords:
        return []
    texts = masked_texts(entries)
    changes = [json.loads(entry.corrections) for entry in entries] + [[]] * (len(texts) - len(entries))
    readings = [Reading.of(split_words(text), each) for text, each in zip(texts, changes, strict=True)]
    return findings_of(rules.judge(texts, readings), entries)


def findings_of(judgement: Judgement, entries: Sequence[Entry]) -> list[Finding]:
    """The judgement is of the entries' `masked_texts`."""
    holds, scores, is_urgent = judgement
    owners = [*entries, *(entry for entry in entries if entry.translation)]
    return [
        Finding(
            owners[row].pk,
            cast(Category, category),
            Cause(cause),
            float(scores[row]),
            bool(is_urgent[row]),
            row >= len(entries),
        )
        for row, category, cause in holds
    ]


def stored_entries(message_ids: Collection[int]) -> list[Entry]:
    entries = Entry.objects.filter(pk__in=list(message_ids), state__lt=State.ERASED)
    return list(entries.select_related("message").defer("words").order_by("pk"))


def hold(findings: Sequence[Finding]) -> list[Finding]:
    """Gives those that applied. A suspicion never overrides a person, or widens who sees a held message."""
    if not findings:
        return []
    with changing():
        applied = []
        for cause in (Cause.KEYWORD, *SUSPICIONS):
            found = [each for each in findings if each.cause == cause]
            if found and cause in SUSPICIONS:
                found = without_settled(found)
            by_category: dict[Category, dict[int, float]] = defaultdict(dict)
            for each in found:
                by_category[each.category][each.message_id] = each.score
            for category, scores in by_category.items():
                if cause == Cause.SCREEN:
                    restrict(category, list(scores), cause, scores=scores)
                else:
                    restrict_by_rule(category, list(scores), cause)
            applied += found
    return applied


def without_settled(findings: Sequence[Finding]) -> list[Finding]:
    """One for each message, leaving out those that are held already or that a person has released."""
    message_ids = [each.message_id for each in findings]
    holds = Restriction.objects.filter(Q(released=True) | ~Q(cause=Cause.SENDER), message__in=message_ids)
    erased = Entry.objects.filter(pk__in=message_ids, state=State.ERASED)
    settled = {*holds.values_list("message", flat=True), *erased.values_list("pk", flat=True)}
    refused = set(
        Verdict.objects.filter(message__in=message_ids, answer=Answer.NO).values_list("message", "category")
    )
    strongest = {each.message_id: each for each in sorted(findings, key=lambda each: each.score)}
    return [
        each for pk, each in strongest.items() if pk not in settled and (pk, each.category.pk) not in refused
    ]


def hold_translation(entry: Entry, findings: Sequence[Finding]) -> None:
    """A translation is new evidence, so it can hold again what was released before anyone could read it."""
    revealed = [each for each in findings if each.is_in_translation]
    if revealed:
        with changing():
            released = Restriction.objects.filter(message=entry.pk, released=True)
            categories = [
                *released.values_list("category", flat=True),
                *(each.category.pk for each in revealed),
            ]
            Verdict.objects.filter(message=entry.pk, category__in=categories, answer=Answer.NO).delete()
            released.delete()
            hold(revealed)
            if entry.urgent_marked is None and any(each.is_urgent for each in revealed):
                touch([entry.pk], urgent=True, urgency=1)


def spelling_holds(entries: Sequence[Entry]) -> QuerySet[Restriction]:
    holds = Restriction.objects.filter(cause=Cause.SPELLING, released=False)
    return holds.filter(among([entry.pk for entry in entries], "message"))


def follow_rereading(entries: Sequence[Entry], findings: Sequence[Finding]) -> None:
    """A hold that rested on a correction goes with it, unless the screen suspects the message anyway."""
    with changing():
        still = {(each.message_id, each.category.pk) for each in findings}
        ended = set(spelling_holds(entries).values_list("message", "category")) - still
        for category in Category.objects.filter(pk__in={category_id for _pk, category_id in ended}):
            lift(category, [pk for pk, category_id in ended if category_id == category.pk])
        hold(findings)
        if ended:
            hold(find_holds(current_rules(with_screen=True), stored_entries({pk for pk, _id in ended})))


def restrict_keyword_matches(category: Category) -> None:
    """The matrix says which messages to look at, and their texts whether a keyword was only guessed."""
    matrix, rules = current_matrix(), current_rules(with_screen=False, only=category)
    is_undecided = ~matrix.held.has(category.pk) & ~matrix.rejected.has(category.pk)
    follow_ups = category.restrictions.filter(cause__in=[Cause.SENDER, *SUSPICIONS], released=False)
    is_undecided |= matrix.mask_of(follow_ups.values_list("message_id", flat=True))
    rows = np.flatnonzero(keyword_matches(matrix, rules.keywords[category]) & is_undecided)
    message_ids = matrix.message_id[rows].tolist()
    for start in range(0, len(message_ids), STEP):
        hold(find_holds(rules, stored_entries(message_ids[start : start + STEP])))


def hold_what_was_spared(released_by: Category, message_ids: Collection[int]) -> None:
    """A moved or merged category left these to the one that hid them. Now that one has let them go."""
    others = Category.objects.filter(spares_through__gte=min(message_ids)).exclude(pk=released_by.pk)
    for category in others:
        older = {pk for pk in message_ids if pk <= category.spares_through}
        older -= set(
            category.restrictions.filter(message__in=older)
            .exclude(cause=Cause.SENDER)
            .values_list("message", flat=True)
        )
        answers = dict(category.verdicts.filter(message__in=older).values_list("message", "answer"))
        restrict_without_sharing(category, [pk for pk in answers if answers[pk] == Answer.YES], Cause.PERSON)
        undecided = [pk for pk in older if answers.get(pk) in (None, Answer.UNSURE)]
        hold(find_holds(current_rules(with_screen=False, only=category), stored_entries(undecided)))
