"""Makes a group of the people who wrote the messages in a view of the inbox."""

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from ingest.models import Sender
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.visibility import unrestricted_rows
from triage.desk.inbox.filters import Filters
from triage.desk.inbox.selection import Selection
from triage.outreach.announcements import groups
from triage.outreach.announcements.models import Group

MOST_PEOPLE = 20_000


def writers_in(user: User, filters: Filters) -> QuerySet[Sender]:
    """Those with a number who wrote what the view's heading counts, apart from its restricted messages."""
    if not user.may_see_numbers:
        raise InputError(_("Making a group from a view takes the permission to see numbers."))
    selection = Selection(user, filters)
    # Even for cleared staff, since every supervisor can write to a group.
    rows = selection.mask & selection.asked_for & unrestricted_rows(selection.matrix)
    ids = np.setdiff1d(selection.matrix.sender[rows], [0])
    if len(ids) > MOST_PEOPLE:
        raise InputError(_("This view has more than %d people. Narrow it by date or place.") % MOST_PEOPLE)
    return Sender.objects.filter(pk__in=ids.tolist(), can_reply=True).exclude(number_encrypted="")


def named_groups() -> QuerySet[Group]:
    """Those that can take a view's writers. A place's subscribers asked for its news, so they cannot."""
    return Group.objects.filter(place=None)


def add_writers(user: User, filters: Filters, target: Group | str) -> tuple[Group, int]:
    """Adds them to a group, or to a new one of that name. Also gives how many were not members yet."""
    writers = writers_in(user, filters)
    with transaction.atomic():
        ids = set(writers.values_list("pk", flat=True))
        if not ids:
            raise InputError(_("Nobody in this view can be added to a group."))
        group = target if isinstance(target, Group) else _group_named(user, target, ids)
        Group.objects.filter(pk=group.pk).update(from_view=True)
        if added := groups.add_senders(group, ids):
            audit(user, "group filled from a view", f"{group.name}: {added}")
    return group, added


def _group_named(user: User, name: str, sender_ids: set[int]) -> Group:
    """A second try finds the group that the first one made. Any other group of that name is a clash."""
    made = named_groups().filter(name__iexact=name, from_view=True).first()
    if made and sender_ids <= set(made.memberships.values_list("sender", flat=True)):
        return made
    return groups.add_group(user, name)
