"""Groups, a place's subscribers, and what waits for their digests."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from ingest.crypto import keyed_hash
from ingest.models import Sender
from ingest.senders import read_address, sender_ids
from ingest.tables.preview import Preview
from ingest.tables.reader import Table, Upload, read_table
from lexicons.errors import InputError
from lexicons.numbers import Address
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.detection.places.atlas import Site
from triage.gazetteer.hierarchy import places_within
from triage.gazetteer.models import Place
from triage.outreach.announcements.models import Group, Membership

MAX_NUMBERS_AT_ONCE = 5000
MAX_MEMBERS = 50_000  # A mailing lists them all in one transaction, which intake waits for.


class Change(NamedTuple):
    changed: int
    preview: Preview


def add_group(user: User, name: str) -> Group:
    group, is_new = Group.objects.get_or_create(place=None, name__iexact=name, defaults={"name": name})
    if not is_new:
        raise InputError(_("A group with this name exists."))
    audit(user, "group added", name)
    return group


def groups_with_sizes() -> QuerySet[Group]:
    groups = Group.objects.select_related("place__parent").defer("place__boundary", "place__parent__boundary")
    sizes = (
        Membership.objects.filter(group=OuterRef("pk")).order_by().values("group").annotate(size=Count("pk"))
    )
    return groups.annotate(size=Coalesce(Subquery(sizes.values("size")), 0))


def subscribers_of(place: Place | Site) -> Group:
    return Group.objects.get_or_create(place_id=place.id, defaults={"name": place.name})[0]


def members_of(group: Group, after: int = 0) -> QuerySet[Sender]:
    """Returns each member once, in order of id, starting above the id `after`.

    A place includes the subscribers of the places inside it. Some may have opted out: ask the outbox.
    """
    groups = Q(pk=group.pk)
    if group.place_id:
        groups |= Q(place__in=places_within(group.place_id))
    memberships = Membership.objects.filter(group__in=Group.objects.filter(groups), sender__gt=after)
    return Sender.objects.filter(pk__in=memberships.values("sender")).order_by("pk")


def add_members(
    user: User, group: Group, numbers: Sequence[str], file: Upload | None = None, *, dry_run: bool = False
) -> Change:
    """Adds every number or none, and counts those who were not members yet."""
    addresses, preview = _read(numbers, file, dry_run=dry_run)
    with transaction.atomic():
        ids = set(sender_ids(addresses).values())
        added = add_senders(group, ids)
        audit(user, "group members added", f"{group.name}: {added}")
        if dry_run:
            transaction.set_rollback(True)
    preview.counts = [(_("New members"), added), (_("Members already"), len(ids) - added)]
    return Change(added, preview)


def add_senders(group: Group, ids: set[int]) -> int:
    members = set(group.memberships.values_list("sender", flat=True))
    if (new := ids - members) and len(members) + len(new) > MAX_MEMBERS:
        raise InputError(_("A group can have at most %d members.") % MAX_MEMBERS)
    Membership.objects.bulk_create(
        (Membership(group=group, sender_id=pk) for pk in new), ignore_conflicts=True
    )
    return len(new)


def remove_members(
    user: User, group: Group, numbers: Sequence[str], file: Upload | None = None, *, dry_run: bool = False
) -> Change:
    """Counts those who were members."""
    addresses, preview = _read(numbers, file, dry_run=dry_run)
    hashes = [keyed_hash(address.number) for address in addresses]
    with transaction.atomic():
        removed, _by_model = group.memberships.filter(sender__number_hash__in=hashes).delete()
        audit(user, "group members removed", f"{group.name}: {removed}")
        if dry_run:
            transaction.set_rollback(True)
    preview.counts = [(_("Members removed"), removed)]
    return Change(removed, preview)


def _read(typed: Sequence[str], file: Upload | None, *, dry_run: bool) -> tuple[list[Address], Preview]:
    table = read_table(file, ("sender",), has_header=None) if file else Table("")
    rows = {index: cell for index, cell in enumerate(table.column("sender")) if cell}
    if len(typed) + len(rows) > MAX_NUMBERS_AT_ONCE:
        raise InputError(_("Add up to %d numbers at a time.") % MAX_NUMBERS_AT_ONCE)
    if not (typed or rows):
        raise InputError(_("A phone number is needed."))
    for position, number in enumerate(typed, 1):
        if not read_address(number).can_reply:
            raise InputError(_("Entry %d is not a phone number that can be texted.") % position)
    for index, cell in rows.items():
        if not read_address(cell).can_reply:
            raise table.error(index, _("it is not a phone number that can be texted"))
    preview = Preview.of(table, dry_run=dry_run)
    if len(rows) < len(table):
        preview.notes.append(_("Rows without a number, left out: %d.") % (len(table) - len(rows)))
    return [read_address(number) for number in (*typed, *rows.values())], preview
