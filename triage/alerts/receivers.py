from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from lexicons.readings import Reading
from triage.accounts.models import User
from triage.alerts.acknowledging import acknowledge, alerts_in, replies_among
from triage.alerts.raising import look_again, raise_alerts
from triage.alerts.scoring import marks_changed, score_entries
from triage.categories.models import Entry, State
from triage.categories.signals import (
    access_changed,
    entries_drafted,
    entries_saved,
    messages_restricted,
    urgency_marked,
)
from triage.inbox.models import Event


@receiver(entries_drafted)
def score_new_messages(entries: Sequence[Entry], readings: Sequence[Reading], **_: Any) -> None:
    score_entries(entries, readings)
    for entry, _user, _notification in replies_among(entries):
        entry.state = State.DISMISSED


@receiver(entries_saved)
def alert_on_new_messages(entries: Sequence[Entry], **_: Any) -> None:
    raise_alerts(entries)
    for _entry, user, notification in replies_among(
        [entry for entry in entries if entry.state != State.OPEN]
    ):
        acknowledge(user, alerts_in(user, notification))


@receiver(urgency_marked)
def follow_marks(user: User, message_ids: Sequence[int], **_: Any) -> None:
    marks_changed()
    entries = Entry.objects.filter(pk__in=message_ids, urgent_marked=True).select_related("message")
    raise_alerts(list(entries), by=user)
    look_again(message_ids)


@receiver(messages_restricted)
def follow_restrictions(message_ids: Sequence[int], **_: Any) -> None:
    """Cleared staff may now be the ones to call, and the shared model must forget what it learnt there."""
    look_again(message_ids)
    marked = Entry.objects.filter(pk__in=message_ids, urgent_marked__isnull=False)
    if marked.exists() or Event.objects.filter(message__in=message_ids).exists():
        marks_changed()


@receiver(access_changed)
def follow_access(**_: Any) -> None:
    look_again()
