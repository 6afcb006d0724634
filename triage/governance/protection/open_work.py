"""The messages that retention spares while it keeps open cases."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from ingest.models import Message
from triage.categories.models import Cause, Restriction
from triage.desk.inbox.cases.grouping import messages_of
from triage.desk.inbox.models import Case, Need, Outcome
from triage.desk.referrals.models import Referral
from triage.desk.referrals.sharing import LIVE


def unfinished_messages() -> QuerySet[Message]:
    """The messages on which staff or a partner still have work to do."""
    resolved = Need.objects.filter(
        message=OuterRef("message"), category=OuterRef("category"), outcome=Outcome.RESOLVED
    )
    # A follow-up's hold is not closed with the case that caused it, so it counts only as a follow-up.
    holds = Restriction.objects.filter(released=False, closed=False).exclude(
        cause=Cause.SENDER, message__sender__isnull=False
    )
    return Message.objects.filter(
        Q(pk__in=Need.objects.filter(due_at__isnull=False).values("message"))
        | Q(pk__in=messages_of(Case.objects.filter(resolved_at=None)).values("pk"))
        | Q(pk__in=Referral.objects.filter(~Exists(resolved), status__in=LIVE).values("message"))
        | Q(pk__in=holds.values("message"))
    )


def open_message_ids(among: QuerySet[Message]) -> set[int]:
    """The unfinished ones, and their follow-ups: all that the same people have written since."""
    unfinished = unfinished_messages()
    # A clock can be set back and an import can come late, so either order makes a follow-up.
    earlier = unfinished.filter(
        Q(pk__lt=OuterRef("pk")) | Q(received_at__lt=OuterRef("received_at")), sender=OuterRef("sender")
    )
    follow_ups = among.filter(Exists(earlier), sender__in=unfinished.values("sender"))
    return {pk for rows in (among & unfinished, follow_ups) for pk in rows.values_list("pk", flat=True)}
