"""Labels: one for a message in a category. Having none means unknown, not "no"."""

from collections.abc import Collection, Mapping
from itertools import product

from django.utils import timezone

from ingest.bulk import insert_rows
from triage.accounts.models import User
from triage.categories.access.restrictions import release, restrict
from triage.categories.matrix.ledger import changing, mark_stale, touch
from triage.categories.models import Answer, Category, Cause, Verdict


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
        mark_stale([category.pk])


def import_labels(labels: Mapping[int, Collection[Category]], categories: Collection[Category]) -> None:
    """Each message id's own categories are a yes, and the rest of `categories` a no.

    Verdicts that exist stay. Call it in the `changing()` that stores the messages, so that a
    restricted one is never seen first.
    """
    with changing():
        known = set(Verdict.objects.filter(message__in=list(labels)).values_list("message_id", "category_id"))
        now, yes, no = timezone.now(), Answer.YES.value, Answer.NO.value
        accepted = {(pk, category.pk) for pk, own in labels.items() for category in own}
        pairs = product(labels, [category.pk for category in categories])
        rows = [(*pair, yes if pair in accepted else no, now) for pair in pairs if pair not in known]
        if not rows:
            return
        insert_rows(Verdict, ["message_id", "category_id", "answer", "at"], rows)
        for category in categories:
            if category.restricted:
                held = [pk for pk in labels if category in labels[pk] and (pk, category.pk) not in known]
                restrict(category, held, Cause.PERSON, closed=True)
        touch(labels)
        mark_stale(category.pk for category in categories)
