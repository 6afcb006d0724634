"""Raises an alert once for each urgent message, and again when there is someone new to call."""

from collections.abc import Collection

from django.utils import timezone

from ingest.bulk import insert_rows
from ingest.models import Message
from triage.accounts.models import User
from triage.alerts.models import Alert
from triage.categories.models import Entry, State
from triage.core.wakeups import wake


def raise_alerts(entries: Collection[Entry], by: User | None = None) -> None:
    """For those that are urgent. Imported history alerts nobody."""
    now = timezone.now()
    rows = [
        (entry.pk, now, by and by.pk, now)
        for entry in entries
        if entry.urgent and entry.state == State.OPEN and entry.message.source != Message.Source.IMPORT
    ]
    if rows:
        insert_rows(Alert, ["message_id", "raised_at", "raised_by_id", "due_at"], rows, skip_conflicts=True)
        wake("alerts.call_people")


def look_again(message_ids: Collection[int] | None = None) -> None:
    """Open alerts that had nobody left to call get another turn, since who can be called has changed."""
    parked = Alert.objects.open().filter(due_at=None)
    if message_ids is not None:
        parked = parked.filter(pk__in=list(message_ids))
    if parked.update(due_at=timezone.now()):
        wake("alerts.call_people")
