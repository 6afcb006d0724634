"""Which announcements go into which digests."""

from datetime import datetime

from django.conf import settings
from django.db.models import Q, QuerySet

from triage.detection.places.atlas import current_atlas
from triage.outreach.announcements.groups import members_of
from triage.outreach.announcements.mailings.audience import obstacles
from triage.outreach.announcements.models import Announcement, Group
from triage.outreach.digests.models import Digest


def waiting_announcements(digest: Digest, since: datetime, until: datetime) -> QuerySet[Announcement]:
    """Those that were not texted, oldest first."""
    audiences = Q(group__place__isnull=False)
    if digest.place_id:
        audiences = Q(group__place__in=_overlapping(digest.place_id))
    if digest.sender:
        own = digest.sender.groups.all()
        places = current_atlas().around(own.exclude(place=None).values_list("place", flat=True))
        audiences |= Q(group__in=own) | Q(group__place__in=places)
    waiting = Announcement.objects.filter(
        audiences, by_sms=False, created_at__gte=since, created_at__lt=until
    )
    return waiting.select_related("group").order_by("pk")


def count_carriers(group: Group) -> int:
    """The digests that would carry an announcement to this group, and that can be sent."""
    audiences = Q(sender__in=members_of(group))
    if group.place_id:
        audiences |= Q(place=None) | Q(place__in=_overlapping(group.place_id))
    digests = list(
        Digest.objects.filter(audiences, paused=False, unsubscribed=False).select_related("sender")
    )
    unreachable = obstacles([each.sender for each in digests if each.sender])
    return sum(
        each.sender_id not in unreachable if each.sender else settings.EMAIL_ENABLED for each in digests
    )


def _overlapping(place_id: int) -> set[int]:
    """The place, those around it and those inside it."""
    atlas = current_atlas()
    inside = atlas.within(atlas.sites[place_id]) if place_id in atlas.sites else []
    return atlas.around([place_id]) | {site.id for site in inside}
