from typing import Any
from zoneinfo import ZoneInfo

from django.dispatch import receiver

from triage.core.regional import time_zone_changed
from triage.outreach.digests.models import Digest


@receiver(time_zone_changed)
def keep_local_hours(old: ZoneInfo, new: ZoneInfo, **_: Any) -> None:
    """Each digest keeps its day and hour, so none is skipped or sent twice."""
    digests = list(Digest.objects.order_by().select_for_update().only("due_at"))
    for digest in digests:
        digest.due_at = digest.due_at.astimezone(old).replace(tzinfo=new)
    Digest.objects.bulk_update(digests, ["due_at"])
