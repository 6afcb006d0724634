from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.dispatch import receiver

from lexicons.readings import Reading
from triage.accounts.models import User
from triage.alerts.acknowledging import acknowledge, alerts_in, replies_among
from triage.alerts.models import Notification, UrgencyFit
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
from triage.protection.signals import forgetting, retention_due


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
    unlearn(message_ids)


@receiver(forgetting)
def unlearn(message_ids: Sequence[int], **_: Any) -> None:
    """If any of them may have taught the model, its words are hidden now, and it is fitted again."""
    marked = Entry.objects.filter(pk__in=message_ids, urgent_marked__isnull=False)
    if marked.exists() or Event.objects.filter(message__in=message_ids).exists():
        UrgencyFit.objects.update(words=[])
        marks_changed()


@receiver(retention_due)
def forget_old_notifications(cutoff: datetime, **_: Any) -> None:
    for notification in list(Notification.objects.filter(created_at__lt=cutoff)):
        notification.delete()


@receiver(access_changed)
def follow_access(**_: Any) -> None:
    look_again()
