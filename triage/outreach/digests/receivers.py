from typing import Any
from zoneinfo import ZoneInfo

from django.db.models.signals import post_delete
from django.dispatch import receiver

from triage.core.regional import time_zone_changed
from triage.governance.protection.signals import journal_replaying
from triage.outreach.announcements.models import Group
from triage.outreach.announcements.signals import counting_digests
from triage.outreach.digests.models import Digest, OptOut
from triage.outreach.digests.news import count_carriers
from triage.outreach.digests.opting_out import hash_of, replay_opt_outs


@receiver(time_zone_changed)
def keep_local_hours(old: ZoneInfo, new: ZoneInfo, **_: Any) -> None:
    """Each digest keeps its day and hour, so none is skipped or sent twice."""
    digests = list(Digest.objects.order_by().select_for_update().only("due_at"))
    for digest in digests:
        digest.due_at = digest.due_at.astimezone(old).replace(tzinfo=new)
    Digest.objects.bulk_update(digests, ["due_at"])


@receiver(counting_digests)
def count_digests(group: Group, **_: Any) -> int:
    return count_carriers(group)


@receiver(post_delete, sender=Digest)
def keep_opt_out(instance: Digest, **_: Any) -> None:
    if instance.unsubscribed:
        OptOut.objects.get_or_create(address_hash=hash_of(instance.email), token=instance.token)


@receiver(journal_replaying)
def restore_opt_outs(**_: Any) -> None:
    replay_opt_outs()
