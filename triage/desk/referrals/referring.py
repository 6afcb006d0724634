"""Handing a case to a partner agency, and the partner's answer."""

from collections.abc import Collection
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from ingest.models import Message, Sender
from lexicons.errors import InputError
from triage.accounts.audit import audit, audit_views
from triage.accounts.models import Team, User
from triage.categories.access.masking import mask_numbers
from triage.categories.access.visibility import clearances, holds_on, known_categories
from triage.categories.matrix.ledger import changing
from triage.categories.models import Bar, Category, State
from triage.core.errors import ConflictError
from triage.desk.inbox.cases import default_due, set_outcome
from triage.desk.inbox.models import Case, Event, Outcome
from triage.desk.inbox.timeline import holding_category, record
from triage.desk.referrals.models import Referral, Shared

Status = Referral.Status
LIVE = [Status.WAITING, Status.ACCEPTED]


def refer(
    user: User, message: Message, category: Category, partner: Team, shared: Collection[str], **notes: str
) -> Referral:
    """`notes` are the note for the partner and, for a restricted message, the ground and a note on it."""
    with changing():
        holder = holding_category(user, message)
        if not holder:
            notes = {"note": notes["note"]}
        elif not (notes["ground"] and notes["ground_note"]):
            raise InputError(_("Record the sender's consent, or the ground for going without it."))
        if Shared.NUMBER in shared:
            if not user.may_see_numbers:
                raise InputError(_("Sharing a phone number takes the permission to see numbers."))
            if message.sender and message.sender.contact_rule == Sender.ContactRule.NEVER:
                raise InputError(_("The sender must not be contacted."))
        for earlier in message.referrals.filter(category=category, partner=partner, status__in=LIVE):
            if not earlier.is_suspended:
                raise ConflictError(_("This message is already with %s.") % partner.name)
            settle(user, earlier, Status.WITHDRAWN)
        set_outcome(user, category, [message.pk], Outcome.REFERRED)
        record(user, [message.pk], Event.Kind.REFER, holder or category, partner.name)
        fields = sorted(set(shared))
        audit(
            user,
            "message referred",
            f"{partner.name}: {', '.join(fields)} {notes.get('ground', '')}",
            message.pk,
        )
        return Referral.objects.create(
            message=message, category=category, partner=partner, referred_by=user, shared=fields, **notes
        )


def referrals_of(user: User, message: Message) -> QuerySet[Referral]:
    """For staff who see the message. One made while it was restricted stays with cleared staff."""
    is_cleared = Exists(message.restrictions.filter(category__in=clearances(user)))
    referrals = Referral.objects.filter(Q(ground="") | is_cleared, message=message)
    return referrals.filter(category__in=known_categories(user)).select_related("partner", "category")


def referrals_to(user: User) -> QuerySet[Referral]:
    """All that a partner sees. A message that was restricted after its referral is hidden again."""
    holds = holds_on("message")
    bars = Bar.objects.filter(
        Q(message=OuterRef("message")) | Q(sender=OuterRef("message__sender")), user=user
    )
    return Referral.objects.filter(
        ~Q(ground="") | ~Exists(holds),
        ~Exists(bars),
        partner=user.team_id or 0,
        status__in=LIVE,
        message__entry__state__lt=State.ERASED,
    ).select_related("category", "message__entry__place", "message__sender")


def shared_fields(user: User, referral: Referral) -> dict[str, Any]:
    """The referral as its partner gets it."""
    message = referral.message
    show = str if Shared.NUMBER in referral.shared else mask_numbers
    fields: dict[str, Any] = {
        Shared.TEXT: show(message.text),
        Shared.TRANSLATION: show(message.entry.translation),
        Shared.PLACE: show(str(message.entry.place or message.place)),
        Shared.RECEIVED_AT: message.received_at,
        Shared.NUMBER: message.sender.number if message.sender else "",
    }
    if referral.ground:
        audit_views(user, [message.pk])
    about = {
        "id": referral.pk,
        "at": referral.at,
        "status": referral.status,
        "category": referral.category.name,
    }
    return about | {"note": show(referral.note)} | {name: fields[name] for name in referral.shared}


def withdraw_all(user: User, message_ids: Collection[int], category: Category | None) -> str | None:
    """Withdraws the referrals of cases that are ending, and gives a warning of those that the user may see.

    A referral in a restricted category is left to those who are cleared for it.
    """
    live = Referral.objects.filter(message__in=message_ids, status__in=LIVE)
    live = live.filter(category=category) if category else live.filter(category__in=known_categories(user))
    partners = set()
    for referral in live.select_related("message", "partner", "category"):
        if referral in referrals_of(user, referral.message):
            partners.add(referral.partner.name)
        settle(user, referral, Status.WITHDRAWN)
    if not partners:
        return None
    # The inbox knows this warning by its last sentence, which its template repeats.
    ending = _("Going on withdraws the referral, and Undo does not send it again.")
    return f"{_('This was referred to %s.') % ', '.join(sorted(partners))} {ending}"


def update_due_times(message_ids: Collection[int]) -> None:
    """A case that a partner has accepted is ours again, and due, while a restriction hides it from them."""
    accepted = Referral.objects.filter(message__in=message_ids, status=Status.ACCEPTED)
    for referral in accepted.filter(ground="").select_related("message", "category"):
        same = {"message": referral.message_id, "category": referral.category}
        case = Case.objects.filter(outcome=Outcome.REFERRED, **same)
        if all(each.is_suspended for each in accepted.filter(**same)):
            case.filter(due_at=None).update(due_at=default_due(referral.category))
        else:
            case.update(due_at=None)


def settle(user: User, referral: Referral, status: Referral.Status) -> None:
    """The case stays due until a partner accepts, and is ours again when none has it."""
    kinds = {
        Status.ACCEPTED: Event.Kind.TAKE_REFERRAL,
        Status.DECLINED: Event.Kind.DECLINE_REFERRAL,
        Status.WITHDRAWN: Event.Kind.WITHDRAW_REFERRAL,
    }
    with changing():
        if (
            not Referral.objects.filter(pk=referral.pk, status__in=LIVE)
            .exclude(status=status)
            .update(status=status)
        ):
            return
        holds = Category.objects.filter(restrictions__message=referral.message_id)
        seen_in = holds.first() if referral.ground else referral.category
        record(user, [referral.message_id], kinds[status], seen_in, referral.partner.name)
        same = {"message": referral.message_id, "category": referral.category}
        case = Case.objects.filter(outcome=Outcome.REFERRED, **same)
        if status == Status.ACCEPTED:
            case.update(due_at=None)
        elif case.exists() and not Referral.objects.filter(status__in=LIVE, **same).exists():
            set_outcome(user, referral.category, [referral.message_id], Outcome.NEEDS_ACTION)
