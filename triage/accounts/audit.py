from collections.abc import Collection, Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import Model
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext_noop

from triage.accounts.models import AuditEvent, User

VIEWED = gettext_noop("restricted message seen")
SAME_VIEW = timedelta(hours=1)

# Sent with one user's `events` before they commit, so that `team` can record how secret they are.
events_logged = Signal()


def audit(user: User | None, action: str, detail: str = "", message_id: int | None = None) -> None:
    """Log a sensitive act. `detail` must hold no message text and no number."""
    audit_each(user, action, detail, [message_id])


def audit_each(user: User | None, action: str, detail: str, message_ids: Iterable[int | None]) -> None:
    if events := [AuditEvent(user=user, action=action, detail=detail, message_id=pk) for pk in message_ids]:
        with transaction.atomic(savepoint=False):
            events_logged.send(AuditEvent, events=AuditEvent.objects.bulk_create(events))


def delete_and_audit(user: User, row: Model, action: str, detail: str) -> None:
    with transaction.atomic():
        audit(user, action, detail)
        row.delete()


def audit_views(user: User, message_ids: Collection[int]) -> None:
    """Log that restricted messages were shown, once an hour for each however often the page loads."""
    if message_ids:
        lately = AuditEvent.objects.filter(user=user, action=VIEWED, at__gt=timezone.now() - SAME_VIEW)
        logged = set(lately.filter(message_id__in=message_ids).values_list("message_id", flat=True))
        audit_each(user, VIEWED, "", (pk for pk in message_ids if pk not in logged))
