"""An admin can get into any restricted category, but its cleared staff are always told."""

from collections.abc import Iterable

from django.db.models import QuerySet

from triage.accounts.models import User
from triage.categories.access.visibility import clearances
from triage.categories.models import Category
from triage.desk.referrals.sharing import LIVE
from triage.governance.team.models import AccessNotice


def announce(kind: str, categories: Iterable[Category], by: User | None, person: User | None = None) -> None:
    """Tells everyone cleared for these categories, except whoever did it and whoever was just cleared."""
    AccessNotice.objects.bulk_create(
        AccessNotice(recipient=member, kind=kind, category=category, person=person, by=by)
        for category in categories
        if category.restricted
        for member in category.members.all()
        if member != by and not (member == person and kind == AccessNotice.Kind.CLEARED)
    )


def secrets_open_to(user: User) -> Iterable[Category]:
    """The restricted categories that this login reads from: by clearance or, for a partner, by referral."""
    if not (user.team and user.team.is_partner):
        return clearances(user)
    return Category.objects.filter(
        restrictions__released=False,
        restrictions__message__referrals__partner=user.team,
        restrictions__message__referrals__status__in=LIVE,
    ).distinct()


def notices_for(user: User) -> QuerySet[AccessNotice]:
    return AccessNotice.objects.filter(recipient=user).select_related("category", "person", "by")
