from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver
from django.http import QueryDict

from ingest.intake import Draft
from ingest.senders import hashes_for
from ingest.signals import finding_unwanted
from triage.desk.inbox.models import SavedView
from triage.governance.protection.erasure import erased_until
from triage.governance.protection.matching import mentions
from triage.governance.protection.models import Retention
from triage.governance.protection.retention import cutoff, today
from triage.governance.protection.signals import erasing_number


@receiver(erasing_number)
def forget_saved_views(number: str, **_: Any) -> None:
    """It does not say what it found, since the view may be about a restricted case."""
    for view in SavedView.objects.all():
        if mentions(view.name, number) or mentions(QueryDict(view.query).get("q", ""), number):
            view.delete()


@receiver(finding_unwanted)
def leave_out_the_forgotten(drafts: Sequence[Draft], **_: Any) -> set[str]:
    """What would be gone by now, had it come in time: erased with its sender, or past its retention."""
    erased, days = erased_until(), Retention.load().message_days
    expired = [cutoff(days, today())] if days else []
    return {
        row.fingerprint
        for address, row, *_rest in drafts
        for end in (*expired, *(erased[hashed] for hashed in hashes_for(address) if hashed in erased))
        if row.sent_at and row.sent_at <= end
    }
