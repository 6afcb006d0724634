"""What staff do about a sender. It all starts from a message that they may see."""

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Subquery
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from ingest.consent import journal_rules
from ingest.merging import STRICTNESS
from ingest.models import Message, Sender
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.masking import mask_numbers
from triage.categories.access.visibility import holds_on, visible_messages
from triage.categories.matrix.ledger import changing, touch
from triage.categories.models import Answer, State, Verdict
from triage.core.abilities import Can
from triage.desk.inbox.cases.grouping import tidy
from triage.desk.inbox.conflicts import Objections, Terms
from triage.desk.inbox.models import Event, Need
from triage.desk.inbox.signals import needs_ending
from triage.desk.inbox.timeline import holding_category

REVEALED = gettext_noop("number revealed")
SPAM_MARKS = [Event.Kind.SPAM, Event.Kind.REOPEN, Event.Kind.UNDO]


def sender_of(message: Message) -> Sender:
    if message.sender is None:
        raise InputError(_("This message has no sender."))
    return message.sender


def is_in_charge(user: User, message: Message) -> bool:
    """A supervisor, or someone who works the restricted case."""
    return user.can(Can.SUPERVISE) or (user.can(Can.DECIDE) and holding_category(user, message) is not None)


def reveal_number(user: User, message: Message, reason: str) -> str:
    if not user.may_see_numbers:
        raise PermissionDenied(_("Your account does not allow this."))
    number = sender_of(message).number
    audit(user, REVEALED, mask_numbers(reason), message.pk)
    return number


def set_contact_rule(user: User, message: Message, rule: str) -> None:
    """Anyone can make it stricter. Whoever set it may know of a danger that others cannot see."""
    sender = sender_of(message)
    with changing():
        sender.refresh_from_db()
        if STRICTNESS.index(rule) < STRICTNESS.index(sender.contact_rule) and not is_in_charge(user, message):
            raise PermissionDenied(_("Ask a supervisor to relax a contact rule."))
        sender.contact_rule = rule
        sender.save(update_fields=["contact_rule"])
        journal_rules(sender.pk)
        audit(user, "contact rule set", rule, message.pk)


def set_blocked(user: User, message: Message, *, blocked: bool, overwrite: bool = False) -> None:
    """Sets their waiting messages aside, or brings them back. Accepted and restricted ones stay."""
    sender = sender_of(message)
    theirs = visible_messages(user).filter(sender=sender)
    ending = list(theirs.values_list("pk", flat=True)) if blocked else []
    with changing():
        objections = Objections(user, Terms(overwrite=overwrite))
        needs_ending.send(Need, user=user, message_ids=ending, category=None, objections=objections)
        objections.check()
        sender.blocked = blocked
        sender.save(update_fields=["blocked"])
        journal_rules(sender.pk)
        if blocked:
            accepted = Verdict.objects.filter(message=OuterRef("pk"), answer=Answer.YES)
            held = holds_on("pk")
            moved = theirs.filter(~Exists(accepted), ~Exists(held), entry__state=State.OPEN)
        else:
            # What staff marked as spam stays there, unless they have taken that back since.
            marks = Event.objects.filter(message=OuterRef("pk"), kind__in=SPAM_MARKS, category=None)
            latest = Subquery(marks.order_by("-pk").values("pk")[:1])
            marked = Event.objects.filter(pk__in=theirs.values(mark=latest), kind=Event.Kind.SPAM)
            moved = theirs.filter(entry__state=State.SPAM).exclude(pk__in=marked.values("message"))
        moved_ids = list(moved.values_list("pk", flat=True))
        touch(moved_ids, state=State.SPAM if blocked else State.OPEN, unread=False)
        tidy(moved_ids)
        audit(
            user,
            gettext_noop("sender blocked") if blocked else gettext_noop("sender unblocked"),
            message_id=message.pk,
        )
