"""Who may open an attachment. This is on top of the access rule, through which callers get the message.

The screen cannot see a picture or hear a voice note. So while it is on, only staff who are cleared for
a screened category open one, until they release it. The message itself is not hidden.
"""

from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from ingest.models import Attachment, Message, Position
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.visibility import clearances, held_among, holds_on, visible_messages
from triage.categories.models import Category
from triage.categories.screen.screening import screened_categories
from triage.core.request_cache import once_per_request


class Shown(NamedTuple):
    """An attachment as one user may know it."""

    attachment: Attachment
    is_locked: bool

    @property
    def is_open(self) -> bool:
        return not self.is_locked and self.attachment.state == Attachment.State.READY

    @property
    def position(self) -> Position | None:
        return None if self.is_locked else self.attachment.position


@once_per_request
def screened_by(user: User) -> list[Category]:
    """The screened categories that this user is cleared for."""
    cleared = clearances(user)
    return [each for each in screened_categories() if each in cleared] if cleared else []


def attachments_for(user: User, message: Message) -> list[Shown]:
    if not message.attached:
        return []
    # Whoever can see a held message is cleared for it.
    opens_all = screened_by(user) or not screened_categories() or held_among([message.pk])
    return [Shown(each, not (opens_all or each.released)) for each in message.attachments.all()]


def openable(user: User, message: Message, number: int) -> Attachment:
    attachment = get_object_or_404(message.attachments, number=number)
    if Shown(attachment, is_locked=False) not in attachments_for(user, message):
        raise PermissionDenied(_("Only cleared staff can open it, until they release it."))
    return attachment


def waiting_for(user: User) -> QuerySet[Message]:
    """The messages whose attachments this user should screen: urgent ones, and then the oldest.

    One that a colleague has set aside stays, since they could not open it.
    """
    if not screened_by(user):
        return Message.objects.none()
    unreleased = Attachment.objects.filter(state=Attachment.State.READY, released=False)
    waiting = visible_messages(user).filter(~Exists(holds_on("pk")), pk__in=unreleased.values("message"))
    whole = waiting.select_related("entry__place", "sender", "written_from")
    return whole.defer("entry__place__boundary", "entry__words").order_by("-entry__urgent", "pk")


def set_released(user: User, message: Message, *, released: bool) -> None:
    """A file that has not been fetched yet is left out, since nobody can have looked at it."""
    if not screened_by(user):
        raise PermissionDenied(_("Your account does not allow this."))
    ready = message.attachments.filter(state=Attachment.State.READY)
    if not ready.exists():
        raise InputError(_("This message has nothing that can be opened."))
    if ready.exclude(released=released).update(released=released):
        if released:
            audit(user, "attachments released", message_id=message.pk)
        else:
            audit(user, "attachments withheld", message_id=message.pk)
