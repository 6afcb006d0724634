from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.dispatch import receiver

from triage.accounts.models import User
from triage.categories.models import Category, Entry
from triage.categories.signals import (
    access_changed,
    messages_released,
    messages_restricted,
    urgency_marked,
)
from triage.desk.inbox.models import Event
from triage.detection.alerts import raising, rota
from triage.detection.alerts.models import Notification, UrgencyFit
from triage.detection.alerts.scoring import marks_changed
from triage.governance.protection.signals import forgetting, retention_due


@receiver(urgency_marked)
def follow_marks(user: User, message_ids: Sequence[int], **_: Any) -> None:
    marks_changed()
    marked = Entry.objects.filter(pk__in=message_ids, urgent_marked=True)
    raising.raise_alerts(list(marked.values_list("pk", flat=True)), by=user)


@receiver(messages_restricted)
def follow_restrictions(message_ids: Sequence[int], **_: Any) -> None:
    """Cleared staff may now be the ones to call, and the shared model must forget what it learnt there."""
    raising.alert_on_restriction(message_ids)
    unlearn(message_ids)


@receiver(messages_released)
def follow_releases(category: Category, message_ids: Sequence[int], **_: Any) -> None:
    raising.alert_on_release(category, message_ids)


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
def follow_access(user: User, **_: Any) -> None:
    rota.remove_from_duty(user)
    raising.alert_on_access_change(user)
