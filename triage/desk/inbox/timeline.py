from collections.abc import Iterable

from django.db.models import Q, QuerySet

from ingest.bulk import insert_rows
from ingest.models import Message
from triage.accounts.models import User
from triage.categories.access.visibility import known_categories
from triage.categories.models import Category, Restriction, deciding_holds
from triage.desk.inbox.models import Event


def record(
    user: User, message_ids: Iterable[int], kind: str, category: Category | None = None, text: str = ""
) -> None:
    """What is done to a restricted message stays with cleared staff, even if the message is released."""
    message_ids = list(message_ids)
    holders = (
        {} if category else {hold.message_id: hold.category_id for hold in _own_holds(user, message_ids)}
    )
    insert_rows(
        Event,
        ["message_id", "user_id", "kind", "category_id", "text"],
        [
            (pk, user.pk, str(kind), category.pk if category else holders.get(pk), str(text))
            for pk in message_ids
        ],
    )


def _own_holds(user: User, message_ids: list[int]) -> QuerySet[Restriction]:
    holds = deciding_holds().filter(message__in=message_ids, category__members=user)
    return holds.order_by("category__name")


def holding_category(user: User, message: Message) -> Category | None:
    """The restricted category through which this user sees the message, if any."""
    return next((hold.category for hold in _own_holds(user, [message.pk])), None)


def timeline(user: User, message: Message) -> QuerySet[Event]:
    events = Event.objects.filter(Q(category=None) | Q(category__in=known_categories(user)), message=message)
    return events.select_related("user", "category")
