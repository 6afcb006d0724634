"""What staff add in their own words: translations, reports that came another way, and needs passed on."""

from django.http import Http404
from django.utils.translation import gettext as _

from ingest.intake import Incoming, store
from ingest.models import Message
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.holds import current_rules, find_holds, hold_translation
from triage.categories.ledger import changing
from triage.categories.masking import mask_numbers, text_for
from triage.categories.models import Answer, Category, Cause, Entry, Restriction, State
from triage.categories.rereading import reread_later
from triage.categories.restrictions import restrict
from triage.categories.screening import screened_categories
from triage.categories.signals import message_translated
from triage.categories.sweeps import sweep_later
from triage.categories.verdicts import set_verdicts
from triage.inbox.cases import open_cases
from triage.inbox.models import Event
from triage.inbox.timeline import holding_category, record


def translate(user: User, message: Message, translation: str) -> None:
    """Its words join the message's own, for search and for keywords."""
    if translation == text_for(user, message.entry.translation):
        return  # Saved as it was shown, which must not put the mask in place of a number.
    message.entry.translation = translation
    # It is screened before it is saved, so that nobody sees it first. Workers add the encoder and spelling.
    findings = find_holds(current_rules(with_screen=True), [message.entry])
    with changing():
        if not Entry.objects.filter(pk=message.pk, state__lt=State.ERASED).update(translation=translation):
            raise Http404
        record(user, [message.pk], Event.Kind.TRANSLATE)
        hold_translation(message.entry, findings)
        reread_later([message.pk])
        if screened_categories():
            sweep_later(first_id=message.pk, last_id=message.pk)
        message_translated.send(Entry, user=user, entry=message.entry)


def type_in(
    user: User, text: str, sender: str = "", place: str = "", category: Category | None = None
) -> int:
    """A report that came by phone or on paper is triaged like any other. Returns its id."""
    with changing():
        if sender:
            # The new message would show that number's conversation, or vanish if it has a restricted case.
            if not user.may_see_numbers:
                raise InputError(_("Linking a report to a phone number takes the permission to see numbers."))
            audit(user, "number looked up")
        (stored,) = store(None, [Incoming(text=text, sender=sender, place=place)], source="staff")
        record(user, [stored.id], Event.Kind.TYPE_IN)
        if category and category.restricted:
            restrict(category, [stored.id], Cause.PERSON)
        elif category:
            set_verdicts(user, category, [stored.id], Answer.YES)
            open_cases(category, [stored.id])
    return stored.id


def pass_on_need(user: User, message: Message, category: Category, need: str) -> int:
    """Gives an open category the need in a restricted message, with no sender and no link back."""
    source = holding_category(user, message)
    if source is None or category.restricted:
        raise InputError(_("A need is passed on from a restricted message to an open category."))
    with changing():
        need_id = type_in(user, mask_numbers(need), category=category)
        # Who wrote it would say where it came from.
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
