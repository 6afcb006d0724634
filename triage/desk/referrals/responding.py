"""What a partner says of a referral, and what staff answer."""

from django.utils.translation import gettext as _

from triage.accounts.models import User
from triage.categories.matrix.ledger import changing, touch
from triage.core.errors import ConflictError, ObjectionError
from triage.desk.inbox.conflicts import Terms, stale_reason
from triage.desk.inbox.models import Event, Need, Outcome
from triage.desk.referrals.models import Referral
from triage.desk.referrals.referring import log, needs_of, settle
from triage.desk.referrals.sharing import Status
from triage.desk.referrals.telling import tell_later

Kind = Event.Kind


def check_fresh(user: User, referral: Referral, terms: Terms) -> None:
    """Before a referral ends. A partner's version counts only the lines that they share with us."""
    if terms.versions and not terms.overwrite:
        newer = referral.events.filter(pk__gt=terms.versions[referral.pk]).exclude(user=user)
        if event := newer.last():
            raise ObjectionError(stale_reason(event), _("Use mine"), [])


def require_live(referral: Referral) -> None:
    referral.refresh_from_db(fields=["status"])
    if not referral.is_live:
        raise ConflictError(_("This referral has ended."))


def _tell_the_owner(referral: Referral) -> None:
    if referral.message.entry.case:
        touch([referral.message_id], unread=True)


def answer(user: User, referral: Referral, terms: Terms, *, accept: bool, text: str = "") -> None:
    with changing():
        require_live(referral)
        if not accept:
            check_fresh(user, referral, terms)
        if text:
            log(user, [referral], Kind.PROGRESS if accept else Kind.NOTE, text)
        if accept:
            settle(user, referral, Status.ACCEPTED)
            return
        settle(user, referral, Status.DECLINED)
        _tell_the_owner(referral)


def write(user: User, referral: Referral, kind: str, text: str) -> None:
    """Progress shows that the partner has taken it on. A question does not."""
    with changing():
        require_live(referral)
        last = referral.events.last()
        if last and (last.user, last.kind, last.text) == (user, kind, text):
            return  # It was sent twice.
        if kind == Kind.PROGRESS:
            settle(user, referral, Status.ACCEPTED)
        log(user, [referral], kind, text)
        if kind == Kind.QUESTION:
            _tell_the_owner(referral)
        elif kind == Kind.ANSWER:
            tell_later(referral)


def finish(user: User, referral: Referral, terms: Terms, result: str, text: str) -> None:
    """The case is ours again: to tell the person, or to find other help."""
    with changing():
        require_live(referral)
        check_fresh(user, referral, terms)
        referred = list(needs_of(referral).values_list("pk", flat=True))
        Referral.objects.filter(pk=referral.pk).update(result=result)
        settle(user, referral, Status.FINISHED, text)
        if result == Referral.Result.HELPED:
            Need.objects.filter(pk__in=referred, outcome=Outcome.NEEDS_ACTION).update(
                outcome=Outcome.NEEDS_REPLY
            )
        _tell_the_owner(referral)
