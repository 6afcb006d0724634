"""Rules give new cases an owner, by category, place and language."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache

from triage.accounts.models import User
from triage.categories.access.visibility import held_among
from triage.categories.models import Entry
from triage.categories.scheme import with_ancestor_ids
from triage.desk.inbox.cases.grouping import cases_of, live_needs
from triage.desk.inbox.cases.owners import people_of, workable_by
from triage.desk.inbox.models import AssignmentRule, Case, Event, Outcome
from triage.desk.inbox.timeline import record
from triage.gazetteer.hierarchy import places_around


def route(message_ids: Collection[int]) -> None:
    """Call it inside `changing()`, when a case gets a category, a place or a language."""
    if not (rules := list(AssignmentRule.objects.all())):
        return
    free = cases_of(message_ids).filter(user=None, team=None, resolved_at=None)
    needs = live_needs().filter(message__entry__case__in=free).exclude(outcome=Outcome.RESOLVED)
    categories, places, languages = defaultdict(set), defaultdict(set), defaultdict(set)
    for pk, category_id in needs.values_list("message__entry__case", "category"):
        categories[pk or 0].add(category_id)
    for pk, place_id, language in Entry.objects.filter(case__in=free).values_list(
        "case", "place", "language"
    ):
        places[pk].add(place_id)
        languages[pk].add(language)
    if not (ids := sorted(categories)):
        return
    held, fitting, used = held_among(categories), with_ancestor_ids(categories), set()
    around = places_around({place_id for pk in ids for place_id in places[pk] if place_id})
    workable = cache(lambda person: workable_by(person, ids))
    people = cache(lambda key: list(people_of(key).order_by("pk")))
    for pk in ids:
        lies_in = {larger for place_id in places[pk] for larger in around.get(place_id, ())}
        for rule in rules:
            fits = (
                rule.category_id in (None, *fitting[pk])
                and rule.language in ("", *languages[pk])
                and (not rule.place_id or rule.place_id in lies_in)
            )
            if fits and (able := [person for person in people(rule.assignee) if pk in workable(person)]):
                _give(pk, _next_in_turn(rule, able, is_restricted=pk in held))
                used.add(rule)
                break
    AssignmentRule.objects.bulk_update(used, ["turns"])


def _next_in_turn(rule: AssignmentRule, people: list[User], *, is_restricted: bool) -> User:
    """Restricted cases have turns of their own. A skipped turn would show that there had been one."""
    kind = "restricted" if is_restricted else "open"
    person = next((each for each in people if each.pk > rule.turns.get(kind, 0)), people[0])
    rule.turns[kind] = person.pk
    return person


def _give(case_id: int, person: User) -> None:
    Case.objects.filter(pk=case_id).update(user=person)
    record(None, [case_id], Event.Kind.ROUTE, text=person.name)
