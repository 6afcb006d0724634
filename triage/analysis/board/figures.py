"""Counts of the cases that the reader may see, by owner and by partner."""

from dataclasses import dataclass, field
from datetime import datetime
from statistics import median

from django.db.models import Exists, Min, OuterRef, Q, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.models import Message, Outgoing
from triage.accounts.models import Team, User
from triage.categories.access.visibility import is_visible_to, known_categories
from triage.core.abilities import Role
from triage.desk.inbox.cases.grouping import live_needs
from triage.desk.inbox.cases.owners import assignees
from triage.desk.inbox.models import NOBODY, Case, Event, Outcome
from triage.desk.referrals.referring import known_referrals


@dataclass
class Line:
    """`open` and `overdue` are as of now. The rest are of the period."""

    key: str
    name: str
    open: int = 0
    overdue: int = 0
    replied: int = 0
    resolved: int = 0
    waits: list[float] = field(default_factory=list)

    @property
    def first_reply_seconds(self) -> int | None:
        return round(median(self.waits)) if self.waits else None

    def note_reply(self, asked_at: datetime | None, replied_at: datetime | None, since: datetime) -> None:
        if replied_at and replied_at >= since:
            self.replied += 1
            if asked_at:
                self.waits.append(max((replied_at - asked_at).total_seconds(), 0))


def by_owner(user: User, since: datetime) -> list[Line]:
    """A reply that failed does not count. An imported message has no time to first reply."""
    now = timezone.now()
    needs = live_needs().filter(message__entry__case=OuterRef("pk"), category__in=known_categories(user))
    sent = Outgoing.objects.filter(
        in_reply_to__entry__case=OuterRef("pk"), purpose__in=[Outgoing.Purpose.REPLY, Outgoing.Purpose.BULK]
    ).exclude(state__in=[Outgoing.State.FAILED, Outgoing.State.EXPIRED])
    first = Message.objects.filter(pk=OuterRef("pk")).exclude(source=Message.Source.IMPORT)
    cases = Case.objects.filter(
        is_visible_to(user, "pk"), Q(resolved_at=None) | Q(resolved_at__gte=since)
    ).annotate(
        is_overdue=Exists(needs.filter(Q(due_at__lt=now) | Q(chase_at__lt=now))),
        asked_at=Subquery(first.values("received_at")),
        replied_at=Subquery(sent.order_by("pk").values("created_at")[:1]),
    )
    lines = {key: Line(key, name) for key, name in [*assignees(), (NOBODY, _("Nobody"))]}
    for case in cases.iterator():
        if case.owner_key not in lines:  # Their account has been closed.
            lines[case.owner_key] = Line(case.owner_key, case.owner.name if case.owner else "")
        line = lines[case.owner_key]
        line.open += not case.resolved_at
        line.overdue += case.is_overdue
        line.resolved += bool(case.resolved_at)
        line.note_reply(case.asked_at, case.replied_at, since)
    return sorted(lines.values(), key=lambda line: (-line.overdue, -line.open, -line.resolved, line.name))


def by_partner(user: User, since: datetime) -> list[Line]:
    """A partner's first reply is whatever they first said of a referral."""
    referred = live_needs().filter(
        message=OuterRef("message"), category=OuterRef("category"), outcome=Outcome.REFERRED
    )
    now, theirs = timezone.now(), Q(events__user__role=Role.PARTNER)
    referrals = (
        known_referrals(user)
        .filter(is_visible_to(user, "message"))
        .annotate(
            is_late=Exists(referred.filter(Q(due_at__lt=now) | Q(chase_at__lt=now))),
            replied_at=Min("events__at", filter=theirs),
            finished_at=Min("events__at", filter=Q(events__kind=Event.Kind.FINISH_REFERRAL)),
        )
    )
    lines = {team.pk: Line(str(team.pk), team.name) for team in Team.objects.filter(is_partner=True)}
    for referral in referrals.iterator():
        line = lines[referral.partner_id]
        line.open += referral.is_live
        line.overdue += referral.is_live and referral.is_late
        line.resolved += bool(referral.finished_at and referral.finished_at >= since)
        line.note_reply(referral.at, referral.replied_at, since)
    return list(lines.values())
