"""What became of the texts to many people, as far as one user may know.

Someone with an open restricted case gets no bulk text. Any count of texts that went or failed would
reveal that, if need be through a group of one. So most staff learn only how many it was meant for.
"""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, QuerySet
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from ingest.models import Outgoing
from triage.accounts.models import User
from triage.categories.access.texts import sees_bulk_texts
from triage.core.abilities import Can
from triage.outreach.announcements.mailings.sending import UNSENT, failed_among, still_wanted
from triage.outreach.announcements.models import Attempt, Mailing

FEWEST_FOR_A_WARNING = 5
MOST_REASONS = 10
HEADINGS: dict[str, str] = {
    Outgoing.State.SENDING: Outgoing.State.QUEUED.value,
    Outgoing.State.EXPIRED: Outgoing.State.FAILED.value,
    Attempt.State.SKIPPED: "left_out",
}


class Reason(NamedTuple):
    state: str
    reason: str
    people: int


@dataclass(frozen=True)
class Account:
    """Each person counts once, in one of the states or as hidden or left out."""

    counts: Counter[str]
    reasons: list[Reason]
    warning: str
    can_retry: bool
    mailing: int | None = None

    @property
    def recipients(self) -> int:
        return self.counts.total() - self.counts["left_out"]

    @property
    def reached(self) -> int:
        """Those who may have got it. It is the base of a response rate."""
        return self.recipients - self.counts["queued"] - self.counts["failed"]


def account_of(user: User | None, subject: str) -> Account | None:
    """None if the subject was not texted from here. Without a user, it is what anyone may know."""
    mailing = Mailing.objects.filter(subject=subject).select_related("group").first()
    if mailing is None:
        return None
    wanted = still_wanted(mailing) if mailing.is_open else None
    return tally(user, mailing.dispatches.all(), wanted, mailing.pk)


def tally(
    user: User | None, attempts: QuerySet, wanted: QuerySet | None, mailing: int | None = None
) -> Account:
    """`wanted` are the attempts that a retry would look at, if there can be one."""
    is_cleared = user is not None and sees_bulk_texts(user)
    known = attempts if is_cleared else attempts.filter(is_confidential=False)
    hidden = attempts.none() if is_cleared else attempts.filter(is_confidential=True)
    counts, reasons = Counter(hidden=hidden.count()), Counter[tuple[str, str]]()
    columns = Coalesce("outgoing__state", "state"), Coalesce("outgoing__reason", "reason")
    for state, reason, people in known.order_by().values_list(*columns).annotate(Count("pk")):
        heading = HEADINGS.get(state, state)
        counts[heading] += people
        if reason:
            reasons[heading, reason] += people
    can_retry = (
        wanted is not None
        and bool(user and user.can(Can.SUPERVISE))
        and (counts["hidden"] > 0 or failed_among(wanted).exists())
    )
    commonest = sorted(reasons.items(), key=lambda each: (-each[1], each[0]))[:MOST_REASONS]
    explained = [Reason(state, _(reason), people) for (state, reason), people in commonest]
    return Account(counts, explained, _warning(hidden, counts["hidden"]), can_retry, mailing)


def _warning(hidden: QuerySet, total: int) -> str:
    """Tells anyone that the gateway refused most of them. A text that was held back counts like one that
    arrived or found the phone off, so a working gateway tells nothing about any person.
    """
    if total < FEWEST_FOR_A_WARNING:
        return ""
    refused = hidden.filter(outgoing__state__in=UNSENT, outgoing__attempts__gt=0, outgoing__gateway_status="")
    reasons = dict(refused.order_by().values_list("outgoing__reason").annotate(Count("pk")))
    if 2 * sum(reasons.values()) <= total:
        return ""
    shared = [_(reason) for reason, people in reasons.items() if reason and 2 * people > total]
    return " ".join([_("The gateway refused most of these texts."), *shared])
