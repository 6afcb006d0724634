"""Who is on duty, and how each can be reached."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest import outbox
from ingest.models import Outgoing, Sender
from ingest.regional import local_zone
from ingest.senders import read_address, sender_for
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User, staff_who
from triage.categories.access.visibility import clearances
from triage.categories.models import Category
from triage.core.abilities import Can
from triage.detection.alerts.models import Channel, Contact, Shift
from triage.detection.alerts.raising import reroute

MOST_SHIFTS = 1000


def responders() -> QuerySet[User]:
    return staff_who(Can.DECIDE).select_related("contact__phone")


def contact_of(user: User) -> Contact:
    return getattr(user, "contact", None) or Contact(user=user)


def obstacles_for(users: Iterable[User]) -> dict[User, dict[Channel, str]]:
    """For each person and channel, why it cannot reach them, or "" if it can."""
    try:
        outbox.route(Sender(), purpose=Outgoing.Purpose.ALERT)
        no_gateway = ""
    except InputError as error:
        no_gateway = str(error)
    return {
        user: {Channel.SMS: _why_no_text(user) or no_gateway, Channel.EMAIL: _why_no_email(user)}
        for user in users
    }


def _why_no_text(user: User) -> str:
    phone = contact_of(user).phone
    if phone is None:
        return _("No phone number.")
    # The outbox's own reason could reveal what staff have recorded about a sender with this number.
    return _("This number takes no texts. If it sent STOP, send START.") if outbox.why_not(phone) else ""


def _why_no_email(user: User) -> str:
    if not settings.EMAIL_ENABLED:
        return _("This server sends no e-mail.")
    return "" if user.email and contact_of(user).by_email else _("No e-mail address, or switched off.")


def rota() -> QuerySet[Shift]:
    """The shifts of people who can decide, and who are cleared for the category if it is restricted."""
    is_cleared = Shift.objects.filter(category__members=F("user")).values("pk")
    return Shift.objects.filter(
        Q(category=None) | Q(category__restricted=False) | Q(pk__in=is_cleared), user__in=responders()
    ).select_related("user__contact__phone", "category")


def remove_from_duty(user: User) -> None:
    """End the shifts that they can no longer work. Someone who cannot answer at all gives up the phone."""
    user.shifts.exclude(pk__in=rota().values("pk")).delete()
    Contact.objects.filter(user=user).exclude(user__in=responders()).update(phone=None)


def on_duty(moment: datetime) -> list[Shift]:
    """The running shifts of people whom an alert can reach."""
    return _reachable([shift for shift in rota() if shift.covers(moment)])


def reachable(users: Iterable[User]) -> set[User]:
    return {user for user, obstacles in obstacles_for(users).items() if not all(obstacles.values())}


def _reachable(shifts: list[Shift]) -> list[Shift]:
    people = reachable(shift.user for shift in shifts) if shifts else set()
    return [shift for shift in shifts if shift.user in people]


def unwatched_categories(shifts: list[Shift]) -> QuerySet[Category]:
    """Returns the restricted categories that nobody on these shifts is cleared for."""
    return Category.objects.filter(restricted=True).exclude(members__in=[shift.user for shift in shifts])


def next_gap(now: datetime) -> datetime | None:
    """The first moment of the coming week at which nobody is on duty. A gap starts where a shift ends."""
    shifts, today = _reachable(list(rota())), timezone.localtime(now, local_zone())
    ends = {
        datetime.combine(today.date() + timedelta(days=days), shift.ends, today.tzinfo)
        for shift in shifts
        for days in range(8)
    }
    moments = [now, *sorted(end for end in ends if end > now)]
    return next((moment for moment in moments if not any(shift.covers(moment) for shift in shifts)), None)


def add_shift(by: User, user: User, category: Category | None, **hours: Any) -> Shift:
    if category and category.restricted and category not in clearances(user):
        raise InputError(
            _("%(name)s is not cleared for %(category)s.") % {"name": user, "category": category}
        )
    if Shift.objects.count() >= MOST_SHIFTS:
        raise InputError(_("The rota holds up to %d shifts.") % MOST_SHIFTS)
    with transaction.atomic():
        audit(by, "shift added", user.username)
        return Shift.objects.create(user=user, category=category, **hours)


def set_contact(by: User, user: User, phone: str | None = None, **fields: Any) -> None:
    """`phone` is left as it is when None, and forgotten when empty."""
    if phone and not read_address(phone).can_reply:
        raise InputError(_("This is not a phone number that can be texted."))
    with transaction.atomic():
        if phone is not None:
            fields["phone"] = sender_for(phone) if phone else None
        if phone and Contact.objects.filter(phone=fields["phone"]).exclude(user=user).exists():
            raise InputError(_("A colleague has this number. A reply must tell who sent it."))
        user.contact, _is_new = Contact.objects.update_or_create(user=user, defaults=fields)
        audit(by, "alert contact changed", user.username)
        reroute()
