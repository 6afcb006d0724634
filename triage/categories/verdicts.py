"""Labels: one for a message in a category. Having none means unknown, not "no"."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import product

from django.utils import timezone

from ingest.bulk import insert_rows
from triage.accounts.models import User
from triage.categories.access.restrictions import release, restrict
from triage.categories.access.visibility import held_among
from triage.categories.matrix.ledger import changing, mark_stale, touch
from triage.categories.models import Answer, Category, Cause, Coding, Verdict
from triage.categories.scheme import with_ancestors

# A message's id, and the ids of the categories that a coding added to it. It can be stored as JSON.
CodingStep = tuple[int, list[int]]


def set_verdicts(
    user: User | None, category: Category, message_ids: Collection[int], answer: str | None
) -> None:
    """Replace, or with no answer remove, verdicts. In a restricted category yes holds and no releases.

    Callers check what the user may see, and whether a colleague decided first.
    """
    with changing():
        Verdict.objects.filter(category=category, message__in=list(message_ids)).delete()
        if answer:
            rows = [(pk, category.pk, str(answer), user and user.pk) for pk in message_ids]
            insert_rows(Verdict, ["message_id", "category_id", "answer", "user_id"], rows)
        if category.restricted and answer == Answer.YES:
            restrict(category, message_ids, Cause.PERSON)
        elif category.restricted and answer == Answer.NO:
            release(category, message_ids)
        touch(message_ids)
        # A yes teaches the parents too, but an open one never learns from a restricted child.
        mark_stale(each.pk for each in with_ancestors(category) if each.restricted == category.restricted)


def set_coding(user: User, message_ids: Collection[int], categories: Iterable[Category]) -> list[CodingStep]:
    """Record that the user read these messages for these categories, as well as for any that they did before.

    That is an implied no wherever there is no verdict. Restricted and archived categories are left out.
    Callers check what the user may see, and give the result to `undo_coding` to take it back.
    """
    wanted = {category.pk for category in categories if not category.restricted and not category.archived}
    with changing():
        before = _codings(user, message_ids)
        steps = [(pk, sorted(wanted - known)) for pk, known in before.items() if wanted - known]
        _store_codings(user, {pk: before[pk] | wanted for pk, _ in steps}, steps)
    return steps


def undo_coding(user: User, steps: Sequence[CodingStep]) -> None:
    with changing():
        before = _codings(user, [pk for pk, _ in steps])
        _store_codings(user, {pk: before[pk] - set(added) for pk, added in steps}, steps)


def _codings(user: User, message_ids: Collection[int]) -> dict[int, set[int]]:
    codings = Coding.objects.filter(user=user, message__in=list(message_ids))
    stored = dict(codings.values_list("message", "categories"))
    return {pk: set(stored.get(pk, ())) for pk in message_ids}


def _store_codings(user: User, codings: Mapping[int, set[int]], steps: Sequence[CodingStep]) -> None:
    if not steps:
        return
    Coding.objects.filter(user=user, message__in=list(codings)).delete()
    Coding.objects.bulk_create(
        Coding(message_id=pk, user=user, categories=sorted(ids)) for pk, ids in codings.items() if ids
    )
    touch(codings)
    held = held_among(codings)  # These teach no open category, and a refit would hint at them.
    mark_stale(set().union(*(changed for pk, changed in steps if pk not in held)))


def import_labels(
    labels: Mapping[int, Collection[Category]], categories: Collection[Category], at: datetime | None = None
) -> set[int]:
    """Each message id's own categories are a yes, and the rest of `categories` a no.

    Verdicts that exist stay. Call it in the `changing()` that stores the messages, so that a
    restricted one is never seen first. Gives the messages that got a verdict.
    """
    with changing():
        known = set(Verdict.objects.filter(message__in=list(labels)).values_list("message_id", "category_id"))
        now, yes, no = at or timezone.now(), Answer.YES.value, Answer.NO.value
        accepted = {(pk, category.pk) for pk, own in labels.items() for category in own}
        pairs = product(labels, [category.pk for category in categories])
        rows = [(*pair, yes if pair in accepted else no, now) for pair in pairs if pair not in known]
        if not rows:
            return set()
        insert_rows(Verdict, ["message_id", "category_id", "answer", "at"], rows)
        for category in categories:
            if category.restricted:
                held = [pk for pk in labels if category in labels[pk] and (pk, category.pk) not in known]
                restrict(category, held, Cause.PERSON, closed=True)
        touch(labels)
        mark_stale(category.pk for category in categories)
    return {row[0] for row in rows}
