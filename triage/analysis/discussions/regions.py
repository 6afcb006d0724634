"""Regions that staff draw, move or name."""

from django.db import transaction
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from ranking.discussions.regions import score_of
from triage.accounts.models import User
from triage.analysis.discussions.blocks import load_graph
from triage.analysis.discussions.models import Chat, Region
from triage.core.errors import ConflictError

MAX_LINES = 1000


def save_region(user: User, region: Region) -> Region:
    chat, start, end = region.chat, region.start, region.end
    if not 1 <= start < end <= chat.size:
        raise InputError(_("A region needs two lines or more, all within the chat."))
    if end - start >= MAX_LINES:
        raise InputError(_("A region can have at most %d lines.") % MAX_LINES)
    region.score, region.edited_by = score_of(load_graph(chat, start, end)), user
    with transaction.atomic():
        Chat.objects.select_for_update().only("pk").filter(pk=chat.pk).first()  # One edit at a time.
        if other := chat.regions.exclude(pk=region.pk).filter(start__lte=end, end__gte=start).first():
            raise ConflictError(
                _("Lines %(start)d to %(end)d are already a region. Change or remove that one first.")
                % {"start": other.start, "end": other.end}
            )
        region.save()
    return region
