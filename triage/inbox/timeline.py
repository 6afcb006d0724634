from collections.abc import Iterable

from django.db.models import Q, QuerySet

from ingest.models import Message
from triage.accounts.models import User
from triage.categories.access import clearances, known_categories
from triage.categories.models import Category, Restriction
from triage.inbox.models import Event


def record(
    user: User, message_ids: Iterable[int], kind: str, category: Category | None = None, text: str = ""
) -> None:
    """What is done to a restricted message stays with cleared staff, even if the message is released."""
    message_ids = list(message_ids)
    holds = Restriction.objects.filter(message__in=message_ids, released=False, category__members=user)
    holders = {} if category else dict(holds.values_list("message_id", "category_id"))
    Event.objects.bulk_create(
        Event(
            message_id=pk,
            user=user,
            kind=kind,
            category_id=category.pk if category else holders.get(pk),
            text=text,
        )
        for pk in message_ids
    )


def holding_category(user: User, message: Message) -> Category | None:
    """The restricted category through which this user sees the message, if any."""
    return clearances(user).filter(restrictions__message=message, restrictions__released=False).first()


def timeline(user: User, message: Message) -> QuerySet[Event]:
    events = message.events.filter(Q(category=None) | Q(category__in=known_categories(user)))
    return events.select_related("user", "category")
