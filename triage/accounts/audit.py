from collections.abc import Collection
from datetime import timedelta

from django.utils import timezone

from triage.accounts.models import AuditEvent, User

VIEWED = "restricted message seen"
SAME_VIEW = timedelta(hours=1)


def audit(user: User | None, action: str, detail: str = "", message_id: int | None = None) -> None:
    """Log a sensitive act. `detail` must hold no message text and no number."""
    AuditEvent.objects.create(user=user, action=action, detail=detail, message_id=message_id)


def audit_views(user: User, message_ids: Collection[int]) -> None:
    """Log that restricted messages were shown, once an hour for each however often the page loads."""
    if message_ids:
        lately = AuditEvent.objects.filter(user=user, action=VIEWED, at__gt=timezone.now() - SAME_VIEW)
        logged = set(lately.filter(message_id__in=message_ids).values_list("message_id", flat=True))
        AuditEvent.objects.bulk_create(
            AuditEvent(user=user, action=VIEWED, message_id=pk) for pk in message_ids if pk not in logged
        )
