"""Keeping one member of staff from a case, as when it is about them or their family."""

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ingest.models import Message
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access import visible_messages
from triage.categories.ledger import changing
from triage.categories.models import Bar, Category
from triage.categories.signals import access_changed
from triage.core.abilities import Can, roles_that
from triage.protection.senders import is_in_charge


def barrable_staff(user: User) -> QuerySet[User]:
    """Not oneself: someone must be left who can see the message, and lift the bar."""
    return User.objects.filter(is_active=True, role__in=roles_that(Can.READ)).exclude(pk=user.pk)


def bars_on(user: User, message: Message) -> QuerySet[Bar]:
    """A bar that was set from a hidden message would give that message away."""
    on_case = Q(message=message) | Q(sender=message.sender_id) if message.sender_id else Q(message=message)
    bars = Bar.objects.filter(on_case)
    shown = visible_messages(user).filter(pk__in=bars.values("message"))
    return bars.filter(message__in=shown).select_related("user").order_by("pk")


def require_charge(user: User, message: Message) -> None:
    if not is_in_charge(user, message):
        raise PermissionDenied(_("Only a supervisor, or staff cleared for the case, can do this."))


def bar(by: User, message: Message, user_id: int) -> Bar:
    require_charge(by, message)
    user = barrable_staff(by).filter(pk=user_id).first()
    if user is None:
        raise InputError(_("Choose another member of staff."))
    with changing():
        barred, _created = Bar.objects.get_or_create(
            user=user, message=message, defaults={"sender": message.sender}
        )
        audit(by, "staff barred", user.username, message.pk)
        access_changed.send(Category, user=user, gained=[])
    return barred


def lift_bar(by: User, barred: Bar) -> None:
    require_charge(by, barred.message)
    with changing():
        barred.delete()
        audit(by, "bar lifted", barred.user.username, barred.message_id)
        access_changed.send(Category, user=barred.user, gained=[])
