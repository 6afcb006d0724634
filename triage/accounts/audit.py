from triage.accounts.models import AuditEvent, User


def audit(user: User | None, action: str, detail: str = "", message_id: int | None = None) -> None:
    """Log a sensitive act. `detail` must hold no message text and no number."""
    AuditEvent.objects.create(user=user, action=action, detail=detail, message_id=message_id)
