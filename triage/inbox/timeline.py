from collections.abc import Iterable

from django.db.models import Q, QuerySet

from ingest.models import Message
from triage.accounts.models import User
from triage.categories.access import clearances, known_categories
from triage.categories.models import Category
from triage.inbox.models import Event


def record(
    user: User, message_ids: Iterable[int], kind: str, category: Category | None = None, text: str = ""
) -> None:
    Event.objects.bulk_create(
        Event(message_id=pk, user=user, kind=kind, category=category, text=text) for pk in message_ids
    )


def holding_category(user: User, message: Message) -> Category | None:
    """The restricted category through which this user sees the message, if any."""
    return clearances(user).filter(restrictions__message=message, restrictions__released=False).first()


def add_note(user: User, message: Message, text: str) -> None:
    """A note written on a restricted message stays restricted, even if the message is released."""
    record(user, [message.pk], Event.Kind.NOTE, holding_category(user, message), text)


def timeline(user: User, message: Message) -> QuerySet[Event]:
    events = message.events.filter(Q(category=None) | Q(category__in=known_categories(user)))
    return events.select_related("user", "category")
