"""Keeping one member of staff from a case, as when it is about them or their family."""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from ingest.models import Message
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User, staff_who
from triage.categories.access.visibility import clearances, visible_messages
from triage.categories.matrix.ledger import changing
from triage.categories.models import Bar, Category, Restriction, State
from triage.categories.signals import access_changed
from triage.core.abilities import Can
from triage.governance.protection.models import FormerHold
from triage.governance.protection.senders import is_in_charge


def barrable_staff(user: User) -> QuerySet[User]:
    """Users cannot bar themselves, because someone must still see the message and lift the bar."""
    return staff_who(Can.READ).exclude(pk=user.pk)


def known_bars(user: User, bars: QuerySet[Bar]) -> QuerySet[Bar]:
    """A bar is as secret as the message that it was set from, even after that message has been erased."""
    shown = visible_messages(user).filter(pk__in=bars.values("message"))
    holds = FormerHold.objects.filter(bar=OuterRef("pk"))
    was_theirs = Q(Exists(holds.filter(category__in=clearances(user))))
    if user.can(Can.SUPERVISE):
        was_theirs |= ~Q(Exists(holds))
    is_barred = Exists(Bar.objects.filter(user=user, sender=OuterRef("sender")))
    return bars.filter(
        Q(message__in=shown) | (Q(message__entry__state=State.ERASED) & was_theirs & ~is_barred)
    )


def bars_on(user: User, message: Message) -> QuerySet[Bar]:
    on_case = Q(message=message) | Q(sender=message.sender_id) if message.sender_id else Q(message=message)
    return known_bars(user, Bar.objects.filter(on_case)).select_related("user").order_by("pk")


def former_bars(user: User, message: Message) -> list[Bar]:
    """For staff who are not in charge of this message: bars from the sender's erased restricted cases."""
    former = Bar.objects.filter(sender=message.sender_id or 0, former_holds__category__members=user)
    return list(bars_on(user, message).filter(pk__in=former)) if former.exists() else []


def detach_bars(message_ids: Collection[int]) -> None:
    """Call it before these messages are erased. Their bars stay with the person, if there is one."""
    bars = Bar.objects.filter(message__in=message_ids)
    bars.filter(sender=None).delete()
    holds = Restriction.objects.filter(message__bars__in=bars, released=False)
    FormerHold.objects.bulk_create(
        FormerHold(bar_id=bar_id, category_id=category_id)
        for bar_id, category_id in holds.values_list("message__bars", "category")
    )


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
    """The bar must be one of `known_bars`, which has checked who was in charge of an erased message."""
    if barred.message.entry.state != State.ERASED:
        require_charge(by, barred.message)
    with changing():
        if barred.former_holds.exists():
            audit(by, "bar lifted")  # No restriction is left to hide the event, so it names no one.
        else:
            audit(by, "bar lifted", barred.user.username, barred.message_id)
        barred.delete()
        access_changed.send(Category, user=barred.user, gained=[])
