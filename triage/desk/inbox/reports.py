"""What staff add in their own words: reports that came another way, and needs passed on."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from ingest.intake import Incoming, store
from ingest.models import Message
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.masking import mask_numbers
from triage.categories.access.restrictions import restrict
from triage.categories.matrix.ledger import changing
from triage.categories.models import Answer, Category, Cause, Restriction
from triage.categories.verdicts import set_verdicts
from triage.desk.inbox.cases.needs import create_needs
from triage.desk.inbox.models import Event
from triage.desk.inbox.timeline import holding_category, record


def type_in(
    user: User,
    text: str,
    sender: str = "",
    place: str = "",
    category: Category | None = None,
    fields: Mapping[str, str] | None = None,
) -> int:
    """A report that came by phone or on paper is triaged like any other. Returns its id."""
    with changing():
        if sender:
            # The new message would show that number's conversation, or be hidden if that number has a hold.
            if not user.may_see_numbers:
                raise InputError(_("Linking a report to a phone number takes the permission to see numbers."))
            audit(user, "number looked up")
        (stored,) = store(
            None, [Incoming(text=text, sender=sender, place=place, fields=fields)], source="staff"
        )
        record(user, [stored.id], Event.Kind.TYPE_IN)
        if category and category.restricted:
            restrict(category, [stored.id], Cause.PERSON)
        elif category:
            set_verdicts(user, category, [stored.id], Answer.YES)
            create_needs(category, [stored.id])
    return stored.id


def pass_on_need(user: User, message: Message, category: Category, need: str) -> int:
    """Gives an open category the need in a restricted message, with no sender and no link back."""
    source = holding_category(user, message)
    if source is None or category.restricted:
        raise InputError(_("A need is passed on from a restricted message to an open category."))
    with changing():
        need_id = type_in(user, mask_numbers(need), category=category)
        # Naming the author would reveal that it came from a restricted message.
        Event.objects.filter(message=need_id).delete()
        category.verdicts.filter(message=need_id).update(user=None)
        # Cleared staff chose these words, so no keyword of theirs hides them again.
        Restriction.objects.bulk_create(
            Restriction(message_id=need_id, category=cleared, cause=Cause.PERSON, released=True)
            for cleared in user.categories.filter(restricted=True)
        )
        record(user, [message.pk], Event.Kind.PASS_ON, source, f"{category.name}: {need}")
        audit(user, "need passed on", category.name, message.pk)
    return need_id
