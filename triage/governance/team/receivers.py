from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from triage.accounts.audit import events_logged
from triage.accounts.models import AuditEvent, User
from triage.categories.models import Category
from triage.categories.signals import access_changed
from triage.core.abilities import Can
from triage.governance.team.audit_log import stamp
from triage.governance.team.models import AccessNotice
from triage.governance.team.notices import announce, secrets_open_to


@receiver(events_logged)
def stamp_events(events: Sequence[AuditEvent], **_: Any) -> None:
    stamp(events)


@receiver(access_changed)
def announce_access(
    user: User, gained: Sequence[Category], lost: Sequence[Category] = (), by: User | None = None, **_: Any
) -> None:
    announce(AccessNotice.Kind.CLEARED, gained, by, user)
    if user.can(Can.TAKE_REFERRALS):
        announce(AccessNotice.Kind.PARTNER, secrets_open_to(user), by, user)
    # Otherwise an admin could first take everyone's clearance away, and leave nobody to be told.
    AccessNotice.objects.bulk_create(
        AccessNotice(recipient=user, kind=AccessNotice.Kind.UNCLEARED, category=category, by=by)
        for category in lost
        if category.restricted and by != user
    )
