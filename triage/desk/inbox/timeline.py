from collections.abc import Iterable

from django.db.models import Q, QuerySet

from ingest.bulk import insert_rows
from ingest.models import Message
from triage.accounts.models import User
from triage.categories.access.visibility import known_categories
from triage.categories.models import Category, deciding_holds
from triage.desk.inbox.models import Event


def record(
    user: User | None, message_ids: Iterable[int], kind: str, category: Category | None = None, text: str = ""
) -> None:
    """What is done to a restricted message stays with cleared staff, even if the message is released."""
    message_ids = list(message_ids)
    holders = {} if category or not message_ids else _holders(user, message_ids)
    insert_rows(
        Event,
        ["message_id", "user_id", "kind", "category_id", "text"],
        [
            (pk, user and user.pk, str(kind), category.pk if category else holders.get(pk), str(text))
            for pk in message_ids
        ],
    )


def _holders(user: User | None, message_ids: list[int]) -> dict[int, int]:
    """For each restricted one, a category that holds it: one of the user's own, if they have any."""
    is_own = Q(category__in=user.categories.all()) if user else Q(pk=0)
    holds = deciding_holds().filter(message__in=message_ids).annotate(is_own=is_own)
    return dict(holds.order_by("is_own", "-category").values_list("message", "category"))


def holding_category(user: User, message: Message) -> Category | None:
    """The restricted category through which this user sees the message, if any."""
    holds = deciding_holds().filter(message=message, category__members=user).select_related("category")
    return next((hold.category for hold in holds.order_by("category")), None)


def known_events(user: User, message_ids: Iterable[int]) -> QuerySet[Event]:
    is_known = Q(category=None) | Q(category__in=known_categories(user))
    return Event.objects.filter(is_known, message__in=list(message_ids)).select_related("user", "category")


def timeline(user: User, message: Message) -> QuerySet[Event]:
    return known_events(user, [message.pk])
